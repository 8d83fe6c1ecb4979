"""Which row of a text file or a sheet is the header."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from statistics import median_high
from typing import NamedTuple

from dissim_cli.tables.known_formats import MOST_HEADER_ROWS, extra_header_rows
from dissim_cli.tables.read_options import ReadOptions

SAMPLE_ROWS = 100
_SAMPLE_COLUMNS = 1000
SHEET_ERRORS = frozenset(
    ("#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
)
"""What a spreadsheet shows for a formula that failed."""
MISSING_WORDS = frozenset(
    ("", "-", "--", ".", "?", "na", "n/a", "n.a.", "nan", "nd", "n.d.", "null", "none", "missing",
     "unknown", "inf", "-inf", "#n/a", *map(str.lower, SHEET_ERRORS))
)  # fmt: skip
"""What people put in a missing cell: a hint for finding the header and for drafts, never a rule."""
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
        return any(map(looks_numeric, self.cells[:_SAMPLE_COLUMNS]))


def looks_numeric(cell: str) -> bool:
    return len(cell) < 50 and _NUMBER.fullmatch(cell) is not None


def find_header(sample: Sequence[Record], options: ReadOptions) -> tuple[Record | None, int]:
    """The header, or the first row of a table with none, and how many of the names it holds."""
    rows = [record for record in sample if record.filled]
    if not rows:
        return None, 0
    if not options.csv.header:
        return rows[0], 0
    if options.csv.skip_rows is not None:
        return rows[0], options.found_in(rows[0].cells)
    found = [options.found_in(record.cells) for record in rows[:2]]
    if found[0] < options.findable or len(rows[0].cells) < 3:  # else no later row can do better
        found += [options.found_in(record.cells) for record in rows[2:]]
    found += [0] * (len(rows) - len(found))
    most = max(found)
    usual = median_high(record.filled for record in rows)
    for at, record in enumerate(rows[:-1]):
        if found[at] < most:
            continue
        # A row with the names can still be a title, where the same names stand again below it.
        rivalled = (
            not most or found[at + 1] == most or (record.filled == 1 and most in found[at + 1 :])
        )
        below = _without_extra_headers(rows[at + 1 :], options, record.filled >= usual - 1)
        if not (rivalled and below and _is_title([record, *below], usual, not options.names)):
            return record, most
    return rows[-1], most


def _without_extra_headers(
    below: list[Record], options: ReadOptions, could_be_header: bool
) -> list[Record]:
    """A row of units or questions would pass for the header, and the header for its title."""
    if not could_be_header:
        return below
    count = options.csv.skip_after_header
    if count is None:
        count, _ = extra_header_rows([row.cells[0] for row in below[:MOST_HEADER_ROWS]])
    return below[count:]


def _is_title(rows: Sequence[Record], usual_width: int, is_draft: bool) -> bool:
    """Tell a title from a header by shape, where the schema's names do not.

    A draft may go by weaker signs, since its reader sees which header was taken.
    """
    record, following, *body = rows
    if record.cells[0].startswith("# ") and not following.has_number:
        return True
    set_apart = following.line - record.line > (body[0].line - following.line if body else 1)
    is_headed = _names_the_numbers(following, body)
    if record.filled >= usual_width:
        return is_headed and (set_apart or is_draft or record.filled > following.filled)
    if record.filled == usual_width - 1:  # possibly R's header, with no cell over the row names
        is_all_text = not any(row.has_number for row in (following, *body))
        return set_apart or is_headed or (is_draft and is_all_text and record.filled == 1)
    return record.filled == 1 or not following.has_number or following.filled < usual_width - 1


def _names_the_numbers(record: Record, body: Sequence[Record]) -> bool:
    """Whether there are columns of numbers below a row, and it has a word over each of them."""
    lower = body[len(body) // 2 :]
    columns = zip_longest(*(row.cells[:_SAMPLE_COLUMNS] for row in lower), fillvalue="")
    heads = [
        head.strip().casefold().lstrip("<>=\u2264\u2265 ").removesuffix("+")  # a bound is a number
        for head, cells in zip(record.cells, columns, strict=False)
        if any(map(looks_numeric, cells))
    ]
    heads = heads[1:] if heads[:1] == [""] and not record.cells[0] else heads  # over row numbers
    return bool(heads) and not any(head in MISSING_WORDS or looks_numeric(head) for head in heads)
