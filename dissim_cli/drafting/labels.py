"""Guessing the type of a column of words, from how often each occurs."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from dissim_cli.attributes.field import BUILT_IN_MARKERS
from dissim_cli.attributes.labels import loosen, normalise
from dissim_cli.attributes.types.binary import binary_words
from dissim_cli.drafting.binaries import guess_binary
from dissim_cli.drafting.guess import Guess, ignored
from dissim_cli.drafting.orders import as_cycle, as_scale
from dissim_cli.drafting.roles import Role
from dissim_cli.drafting.texts import as_text
from dissim_cli.frozen import frozen
from dissim_cli.tables.header import MISSING_WORDS, SHEET_ERRORS
from dissim_cli.text import listing, quote, to_yaml

_MARKERS = frozenset(BUILT_IN_MARKERS) | SHEET_ERRORS
_WITH_UNIT = re.compile(r"[^\w\s]{0,2} ?[\d.,:]+ ?([^\w\s]|[a-zA-Z]{1,6})?")
_LONG_INTEGER = re.compile(r"-?\d{16,}")
_FEW, _LABELS_READ = 10, 2000


@frozen
class Tally:
    """One column's labels, or those of several like columns."""

    counts: Counter[str]
    cells: int
    role: Role | None = None
    in_register: bool = False
    is_one_of_many: bool = False
    """Whether it is part of a wide table, in which even a constant column keeps its place."""

    @classmethod
    def of(cls, counted: Iterable[tuple[str, int]], cells: int) -> "Tally":
        counts: Counter[str] = Counter()
        for text, count in counted:
            if count and text:
                counts[normalise(text)] += count
        return cls(counts, cells)


def guess_labels(tally: Tally) -> Guess:
    has_blanks = tally.counts.total() < tally.cells
    counts, marked = _without_missing(tally.counts)
    counts, reading = _without_lookalikes(counts, marked)
    if not counts:
        return ignored("empty", Guess("nominal", reading.options))
    vague = [label for label in counts if label.casefold() in MISSING_WORDS - {"none"}]
    rest = [label for label in counts if label not in vague]
    missing = [*reading.options.get("missing", ()), *vague]
    if vague and reading.options.get("missing") != []:
        if levels := as_scale(rest):
            doubt = f"{listing(vague)} read as missing, and the rest as ordered; else nominal"
            ordinal = Guess("ordinal", {"levels": levels}).adding(reading.options, *reading.doubts)
            return replace(ordinal.adding({"missing": missing}, doubt), labels=frozenset(rest))
        doubt = f"if {quote(vague[0])} means missing: missing: {to_yaml(missing)}"
        reading = reading.adding({}, doubt)
    guess = _by_labels(replace(tally, counts=counts), has_blanks)
    if guess.is_compared and all(map(_LONG_INTEGER.fullmatch, counts)):
        guess = guess.adding({}, "read as labels, since a float cannot hold so many digits")
    if guess.type in ("ordinal", "nominal", "symmetric_binary") and len(counts) <= _FEW:
        guess = replace(guess, labels=frozenset(() if binary_words(counts) else counts))
    if guess.type == "text":  # which disregards case by itself
        return guess.adding(marked.options, *marked.doubts)
    if guess.is_compared:
        return guess.adding(reading.options, *reading.doubts)
    return replace(guess, otherwise=reading)


def _without_missing(counts: Counter[str]) -> tuple[Counter[str], Guess]:
    markers = [label for label in counts if label in _MARKERS]
    if not markers:
        return counts, Guess("nominal")
    others = Counter({label: count for label, count in counts.items() if label not in _MARKERS})
    if markers == ["NA"] and len(others) > 2 and all(re.fullmatch("[A-Z]{2}", o) for o in others):
        doubt = '"NA" read as a code like the rest; if it means missing: missing: [NA]'
        return counts, Guess("nominal", {"missing": []}, [doubt])
    errors = [marker for marker in markers if marker in SHEET_ERRORS]  # which are never labels
    doubt = f"{listing(markers)} read as missing"
    doubt += f"; if it is a label: missing: {to_yaml(errors)}" * (errors != markers)
    return others, Guess("nominal", {"missing": markers}, [doubt])


