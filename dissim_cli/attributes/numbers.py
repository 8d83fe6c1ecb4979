"""Reading numbers as people write them: decimal commas, grouped thousands, markers for gaps."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dissim_cli.arrays import Floats, Mask
from dissim_cli.attributes.base import Field
from dissim_cli.tables import arrow

_SPACES = " '\u2019\u00a0\u202f\u2009"  # all of these group thousands somewhere
_OTHER = {".": ",", ",": "."}
_DOT_GROUPED = r"[+-]?([1-9]\d{0,2}(\.\d{3})+|\d{1,3})"


def _number_pattern(mark: str) -> str:
    group = f"[{_OTHER[mark]}{_SPACES}]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?({group}\d\d)+{group}\d{{3}})"
    return rf"[+\-{chr(0x2212)}]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?"


_PATTERNS = {mark: _number_pattern(mark) for mark in ".,"}


def read_numbers(field: Field) -> Floats:
    """NaN stands for a missing cell."""
    kind = field.column.kind
    if kind in ("number", "boolean", "duration"):
        values = field.column.floats()
    elif kind == "text":
        values = _from_text(field)
    else:
        raise field.refuse_type()
    for marker in field.markers or ():
        if (sentinel := _as_number(marker)) is not None:
            values = np.where(values == sentinel, np.nan, values)
    if (infinite := np.isinf(values)).any():
        text = field.column.text_at(int(np.argmax(infinite)))
        raise field.refuse_cells(infinite, "is not a finite number", field.as_missing(text))
    return values


def _as_number(marker: str) -> float | None:
    if re.fullmatch(r"[+-]?\d+,\d\d?", marker):
        marker = marker.replace(",", ".")
    try:
        return float(marker)
    except ValueError:
        return None


def _from_text(field: Field) -> Floats:
    texts = field.column.texts()
    markers = field.markers_in_force
    forms = [form for marker in markers for form in (marker, marker.lower(), marker.upper())]
    filled = ~arrow.is_among(texts, ["", *forms])
    if texts.null_count:
        filled &= arrow.to_mask(texts.is_valid())
    values = np.full(len(texts), np.nan)
    if field.table.fractions and field.positions:
        (typed,) = field.table.fractions.columns(field.positions)
        is_typed = ~arrow.is_blank(typed)
        values[is_typed] = _cast(typed.filter(arrow.from_numpy(is_typed)))
        filled &= ~is_typed
    values[filled] = _parse(field, texts.filter(arrow.from_numpy(filled)), filled)
    return values


def _parse(field: Field, texts: Any, filled: Mask) -> Floats:
    if field.decimal != ",":
        try:
            values = _cast(texts)
        except pa.ArrowInvalid:
            pass
        else:
            if not np.isnan(values).any():
                if field.decimal is None and _dots_may_group(field, texts):
                    return _in_doubt(field, texts, filled, ".")
                return values

    marks = [field.decimal] if field.decimal else [".", ","]
    fits = {mark: arrow.matches(texts, _PATTERNS[mark]) for mark in marks}
    readings = [_convert(texts, mark) for mark in marks if fits[mark].all()]
    if len(readings) == 2 and not np.array_equal(readings[0], readings[1]):
        mark = "," if arrow.matches(texts, ".*,.*").any() else "."
        return _in_doubt(field, texts, filled, mark)
    if len(readings) == 1:
        field.marks_read.update(mark for mark in marks if fits[mark].all())
    if readings:
        return readings[0]

    bad = filled.copy()
    bad[filled] = ~np.logical_or.reduce(list(fits.values()))
    if bad.any():
        text = field.column.text_at(int(np.argmax(bad)))
        expected = f" with the decimal mark {field.decimal!r}" if field.decimal else ""
        raise field.refuse_cells(bad, f"is not a number{expected}", field.as_missing(text))
    commoner = max(fits, key=lambda mark: int(fits[mark].sum()))
    bad[filled] = ~fits[commoner]
    complaint = f"does not have the decimal mark {commoner!r}, as other cells do"
    raise field.refuse_cells(bad, complaint, "write all of the column's numbers in one way")


def _dots_may_group(field: Field, texts: Any) -> bool:
    """1.234 is an ordinary number, unless the file shows signs of writing decimals with commas."""
    table = field.table
    if not table.source.is_text:
        return False
    if not (table.source.delimiter == ";" or "," in {*table.decimal_marks, field.expected.decimal}):
        return False
    return bool(
        table.decimal_marks != {"."}
        and arrow.matches(texts[:100], _DOT_GROUPED).all()
        and arrow.matches(texts, r".*\..*").any()
        and arrow.matches(texts, _DOT_GROUPED).all()
    )


def _in_doubt(field: Field, texts: Any, filled: Mask, mark: str) -> Floats:
    if (expected := field.expected).settles_doubt and expected.decimal:
        return _convert(texts, expected.decimal)
    marked = filled.copy()
    marked[filled] = arrow.matches(texts, f".*[{mark}].*")
    raise field.refuse_cells(
        marked,
        f"is ambiguous: the {mark!r} may mark decimals or thousands",
        f'csv: {{decimal: "{mark}"}}   (decimals)',
        f'csv: {{decimal: "{_OTHER[mark]}"}}   (thousands)',
    )


def _convert(texts: Any, mark: str) -> Floats:
    texts = pc.replace_substring_regex(texts, f"[{_OTHER[mark]}{_SPACES}]", "")
    return _cast(pc.replace_substring(pc.replace_substring(texts, ",", "."), "\u2212", "-"))


def _cast(texts: Any) -> Floats:
    return arrow.to_numpy(texts.cast(pa.float64()), np.float64)
