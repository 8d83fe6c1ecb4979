"""Reading numbers as people write them: decimal commas, grouped thousands, missing cells."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.arrays import Floats, Mask
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.number_advice import not_numbers
from dissim_cli.attributes.parallel import run_all
from dissim_cli.errors import InputError
from dissim_cli.tables import arrow
from dissim_cli.tables.listed import ListedCells
from dissim_cli.tables.number_text import (
    OTHER_MARK,
    are_numbers,
    in_ascii_digits,
    plain_numbers,
    to_numbers,
)
from dissim_cli.tables.sparse import SparseCells
from dissim_cli.tables.stripping import stripped
from dissim_cli.tables.table import Table

_DOT_GROUPED = r"[+-]?([1-9]\d{0,2}(\.\d{3})+|\d{1,3})"
_PARTS_SEARCHED = 16


def read_numbers(field: Field) -> Floats:
    """Columns by rows. NaN stands for a missing cell."""
    if (stored := field.table.cells.numbers(field.positions)) is not None:
        values = stored.astype(np.float64, copy=False)
    elif isinstance(listed := field.table.cells.holding(field.positions), ListedCells):
        values = _read_listed(field, listed).dense(0 if listed.fills_zeros else np.nan)
    elif len(field.positions) == 1:
        values = _read_column(field)[None]
    else:
        values = np.empty((len(field.positions), field.table.rows))
        batches = list(field.table.batches(len(values)))
        calls = [partial(_read_columns, field.part(batch), values[batch]) for batch in batches]
        run_all(calls, values[batches[0]].size)
    values = _without_sentinels(field, values)
    field.forbid(
        np.isinf(values), lambda column, bad: column.refuse_values(bad, "is not a finite number")
    )
    return values


def read_sparse(field: Field) -> SparseCells | None:
    """As `read_numbers`, for a table that lists only its cells other than 0. Else None."""
    store = field.table.cells.holding(field.positions)
    if 0 in _sentinels(field):  # then every unlisted cell is missing
        return None
    if isinstance(store, ListedCells) and store.fills_zeros:
        cells = _read_listed(field, store)
    elif isinstance(store, SparseCells):
        cells = store.sparse(field.positions)
    else:
        return None
    values = _without_sentinels(field, cells.values.astype(np.float64, copy=False))
    if len(infinite := np.flatnonzero(np.isinf(values))):
        column = int(cells.starts.searchsorted(infinite[0], "right")) - 1
        read_numbers(field.part(column))  # which names the cell
    return replace(cells, values=values)


def _read_listed(field: Field, store: ListedCells) -> SparseCells:
    """A long table's values are read as the one column that they are in its file."""

    def parse(values: Table) -> Floats:
        column = replace(field, table=stripped(values, field.attribute.strip), positions=[0])
        return np.ravel(read_numbers(column))

    try:
        return store.select(field.positions).read(parse)
    except InputError:
        if (count := len(field.positions)) > 1:  # find the columns at fault, to name them in a fix
            step = -(-count // _PARTS_SEARCHED)
            parts = [field.part(slice(at, at + step)) for at in range(0, count, step)]
            run_all([partial(_read_listed, part, store) for part in parts], 0)
        raise


def _sentinels(field: Field) -> list[float]:
    return [value for value in map(_as_number, field.markers or ()) if value is not None]


def _without_sentinels(field: Field, values: Floats) -> Floats:
    for sentinel in _sentinels(field):
        values = np.where(values == sentinel, np.nan, values)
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
    if field.decimal == "." or not (field.decimal or _suggests_commas(field)):
        if not field.table.fractions and (values := field.column.printed_numbers()) is not None:
            return values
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
        values[is_typed] = plain_numbers(typed.filter(arrow.from_numpy(is_typed)))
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

    texts = in_ascii_digits(texts)
    marks = [field.decimal] if field.decimal else [".", ","]
    fits = {mark: are_numbers(texts, mark) for mark in marks}
    readings = [to_numbers(texts, mark) for mark in marks if fits[mark].all()]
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
        raise not_numbers(field, bad, filled)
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
        return to_numbers(texts, expected.decimal)
    marked = filled.copy()
    marked[filled] = arrow.matches(texts, f".*[{mark}].*")
    raise field.refuse_cells(
        marked,
        f"is ambiguous: the {mark!r} may mark decimals or thousands",
        f'csv: {{decimal: "{mark}"}}   (decimals)',
        f'csv: {{decimal: "{OTHER_MARK[mark]}"}}   (thousands)',
    )


def _cast_plain(texts: Any) -> Floats:
    if np.isnan(values := plain_numbers(texts)).any():
        raise pa.ArrowInvalid("NaN is a number only where it is declared as missing")
    return values
