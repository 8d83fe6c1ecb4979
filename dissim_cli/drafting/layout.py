"""Opening a table with no schema, and the `csv` block that would read it in the same way."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from dissim_cli.schema.document import Document
from dissim_cli.schema.validation import validate
from dissim_cli.tables.header import looks_numeric
from dissim_cli.tables.known_formats import format_of
from dissim_cli.tables.opening import TableSource, open_table
from dissim_cli.tables.read_options import CsvOptions, ReadOptions
from dissim_cli.tables.table import Table


@dataclass
class Layout:
    table: Table
    csv: dict[str, Any]
    doubts: list[str] = field(default_factory=list)

    @property
    def has_header(self) -> bool:
        return bool(self.csv.get("header", True))

    @property
    def suggests_commas(self) -> bool:
        """As the decimal mark, while that is still open."""
        marks, has_semicolons = self.table.decimal_marks, self.table.source.delimiter == ";"
        return "decimal" not in self.csv and (marks == {","} or (has_semicolons and not marks))

    def settle(self, key: str, value: Any, doubt: str) -> None:
        self.csv[key] = value
        self.doubts.append(doubt)

    def settle_decimal(self) -> None:
        """For a table with a column such as 1,234 that does not show what its mark means."""
        mark, other = ",." if self.suggests_commas else ".,"
        doubt = f'1{mark}234 read as a decimal; if it is a thousand: decimal: "{other}"'
        self.settle("decimal", mark, doubt)


def open_for_draft(source: TableSource, given: Mapping[str, Any], needs_header: bool) -> Layout:
    """`given` holds any `csv` options that the user has settled."""
    csv = {key: value for key, value in given.items() if value is not None}
    options = validate(CsvOptions, csv, Document("the options", csv), (), "the command")
    layout = Layout(open_table(source, ReadOptions(csv=options)), csv)

    def reopen(key: str, value: Any, doubt: str) -> None:
        layout.settle(key, value, doubt)
        layout.table = open_table(source, ReadOptions(csv=CsvOptions(**csv)))

    if count := layout.table.source.doubtful_footer:
        doubt = "the table seems to end in a total or a footnote; if that is data: 0"
        reopen("footer_rows", count, doubt)
    is_settled = "header" in csv or needs_header or format_of(layout.table.headers)
    if not is_settled and layout.table.source.header_line and _header_is_data(layout.table):
        reopen(
            "header", False, "the first row looks like data, so rename the columns below at will"
        )
    if layout.table.source.sheet is not None:
        csv["sheet"] = layout.table.source.sheet
    return layout


def _header_is_data(table: Table) -> bool:
    if table.row_names is not None:
        return False
    recurs, numbers = [], []
    for column in table.columns(range(min(len(table.headers), 200))):
        cells = [text for text in column.head(5000).distinct()[0] if text]
        if cells and sum(map(looks_numeric, cells)) > len(cells) / 2:
            if column.header and column.header not in cells and not looks_numeric(column.header):
                return False
            numbers.append(column.header)
        elif len(cells) <= min(table.rows, 5000) / 2:
            recurs.append(column.header in cells)
    if recurs:
        return sum(recurs) > len(recurs) / 2
    if not numbers:
        return False
    # Years, wavelengths and pandas' own 0, 1, 2 are headers that rise in even steps.
    places = [float(text) for text in numbers if re.fullmatch(r"\d+(\.\d+)?", text)]
    steps = {round(after - before, 6) for before, after in pairwise(places)}
    are_years = all(place in range(1800, 2200) for place in places)
    rises = len(steps) == 1 and min(steps) > 0 and (len(places) > 2 or places == [0, 1])
    return len(places) < len(numbers) or not (are_years or rises)
