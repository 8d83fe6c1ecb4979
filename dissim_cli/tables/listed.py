"""The cells that a long table lists, kept as its file has them until a type reads them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dissim_cli.arrays import Floats, Ints
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow
from dissim_cli.tables.shapes import LongOptions, ReshapedSource, details_of
from dissim_cli.tables.sparse import SparseCells
from dissim_cli.tables.stores import ArrowCells, CellStore
from dissim_cli.tables.table import Table


@frozen(eq=False, kw_only=True)
class _EntrySource(ReshapedSource):
    order: Ints

    def line_of(self, row: int) -> str:
        return self.file.line_of(int(self.order[row]))


@frozen(eq=False)
class ListedCells(CellStore):
    places: SparseCells
    """Each listed cell's row in `file`. A cell that is repeated has several, side by side."""
    file: Table
    """Just the column of values."""
    options: LongOptions
    has_repeats: bool

    @property
    def fills_zeros(self) -> bool:
        return self.options.unlisted == "zero"

    def select(self, positions: Sequence[int]) -> "ListedCells":
        return replace(self, places=self.places.sparse(positions))

    def read(self, parse: Callable[[Table], Floats]) -> SparseCells:
        """`parse` gives the numbers in a table of one column."""
        order = self.places.values
        if len(order) == self.file.rows:  # numbers are moved faster than text
            return self.with_numbers(parse(self.file)[order])
        return self.with_numbers(parse(self._entries()) if len(order) else np.empty(0))

    def _entries(self) -> Table:
        """The listed values as one column, in the order of `places`."""
        file, order = self.file, self.places.values

        def taken(store: CellStore) -> CellStore:
            return ArrowCells([store.columns([0])[0].take(arrow.from_numpy(order))])

        marks = file.decimal_marks
        source = _EntrySource(**details_of(file.source), decimal_marks=marks, order=order)
        fractions = file.fractions and taken(file.fractions)
        return Table(source, file.headers, len(order), taken(file.cells), fractions=fractions)

    def with_numbers(self, values: Floats) -> SparseCells:
        """Given a number for each entry. Repeats are merged, and skip those that are missing."""
        places = self.places
        if not (self.has_repeats and len(values)):
            return replace(places, values=values)
        firsts, known = self._firsts(), ~np.isnan(values)
        with np.errstate(over="ignore", invalid="ignore"):
            sums = np.add.reduceat(np.where(known, values, 0), firsts)
            counts = np.add.reduceat(known, firsts, dtype=np.int64)
            merged = sums / (counts if self.options.repeats == "mean" else counts > 0)
        starts = np.searchsorted(firsts, places.starts)
        return SparseCells(places.height, starts, places.rows[firsts], merged)

    def repeats_a_cell(self) -> bool:
        return self.has_repeats and len(self._firsts()) < len(self.places.rows)

    def stacked(self, positions: Sequence[int]) -> Any:
        """As text. A repeated cell shows all of its values."""
        part = self.select(positions)
        texts, keys = part._entries().column(0).texts(), part.places.keys()
        if part.repeats_a_cell():
            firsts = part._firsts()
            groups = pa.LargeListArray.from_arrays(
                arrow.from_numpy(np.append(firsts, len(keys))), pc.fill_null(texts, _text(""))
            )
            texts, keys = pc.binary_join(groups, _text("; ")), keys[firsts]
        unlisted = arrow.from_texts(["0" if self.fills_zeros else ""])
        chosen = np.full(len(positions) * part.places.height, len(texts))
        chosen[keys] = np.arange(len(texts))
        return pa.concat_arrays([texts, unlisted]).take(arrow.from_numpy(chosen))

    def columns(self, positions: Sequence[int]) -> list[Any]:
        return [self.stacked([at]) for at in positions]

    def snapshot(self, width: int) -> CellStore:
        return replace(self, file=self.file.snapshot())

    def _firsts(self) -> Ints:
        """The first entry of each cell."""
        return np.flatnonzero(np.diff(self.places.keys(), prepend=-1))


def _text(text: str) -> Any:
    return arrow.from_texts([text])[0]
