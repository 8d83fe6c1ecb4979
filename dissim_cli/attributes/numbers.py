"""Reading numbers as people write them: decimal commas, grouped thousands, missing cells."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dissim_cli.arrays import Floats, Mask
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.parallel import run_all
from dissim_cli.errors import InputError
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
    """Columns by rows. NaN stands for a missing cell."""
    if (stored := field.table.cells.numbers(field.positions)) is not None:
        values = stored.astype(np.float64, copy=False)
    elif len(field.positions) == 1:
        values = _read_column(field)[None]
    else:
        values = np.empty((len(field.positions), field.table.rows))
        batches = list(field.table.batches(len(values)))
        calls = [partial(_read_columns, field.part(batch), values[batch]) for batch in batches]
        run_all(calls, values[batches[0]].size)
    for marker in field.markers or ():
        if (sentinel := _as_number(marker)) is not None:
            values = np.where(values == sentinel, np.nan, values)
    field.forbid(
        np.isinf(values), lambda column, bad: column.refuse_values(bad, "is not a finite number")
    )
    return values


def blank_cells(field: Field) -> Mask:
    """Columns by rows."""
    if (stored := field.table.cells.numbers(field.positions)) is not None:
        return np.isnan(stored)
    blanks = np.empty((len(field.positions), field.table.rows), bool)
    for batch in field.table.batches(len(blanks)):
        positions = field.positions[batch]
        stacked = field.table.stacked(positions)
        columns = field.table.columns(positions) if stacked is None else [stacked]
        blanks[batch] = np.reshape([column.blanks() for column in columns], (len(positions), -1))
    return blanks


def _read_columns(field: Field, out: Floats) -> None:
    """All at once where that gives what each would give alone, as it does for most files."""
    stacked = field.stacked() if len(out) > 1 and not _may_differ_in_marks(field) else None
    if stacked is not None:
        with suppress(InputError, pa.ArrowInvalid):  # reading them one by one finds where
            values = _read_column(stacked, only_plain=not field.decimal)
            out[:] = values.reshape(out.shape)
            field.findings.decimal_marks |= stacked.findings.decimal_marks
            return
    out[:] = field.each_column(lambda column, at: _read_column(column))


def _may_differ_in_marks(field: Field) -> bool:
    """Whether each column has to show by itself which mark is its decimal one."""
    return field.table.fractions is not None or (not field.decimal and _suggests_commas(field))


def _read_column(field: Field, only_plain: bool = False) -> Floats:
    """`only_plain` takes no text but what a program would print, and lets Arrow refuse the rest."""
    if field.column.kind in ("number", "boolean", "duration"):
        return field.column.floats()
    if field.column.kind != "text":
        raise field.refuse_type()
    return _from_text(field, only_plain)


def _as_number(marker: str) -> float | None:
    if re.fullmatch(r"[+-]?\d+,\d\d?", marker):
        marker = marker.replace(",", ".")
    try:
        return float(marker)
    except ValueError:
        return None


def _from_text(field: Field, only_plain: bool) -> Floats:
    texts = field.column.texts()
    markers = field.markers_in_force
    forms = [form for marker in markers for form in (marker, marker.lower(), marker.upper())]
    filled = ~arrow.is_among(texts, ["", *forms])
    if texts.null_count:
        filled &= arrow.to_mask(texts.is_valid())
    values = np.full(len(texts), np.nan)
    if field.table.fractions:
        (typed,) = field.table.fractions.columns(field.positions)
        is_typed = ~arrow.is_blank(typed)
        values[is_typed] = _cast(typed.filter(arrow.from_numpy(is_typed)))
        filled &= ~is_typed
    texts = texts if filled.all() else texts.filter(arrow.from_numpy(filled))
    values[filled] = _cast_plain(texts) if only_plain else _parse(field, texts, filled)
    return values


def _parse(field: Field, texts: Any, filled: Mask) -> Floats:
    if field.decimal != ",":
        with suppress(pa.ArrowInvalid):
            values = _cast_plain(texts)
            in_doubt = field.decimal is None and _dots_may_group(field, texts)
            return _in_doubt(field, texts, filled, ".") if in_doubt else values

    marks = [field.decimal] if field.decimal else [".", ","]
    fits = {mark: arrow.matches(texts, _PATTERNS[mark]) for mark in marks}
    readings = [_convert(texts, mark) for mark in marks if fits[mark].all()]
    if len(readings) == 2 and not np.array_equal(readings[0], readings[1]):
        mark = "," if arrow.matches(texts, ".*,.*").any() else "."
        return _in_doubt(field, texts, filled, mark)
    if len(readings) == 1:
        field.findings.decimal_marks.update(mark for mark in marks if fits[mark].all())
    if readings:
        return readings[0]

    bad = filled.copy()
    bad[filled] = ~np.logical_or.reduce(list(fits.values()))
    if bad.any():
        expected = f" with the decimal mark {field.decimal!r}" if field.decimal else ""
        raise field.refuse_values(bad, f"is not a number{expected}")
    commoner = max(fits, key=lambda mark: int(fits[mark].sum()))
    bad[filled] = ~fits[commoner]
    complaint = f"does not have the decimal mark {commoner!r}, as other cells do"
    raise field.refuse_cells(bad, complaint, "write all of the column's numbers in one way")


def _suggests_commas(field: Field) -> bool:
    """Whether the file shows signs of writing decimals with commas, and none of points."""
    table = field.table
    if not table.source.is_text:
        return False
    signs = table.source.delimiter == ";" or "," in {*table.decimal_marks, field.expected.decimal}
    return signs and table.decimal_marks != {"."}


def _dots_may_group(field: Field, texts: Any) -> bool:
    """1.234 is an ordinary number, unless the file suggests decimal commas."""
    return bool(
        _suggests_commas(field)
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


def _cast_plain(texts: Any) -> Floats:
    if np.isnan(values := _cast(texts)).any():
        raise pa.ArrowInvalid("NaN is a number only where it is declared as missing")
    return values


def _cast(texts: Any) -> Floats:
    return arrow.to_numpy(texts.cast(pa.float64()), np.float64)
