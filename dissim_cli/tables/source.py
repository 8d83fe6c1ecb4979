"""Where a table came from, and what its reader noticed on the way."""

from collections.abc import Sequence

from dissim_cli.arrays import Ints
from dissim_cli.frozen import frozen
from dissim_cli.text import printable, quote


@frozen(eq=False)
class Source:
    name: str
    sha256: str | None = None
    lines: Ints | None = None
    """Where each row starts in a text file or a sheet."""
    header_line: int | None = None
    line_word: str = "line"
    first_row: int = 1
    """The number of the first row, where rows have no lines."""
    delimiter: str | None = None
    sheet: str | None = None
    """The sheet that was read, where a workbook has several."""
    blank_lines: Sequence[int] = ()
    doubtful_footer: int = 0
    """How many of the last rows look like totals or footnotes."""
    remarks: Sequence[str] = ()
    """What the reader skipped or assumed, for the user's notes."""
    decimal_marks: frozenset[str] | None = None
    """Those of the whole file, where the table is only a view of it."""
    zero_is_absence: bool = False
    """Whether 0 stands in the cells that a long table does not list, whatever their type."""

    @property
    def is_text(self) -> bool:
        """Whether the cells were typed in or printed, as in a CSV file or a sheet."""
        return self.lines is not None

    def where(self, row: int | None = None, column: str | None = None) -> str:
        parts = [printable(self.name)]
        if row is not None:
            parts.append(self.line_of(row))
        if column is not None:
            parts.append(f"column {quote(column)}")
        return ", ".join(parts)

    def line_of(self, row: int) -> str:
        if self.lines is None:
            return f"row {row + self.first_row}"
        return f"{self.line_word} {self.lines[row]}"

    def fix_to_drop(self, row: int) -> str | None:
        """The schema's line that leaves a row out, if there is one."""
        return None

    def where_header(self) -> str:
        line = f", {self.line_word} {self.header_line}" if self.header_line else ""
        return self.where() + line
