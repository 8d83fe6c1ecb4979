"""Cells that are Python's own objects, and tables of one row of them."""

import sys
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.arrays import Array, Ints
from dissim_cli.errors import refusal
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow, limits
from dissim_cli.tables.column import Column
from dissim_cli.tables.source import Source
from dissim_cli.tables.stores import CellStore, if_plain
from dissim_cli.tables.table import Table
from dissim_cli.text import number

ONE_ROW = Source("the row")
_LISTS = (list, tuple, set, frozenset, np.ndarray)
_EXACT_NUMBERS = (float, int, np.integer)


def require_cells(source: Source, rows: int, columns: int) -> None:
    if not rows or not columns:
        raise limits.no_rows(source.name)
    if columns > limits.COLUMNS:
        raise limits.too_wide(source.where())


def from_objects(cells: Sequence[Any], where: str) -> Any:
    """As text, or as lists of text. None is missing."""
    are_lists = {isinstance(cell, _LISTS) for cell in cells if cell is not None}
    try:
        if are_lists == {True}:
            return pa.array([None if cell is None else list(map(_text, cell)) for cell in cells])
        if True not in are_lists:
            return arrow.from_texts(list(map(_text, cells)))
        complaint = "some cells are lists and others are not."
    except UnicodeError:
        complaint = "some cell is not valid Unicode."
    raise refusal(complaint, where=where)


def _text(cell: object) -> str:
    return "" if cell is None else number(cell) if isinstance(cell, float) else str(cell)


def from_mapping(row: Mapping[Any, Any]) -> Table:
    return _one_row(list(row), list(row.values()), range(1))


def from_series(row: Any) -> Table:
    """Its name is its ID."""
    index = range(1) if row.name is None else sys.modules["pandas"].Index([row.name])
    cells = list(row.to_numpy()) if row.dtype.kind == "f" else row.tolist()  # float32 stays that
    return _one_row(row.index.tolist(), cells, index)


def _one_row(names: list[Any], cells: list[Any], index: Any) -> Table:
    require_cells(ONE_ROW, 1, len(names))
    headers = [str(name).strip() for name in names]
    return Table(ONE_ROW, headers, 1, _RowCells(headers, cells), index=index)


class _OneText(Column):
    """Gives its label without Arrow, each of whose calls takes longer than a query's search."""

    kind = "text"

    def __init__(self, source: Source, header: str, text: str) -> None:
        self.source, self.header, self._text = source, header, text

    def distinct(self) -> tuple[list[str], Ints]:
        return [self._text.strip()], np.zeros(1, np.int32)

    @cached_property
    def _stored(self) -> Any:
        return arrow.from_texts([self._text])


@frozen(eq=False)
class _RowCells(CellStore):
    headers: list[str]
    cells: list[Any]

    def columns(self, positions: Sequence[int]) -> list[Any]:
        return [self._to_arrow(at) for at in positions]

    def column(self, source: Source, header: str, position: int) -> Column:
        if isinstance(cell := self.cells[position], str) and cell.isprintable():
            return _OneText(source, header, cell)
        return super().column(source, header, position)

    def numbers(self, positions: Sequence[int]) -> Array | None:
        cells = [self.cells[at] for at in positions]
        if all(isinstance(cell, _EXACT_NUMBERS) and not isinstance(cell, bool) for cell in cells):
            with suppress(OverflowError):
                return np.array(cells, np.float64)[:, None]
        return None

    def plain_cell(self, position: int) -> Hashable | None:
        return if_plain(self.cells[position])

    def holds_numbers(self, positions: Sequence[int]) -> bool:
        return self.numbers(positions) is not None

    def _to_arrow(self, at: int) -> Any:
        cell = self.cells[at]
        with suppress(pa.ArrowException, OverflowError, TypeError, UnicodeError):
            if not isinstance(cell, _LISTS):
                return pa.array(
                    [cell], pa.large_string() if isinstance(cell, str) else None, from_pandas=True
                )
        return from_objects([cell], ONE_ROW.where(column=self.headers[at]))
