"""Excel workbooks. Cells become text and then follow the rules of a CSV file."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from dissim_cli.errors import DissimError, refusal
from dissim_cli.tables.contents import damaged, require_fair_expansion
from dissim_cli.tables.header import SAMPLE_ROWS, Record, find_header
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.table import Table
from dissim_cli.tables.text_cells import TextCells, no_rows
from dissim_cli.tables.text_table import to_table
from dissim_cli.text import fold, listing, number, printable, quote, to_yaml

_LAST_ROW = 2**20  # of any sheet
# openpyxl shows neither of these while it streams a sheet.
_MERGE = re.compile(rb'<mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?: s="\d+")?><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>')

Row = tuple[int, list[Any]]


def read_workbook(data: bytes, name: str, options: ReadOptions) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            expanded = sum(entry.file_size for entry in archive.infolist())
        require_fair_expansion(len(data), expanded, name)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheet, header = _choose_sheet(book.worksheets, name, options)
            has_header = options.csv.header
            markup = zipfile.ZipFile(io.BytesIO(data)).read(sheet._worksheet_path)
            _refuse_uncalculated(markup, name)
            rows = list(_filled_down(_rows(sheet, header.line - (not has_header)), markup))
    except (DissimError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part provokes
        raise damaged(name, "xlsx", error) from None
    body, numbers = (
        TextCells.from_records(_record(*row, as_text) for row in rows)
        for as_text in (_text, _fraction)
    )
    body.widths[:] = width = body.widths.max(initial=0)  # a sheet has no short or long rows
    header.cells.extend([""] * (width - len(header.cells)))
    table = to_table(name, header if has_header else None, body, options, "row", numbers)
    if len(book.worksheets) > 1:
        table = table.with_source(sheet=sheet.title)
        table = table.with_remark(f"read the sheet {quote(sheet.title)}")
    return table


def _choose_sheet(sheets: list[Any], name: str, options: ReadOptions) -> tuple[Any, Record]:
    """The one that the schema names, or else the one whose header holds its columns."""
    if (title := options.csv.sheet) is None:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    elif not (chosen := [sheet for sheet in sheets if fold(sheet.title) == fold(title)]):
        titles = listing([sheet.title for sheet in sheets])
        raise refusal(f"it has no sheet {quote(title)}, only {titles}.", where=printable(name))
    found = []
    for sheet in chosen:
        sample = [
            _record(*row, _text)
            for row in islice(_rows(sheet, options.csv.skip_rows or 0), SAMPLE_ROWS)
        ]
        header, count = find_header(sample, options)
        if header:
            found.append((count, sheet, header))
    if not found:
        raise no_rows(name)
    most = max(count for count, _, _ in found)
    best = [(sheet, header) for count, sheet, header in found if count == most]
    if len(best) > 1 and most:
        titles = listing([sheet.title for sheet, _ in best])
        raise refusal(
            f"the sheets {titles} all hold the schema's columns.",
            f"csv: {to_yaml({'sheet': best[0][0].title})}",
            where=printable(name),
        )
    return best[0]


def _rows(sheet: Any, skip_rows: int) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record them wrongly, which would cut rows off
    rows = islice(sheet.iter_rows(values_only=True), skip_rows, _LAST_ROW)
    for line, row in enumerate(rows, skip_rows + 1):
        values = list(row)
        while values and values[-1] is None:
            values.pop()
        yield line, values


def _record(line: int, values: list[Any], as_text: Callable[[object], str]) -> Record:
    return Record(line, [as_text(value) for value in values])


def _refuse_uncalculated(markup: bytes, name: str) -> None:
    """A program that writes formulae leaves their values out, and they would pass for gaps."""
    if found := _UNCALCULATED.search(markup):
        raise refusal(
            f"the formula in {found[1].decode()} has never been calculated.",
            "open the workbook in a spreadsheet and save it",
            where=printable(name),
        )


def _filled_down(rows: Iterator[Row], markup: bytes) -> Iterator[Row]:
    """A value that is merged over several rows belongs to each of them."""
    merges = defaultdict(list)
    for span in _MERGE.findall(markup):
        column, top, _, bottom = range_boundaries(span.decode())
        merges[top].append((column - 1, bottom))
    carried: dict[int, tuple[Any, int]] = {}
    for line, values in rows:
        carried = {at: entry for at, entry in carried.items() if line <= entry[1]}
        for at, (value, _) in carried.items():
            values += [None] * (at + 1 - len(values))
            values[at] = value
        carried |= {
            at: (values[at], bottom) for at, bottom in merges.get(line, ()) if at < len(values)
        }
        yield line, values


def _fraction(value: object) -> str:
    return repr(value) if isinstance(value, float) else ""


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return number(value) if isinstance(value, float) else str(value)