def _without_lookalikes(counts: Counter[str], reading: Guess) -> tuple[Counter[str], Guess]:
    spellings = {loosen(label): label for label, _ in reversed(counts.most_common())}
    if len(spellings) == len(counts):
        return counts, reading
    merged: Counter[str] = Counter()
    for label, count in counts.items():
        merged[spellings[loosen(label)]] += count
    twin = next(label for label in counts if label not in merged)
    doubt = f"{quote(twin)} read as {quote(spellings[loosen(twin)])}; else match: exact"
    return merged, reading.adding({"match": "loose"}, doubt)


def _by_labels(tally: Tally, has_blanks: bool) -> Guess:
    labels, filled = list(tally.counts), tally.counts.total()
    if words := binary_words(labels):
        present = sum(tally.counts[label] for label in labels if label.casefold() == words[0])
        return guess_binary(present / filled, has_blanks)
    if len(labels) == 1 and has_blanks and labels[0] in ("x", "X", "+", "*", "\u2713", "\u2714"):
        return _tick(labels[0])
    if tally.role == "contact" and tally.in_register and "@" not in labels[0]:
        return Guess("nominal", doubts=["a shared one marks a duplicate; else ignore"])
    if levels := as_cycle(labels):
        return Guess("circular", {"levels": levels}, ["if it does not wrap round: ordinal"])
    if levels := as_scale(labels):
        return Guess("ordinal", {"levels": levels}, ["check the order, and add any unused level"])
    if tally.is_one_of_many and tally.role is None:
        return Guess("nominal")
    if len(labels) == 1 < tally.cells:
        if has_blanks:
            return _tick(labels[0])
        return ignored(f"always {quote(labels[0])}; as nominal it would only dilute the rest")
    is_varied = len(labels) > max(tally.cells / 2, 1)
    if is_varied and (tally.role == "id" or (tally.role == "serial" and len(labels) > _FEW)):
        return ignored("an identifier, it seems; else nominal", could_be_id=True)
    if len(labels) == 2 < filled:
        return Guess("symmetric_binary")
    return _as_lists(labels[:_LABELS_READ]) or _of_many(tally, labels)


def _tick(label: str) -> Guess:
    doubt = "a tick, it seems, with a blank for no; else nominal"
    return Guess("asymmetric_binary", {"present": label, "absent": ""}, [doubt])


def _as_lists(labels: list[str]) -> Guess | None:
    for separator in "|;,":
        items = [item.strip() for label in labels for item in label.split(separator)]
        is_terse = sum(len(item.split()) for item in items) <= 2 * len(items)
        if is_terse and len(items) >= 1.4 * len(labels) and len(set(items)) < 0.6 * len(items):
            if all(items.count(item) > 1 for item in items[:2]) or len(set(items)) < len(labels):
                doubt = "lists of items, it seems; else nominal"
                return Guess("set", {"separator": separator}, [doubt])
    return None


def _of_many(tally: Tally, labels: list[str]) -> Guess:
    sample, filled = labels[:_LABELS_READ], tally.counts.total()
    if len(labels) > _FEW and all(map(_WITH_UNIT.fullmatch, sample)):
        if not all(map(str.isdigit, sample)):
            reason = f"to compare values such as {quote(labels[0])}, write them all in one unit"
            return ignored(reason, could_be_id=True)
    if text := as_text(sample, len(labels), filled, tally.role, tally.in_register):
        return text
    is_prose = sum(len(label.split()) for label in sample) >= 5 * len(sample)
    if is_prose and (len(labels) > filled / 10 or labels[0].endswith(".")):
        return ignored("free text, it seems; else {type: text, compare: words}")
    if len(labels) > max(filled / 2, 20):
        reason = f"{len(labels):,} different values, so codes or free text; else nominal"
        return ignored(reason, could_be_id=True)
    return Guess("nominal", could_be_id=len(labels) == tally.cells)
