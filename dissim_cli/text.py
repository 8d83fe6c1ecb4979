"""Putting users' text and numbers into messages and YAML, so that text stays text."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence

# Quoted besides is whatever other YAML readers would take for a boolean, a number or a date.
_YAML_WORDS = ("yes", "no", "on", "off", "true", "false", "null")
_PLAIN_YAML = re.compile(r"[^\W\d](?:[\w .+\-/()%]*[\w.+\-/()%])?")
_LONGEST_QUOTE = 60
_LEAST_LIKENESS = 0.75


def printable(text: str) -> str:
    """Escape control characters, which could move a terminal's cursor or forge a log line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def quote(text: str) -> str:
    if len(text) > _LONGEST_QUOTE:
        text = text[:_LONGEST_QUOTE] + "..."
    return f'"{printable(text)}"'


def listing(texts: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(quote(text) for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def number(value: float) -> str:
    """The shortest text that reads back as the value, with no point in a whole number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def figure(value: float | str | None) -> str:
    """A number short enough to read."""
    if value is None or isinstance(value, str):
        return "-" if value is None else value.removesuffix("T00:00:00Z")
    if isinstance(value, int) or 1e3 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:.4g}".replace("nan", "NaN")


def size(count: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"


def fold(text: str) -> str:
    """The form in which names are compared when case, letter width and spaces do not count."""
    return unicodedata.normalize("NFKC", text.strip()).casefold()


def natural_key(text: str) -> list[str]:
    """Sorts part.2 before part.10."""
    pieces = re.split("([0-9]+)", text)
    return [piece.zfill(20) if at % 2 else piece for at, piece in enumerate(pieces)]


def spelling_among(name: str, known: Collection[str]) -> str | None:
    """The name itself if it is known, or else the first known one that folds alike."""
    return name if name in known else next((k for k in known if fold(k) == fold(name)), None)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing if none is near."""
    by_folded = {fold(name): name for name in known}
    word = fold(word)[:200]
    nearest = difflib.get_close_matches(word, by_folded, n=1, cutoff=_LEAST_LIKENESS)
    if not nearest and len(word) > 2:  # perhaps it is one word of a name, or the start of one
        starts = re.compile(rf"(?<![^\W_]){re.escape(word)}").search
        nearest = sorted(filter(starts, by_folded), key=len)
    return f" Did you mean {quote(by_folded[nearest[0]])}?" if nearest else ""


def to_yaml(value: object) -> str:
    """One line of YAML that dissim reads back as the value, every scalar being text."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(yaml_entry(key, item) for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(to_yaml(item) for item in value) + "]"
    if isinstance(value, bool):
        return str(value).lower()
    text = number(value) if isinstance(value, float) else str(value)
    is_number = not isinstance(value, str) or re.fullmatch("0|-?[1-9][0-9]*", text)
    if is_number or (_PLAIN_YAML.fullmatch(text) and text.lower() not in _YAML_WORDS):
        return text
    return '"' + printable(text.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def yaml_entry(key: str, value: object, indent: str | None = None) -> str:
    """`key: value`, inside braces or, given an indent, on a line of its own."""
    written = f'"{key}"' if key.removeprefix("-").isdecimal() else to_yaml(key)
    if len(written.encode()) > 1000:  # YAML needs a "?" before a key of over 1,024 characters
        written = f"? {written}" + (" " if indent is None else f"\n{indent}")
    return f"{indent or ''}{written}: {to_yaml(value)}"
