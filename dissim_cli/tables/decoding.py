"""From bytes to text."""

import codecs
import math
import re

import numpy as np
import pyarrow as pa

from dissim_cli.errors import refusal
from dissim_cli.tables import arrow
from dissim_cli.text import printable, quote

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NOT_ASCII = re.compile(rb"[\x80-\xff]{2,}")
_UTF_8 = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]|([\xc2-\xef][\x80-\xbf]{1,2}){2}")
_WORD_END = re.compile(rb"""[\s,;|"']""")


def to_utf8(data: bytes, name: str, encoding: str | None) -> tuple[bytes, bool]:
    """The text, and whether it was taken for Windows-1252 because it is not Unicode."""
    found = encoding
    try:
        if codecs.lookup(encoding or "utf-8").name == "utf-8" and _is_utf8(data):
            text = data  # a large file is not copied
        elif found := encoding or _recognise(data):
            text = data.decode(found).encode()
        else:
            text = None
    except ValueError:
        text = None
    if text is None or b"\0" in text:
        raise refusal(
            f"it is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}.",
            "save it as UTF-8, or name a table's encoding in the schema: csv: {encoding: NAME}",
            where=printable(name),
        )
    return text.removeprefix(codecs.BOM_UTF8), not encoding and found == "cp1252"


def refuse_garbled(data: bytes, name: str) -> None:
    """For bytes that were taken for Windows-1252, as nearly any can be."""
    for run in _NOT_ASCII.finditer(data):
        start, end = run.span()
        is_whole_word = not (data[start - 1 : start].isalpha() or data[end : end + 1].isalpha())
        if _UTF_8.search(run[0]):
            cause = "the file seems to be UTF-8 with some bytes in another encoding."
            fixes = ["save the whole file in one encoding"]
        elif is_whole_word and len(run[0]) > 3 and len({b for b in run[0] if b >= 0xC0}) > 2:
            cause = "the file seems to be in another encoding."
            fixes = ["csv: {encoding: NAME}   (such as cp1251 for Cyrillic, cp1253 or gbk)"]
        else:
            continue
        before = _WORD_END.split(data[max(start - 20, 0) : start])[-1]
        word = before + run[0] + _WORD_END.split(data[end : end + 20])[0]
        raise refusal(
            f"{quote(word.decode('cp1252'))} is garbled in Windows-1252: {cause}",
            *fixes,
            "csv: {encoding: cp1252}   (to read it as it stands)",
            where=f"{printable(name)}, line {len(data[:end].splitlines())}",
        )


def _is_utf8(data: bytes) -> bool:
    try:
        arrow.from_text_buffer(data, np.array([len(data)])).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _recognise(data: bytes) -> str | None:
    import charset_normalizer

    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # The library ranks by how like prose the result is, which says little of a table.
    return min((match.encoding for match in matches), key=_ENCODINGS.index, default=None)
