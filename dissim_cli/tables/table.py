"""A table as the readers hand it over, whatever it was read from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa

from dissim_cli.arrays import Ints
from dissim_cli.tables import arrow
from dissim_cli.tables.column import Column
from dissim_cli.text import printable, quote


@dataclass
class Habits:
    """How a table has shown itself to write numbers and dates."""

    decimal: str | None = None
    date_orders: dict[str, str] = field(default_factory=dict)
    settles_doubt: bool = False
    """Whether another table that is ambiguous by itself is taken to share them."""


@dataclass
class Table:
    name: str
    headers: list[str]
    rows: int
    fetch: Callable[[Sequence[int]], list[Any]]
    """The Arrow arrays of some columns, by position. Typed files read them only when asked."""
    sha256: str | None = None
    row_names: int | None = None
    """The column that holds the IDs unless the schema says otherwise."""
    lines: Ints | None = None
    """Where each row starts in a text file or a sheet."""
    header_line: int | None = None
    line_word: str = "line"
    blank_lines: list[int] = field(default_factory=list)
    doubtful_footer: int = 0
    """How many of the last rows look like totals or footnotes."""
    delimiter: str | None = None
    sheet: str | None = None
    """The sheet that was read, where a workbook has several."""
    remarks: list[str] = field(default_factory=list)
    """What the reader skipped or assumed, for the user's notes."""
    typed_numbers: Callable[[int], Any] | None = None
    """A sheet's column with only the cells that are true numbers with a fraction, as text."""
    expected: Habits = field(default_factory=Habits)
    """The reference's habits."""
    date_orders: dict[str, str] = field(default_factory=dict)
    """By attribute, filled in as dates are read."""

    marks_read: set[str] = field(default_factory=set)
    """Filled in as columns are read that allow only one decimal mark."""

    def habits(self) -> Habits:
        marks = self.decimal_marks | self.marks_read
        return Habits(min(marks, default=None), dict(sorted(self.date_orders.items())))

    def where(self, row: int | None = None, column: str | None = None) -> str:
        parts = [printable(self.name)]
        if row is not None:
            parts.append(self.line_of(row))
        if column is not None:
            parts.append(f"column {quote(column)}")
        return ", ".join(parts)

    def line_of(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"{self.line_word} {self.lines[row]}"

    def where_header(self) -> str:
        line = f", {self.line_word} {self.header_line}" if self.header_line else ""
        return self.where() + line

    def columns(self, positions: Sequence[int]) -> list[Column]:
        arrays = self.fetch(positions)
        return [
            Column(self, self.headers[at], a, at) for at, a in zip(positions, arrays, strict=True)
        ]

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The marks that some cell near the top of a text file shows to be decimal."""
        if self.lines is None:
            return set()
        tops = [arrow.whole(cells[:1000]) for cells in self.fetch(range(len(self.headers)))]
        cells = pa.concat_arrays(tops)
        proof = r" *[+-]?(0[{0}]\d+|\d[\d{1} ]*[{0}](\d\d?|\d{{4,}})) *"
        marks = ((".", ","), (",", "."))
        return {
            mark for mark, other in marks if arrow.matches(cells, proof.format(mark, other)).any()
        }
