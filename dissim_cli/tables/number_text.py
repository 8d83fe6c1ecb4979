"""Numbers as people write them, with a decimal point or comma and with grouped thousands."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dissim_cli.arrays import Floats, Mask
from dissim_cli.tables import arrow

OTHER_MARK = {".": ",", ",": "."}
_SPACES = " '\u2019\u00a0\u202f\u2009"  # all of these group thousands somewhere


def are_numbers(texts: Any, mark: str) -> Mask:
    """`mark` is the decimal mark."""
    group = f"[{OTHER_MARK[mark]}{_SPACES}]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?({group}\d\d)+{group}\d{{3}})"
    number = rf"[+\-{chr(0x2212)}]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?"
    return arrow.matches(texts, number)


def to_numbers(texts: Any, mark: str) -> Floats:
    """Every text must be a number."""
    texts = pc.replace_substring_regex(texts, f"[{OTHER_MARK[mark]}{_SPACES}]", "")
    return plain_numbers(pc.replace_substring(pc.replace_substring(texts, ",", "."), "\u2212", "-"))


def plain_numbers(texts: Any) -> Floats:
    """As programs write them, or NaN where null. Raises `pa.ArrowInvalid` at any other text."""
    return arrow.to_numpy(texts.cast(pa.float64()), np.float64, null=np.nan)


def numbers_or_nan(texts: Any, mark: str) -> Floats:
    values, found = np.full(len(texts), np.nan), are_numbers(texts, mark)
    values[found] = to_numbers(texts.filter(arrow.from_numpy(found)), mark)
    return values


def in_ascii_digits(texts: Any) -> Any:
    """In place of the full-width ones that Chinese and Japanese keyboards type."""
    if arrow.any_contains(texts, "\xef"):  # the first byte of each in UTF-8
        for narrow in "0123456789+-.,":
            texts = pc.replace_substring(texts, chr(ord(narrow) + 0xFEE0), narrow)
    return texts
