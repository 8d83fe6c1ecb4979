"""A table as the readers hand it over, whatever it was read from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import pyarrow as pa

from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow
from dissim_cli.tables.column import Column
from dissim_cli.tables.source import Source
from dissim_cli.tables.stores import CellStore

_CELLS_PER_BATCH = 2**17
_SAMPLE_ROWS, _SAMPLE_CELLS = 1000, 2**20


@frozen(eq=False)
class Table:
    source: Source
    headers: Sequence[str]
    rows: int
    cells: CellStore
    row_names: int | None = None
    """The column that holds the IDs unless the schema says otherwise."""
    index: Any = None
    """A DataFrame's unique index or an array's range of rows: IDs that keep their own type."""
    fractions: CellStore | None = None
    """A sheet's cells that are true numbers with a fraction, as text. Its others are blank."""

    def columns(self, positions: Sequence[int]) -> list[Column]:
        arrays = self.cells.columns(positions)
        return [
            Column(self.source, self.headers[at], cells)
            for at, cells in zip(positions, arrays, strict=True)
        ]

    def column(self, position: int) -> Column:
        return self.cells.column(self.source, self.headers[position], position)

    def declared_order(self, position: int) -> list[str] | None:
        """The levels of an ordered Categorical, lowest first."""
        if self.source.is_text:
            return None
        (cells,) = self.cells.columns([position])
        if not (pa.types.is_dictionary(cells.type) and cells.type.ordered):
            return None
        levels = Column(self.source, self.headers[position], arrow.whole(cells).dictionary)
        return [text or "" for text in levels.texts().to_pylist()]

    def prefetched(self, positions: Iterable[int]) -> "Table":
        """With these columns read in one go, if its file is read only on demand."""
        cells = self.cells.prefetched(positions)
        return self if cells is self.cells else replace(self, cells=cells)

    def stacked(self, positions: Sequence[int]) -> Column | None:
        """Several columns end to end, to be parsed at once. None if their types differ."""
        if len(positions) == 1:
            return self.column(positions[0])
        cells = self.cells.stacked(positions)
        return None if cells is None else Column(self.source, self.headers[positions[0]], cells)

    def batches(self, count: int) -> Iterator[slice]:
        """Cuts a run of `count` columns into parts that are small enough to stack."""
        step = max(_CELLS_PER_BATCH // self.rows, 1)
        return (slice(at, at + step) for at in range(0, count, step))

    def with_source(self, **details: Any) -> "Table":
        return replace(self, source=replace(self.source, **details))

    def with_remark(self, remark: str) -> "Table":
        return self.with_source(remarks=(*self.source.remarks, remark))

    def snapshot(self) -> "Table":
        """A table that pickles, and that later changes to its source do not reach."""
        width = len(self.headers)
        fractions = self.fractions and self.fractions.snapshot(width)
        source = replace(self.source, decimal_marks=self.decimal_marks)
        return replace(self, source=source, cells=self.cells.snapshot(width), fractions=fractions)

    @cached_property
    def decimal_marks(self) -> frozenset[str]:
        """The marks that some cell near the top of a text file shows to be decimal."""
        if self.source.decimal_marks is not None:
            return self.source.decimal_marks
        if not self.source.is_text:
            return frozenset()
        positions = range(len(self.headers))
        if self.rows > _SAMPLE_ROWS:
            columns = self.cells.columns(positions[: _SAMPLE_CELLS // _SAMPLE_ROWS])
            cells = pa.concat_arrays(
                [arrow.whole(c[:_SAMPLE_ROWS].cast(pa.string())) for c in columns]
            )
        else:
            cells = self.cells.stacked(positions[: _SAMPLE_CELLS // self.rows])
        proof = r" *[+-]?(0[{0}]\d+|\d[\d{1} ]*[{0}](\d\d?|\d{{4,}})) *"
        return frozenset(
            mark
            for mark, other in ((".", ","), (",", "."))
            if arrow.any_contains(cells, mark)
            and any(
                arrow.matches(part, proof.format(mark, other)).any()
                for part in (cells[:_SAMPLE_ROWS], cells)  # the first few usually settle it
            )
        )
