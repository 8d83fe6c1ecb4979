"""Which row of a text file or a sheet is the header."""

import re
from collections.abc import Sequence
from statistics import median_high
from typing import NamedTuple

from dissim_cli.tables.request import Request

SAMPLE_ROWS = 100
_NUMBER = re.compile(r"\s*[+-]?[\d.,]*\d([eE][+-]?\d+)?\s*")


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        """The width without the blank cells at the end."""
        width = len(self.cells)
        while width and not self.cells[width - 1].strip():
            width -= 1
        return width

    @property
    def has_number(self) -> bool:
        return any(map(looks_numeric, self.cells))


def looks_numeric(cell: str) -> bool:
    return len(cell) < 50 and _NUMBER.fullmatch(cell) is not None


def find_header(sample: Sequence[Record], request: Request) -> tuple[Record | None, int]:
    """The header, or the first row of a table with none, and how many of the names it holds."""
    rows = [record for record in sample if record.filled]
    if not rows:
        return None, 0
    if not request.options.header:
        return rows[0], 0
    if request.options.skip_rows is not None:
        return rows[0], request.found_in(rows[0].cells)
    most = max(found := [request.found_in(record.cells) for record in rows])
    usual = median_high(record.filled for record in rows)
    has_numbers = any(record.has_number for record in rows[len(rows) // 2 :])
    for at, record in enumerate(rows[:-1]):
        rivalled = (
            not most or found[at + 1] == most or (record.filled == 1 and most in found[at + 1 :])
        )
        if found[at] == most and not (
            rivalled and _is_title(record, rows[at + 1], usual, has_numbers)
        ):
            return record, most
    return rows[-1], most


def _is_title(record: Record, following: Record, usual_width: int, has_numbers: bool) -> bool:
    """Tell a title from a header by shape, where the schema's names do not."""
    if record.filled >= usual_width:
        set_apart = following.line > record.line + 1
        return set_apart and has_numbers and not following.has_number
    if record.filled == usual_width - 1 and following.line == record.line + 1:
        # Possibly R's header, which has no cell over the row names.
        return has_numbers and not following.has_number
    return record.filled == 1 or not following.has_number or following.filled < usual_width - 1
