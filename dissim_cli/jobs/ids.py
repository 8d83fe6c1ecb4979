"""The names of rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.arrays import Ints
from dissim_cli.errors import refusal
from dissim_cli.tables import arrow
from dissim_cli.tables.column import Column
from dissim_cli.text import quote, yaml_entry


@dataclass(frozen=True)
class Ids:
    count: int
    cells: Any = None
    """An Arrow array of text. With none, rows are 1, 2, 3..., spelt out only as needed."""

    @cached_property
    def texts(self) -> Any:
        return _numbered(np.arange(self.count)) if self.cells is None else self.cells

    def __getitem__(self, row: int) -> str:
        return str(row + 1) if self.cells is None else str(self.cells[row].as_py())

    def take(self, rows: Ints) -> Any:
        if self.cells is None and len(rows) < self.count:
            return _numbered(rows)
        return self.texts.take(arrow.from_numpy(rows))

    def to_list(self) -> list[str]:
        return list(self.texts.to_pylist())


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
