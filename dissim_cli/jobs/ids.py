"""The names of rows."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dissim_cli.arrays import Ints
from dissim_cli.errors import refusal
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow
from dissim_cli.tables.column import Column
from dissim_cli.text import quote, yaml_entry


@frozen(eq=False)
class Ids:
    """With neither `cells` nor `index`, rows are "1", "2", "3"..., spelt out only as needed."""

    count: int
    cells: Any = None
    """An Arrow array of text."""
    index: Any = None
    """A pandas index or a range, whose IDs keep their own type. Only Python's tables have one."""

    @property
    def are_row_numbers(self) -> bool:
        return self.cells is None and self.index is None

    @cached_property
    def texts(self) -> Any:
        if self.index is not None:
            return arrow.from_texts(list(map(str, self.index)))
        return _numbered(np.arange(self.count)) if self.cells is None else self.cells

    def __getitem__(self, row: int) -> Any:
        if isinstance(self.index, range):
            return self.index[row]
        if self.index is not None:
            return self.index[row : row + 1].tolist()[0]
        return str(row + 1) if self.cells is None else self.cells[row].as_py()

    def quoted(self, row: int) -> str:
        """For a message."""
        return quote(str(self[row]))

    def take(self, rows: Ints | None = None) -> Any:
        """As a column of an output table, by default of all the rows."""
        if isinstance(self.index, range):
            return np.arange(self.count) if rows is None else rows
        if self.index is not None and rows is not None and self.index.dtype == np.int64:
            return self.index.to_numpy()[rows]  # as most have, and quicker than pandas' own way
        if self.index is not None:
            return (self.index if rows is None else self.index.take(rows)).to_flat_index()
        if rows is None:
            return self.texts
        if self.cells is None and len(rows) < self.count:
            return _numbered(rows)
        return self.texts.take(arrow.from_numpy(rows))

    def to_list(self, rows: Ints | None = None) -> list[Any]:
        column = self.take(rows)
        return list(column.to_pylist() if self.index is None else column.tolist())

    def rows_in(self, other: "Ids") -> Ints:
        """For each row, the other table's row that has its ID, or -1."""
        return arrow.to_numpy(pc.index_in(self.texts, value_set=other.texts), np.int32, null=-1)

    def row_of(self, identifier: object) -> int | None:
        found = arrow.is_among(self.texts, [str(identifier).strip(), str(identifier)])
        return int(found.argmax()) if found.any() else None


def _numbered(rows: Ints) -> Any:
    return arrow.from_numpy(rows + 1).cast(pa.large_string())


def read_ids(column: Column) -> Ids:
    fix = f"mend it, or number the rows: have no `id`, and {yaml_entry(column.header, 'ignore')}"
    if (blanks := column.blanks()).any():
        where = column.source.where(int(blanks.argmax()), column.header)
        raise refusal("the ID is empty.", fix, where=where)
    cells = column.texts()
    codes = arrow.to_numpy(cells.dictionary_encode().indices, np.int32)
    if (repeats := codes != np.arange(len(codes))).any():  # codes go by first appearance
        row = int(repeats.argmax())
        first = column.source.line_of(int(codes[row]))
        message = f"the ID {quote(cells[row].as_py())} is repeated; it is also on {first}."
        raise refusal(message, fix, where=column.source.where(row, column.header))
    return Ids(len(cells), cells)
