"""Excel workbooks. Cells become text and then follow the rules of a CSV file."""

import io
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime, time, timedelta
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from dissim_cli.errors import DissimError, refusal
from dissim_cli.frozen import frozen
from dissim_cli.tables import limits
from dissim_cli.tables.contents import damaged, require_fair_expansion
from dissim_cli.tables.header import SAMPLE_ROWS, Record, find_header
from dissim_cli.tables.limits import no_rows
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.sheet_xml import SheetSurvey, WorkbookXml, cell_name
from dissim_cli.tables.table import Table
from dissim_cli.tables.text_cells import TextCells
from dissim_cli.tables.text_table import to_table
from dissim_cli.text import fold, listing, number, printable, quote, to_yaml

Rows = list[list[Any]]


@frozen
class _Sheet:
    title: str
    cells: Any
    survey: SheetSurvey
    epoch: datetime

    def rows(self, count: int | None = None) -> Rows:
        rows: Rows = self.cells.to_python(skip_empty_area=False, nrows=count, preserve_errors=True)
        for (row, column), stored in self.survey.stored.items():
            value = rows[row][column] if row < len(rows) else None
            if isinstance(value, time):  # what calamine makes of a date before 1900
                rows[row][column] = self.epoch + timedelta(seconds=round(float(stored) * 86400))
            elif isinstance(value, float) and stored.lstrip("-").isdigit():
                rows[row][column] = int(stored)
        return rows


def read_workbook(data: bytes, name: str, options: ReadOptions) -> Table:
    has_header = options.csv.header
    try:
        archive = _open_archive(data, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        xml = WorkbookXml(archive)
        sheets = (_load(book, xml, title, name) for title in _candidates(tabs, name, options))
        sheet, header = _choose_sheet(sheets, name, options)
        rows, top = sheet.rows(), header.line - (not has_header)
        _fill_merged(rows, sheet.cells.merged_cell_ranges, top)
    except (DissimError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is no Exception
        raise damaged(name, "xlsx", error) from None
    body, numbers = (
        TextCells.from_records(_records(rows, top, as_text)) for as_text in (_text, _quantity)
    )
    lines = [row + 1 for row, _ in sheet.survey.uncalculated]
    is_dropped = np.isin(lines, _footer_lines(body, options)) | np.less(lines, header.line)
    if not is_dropped.all():
        raise refusal(
            f"the formula in {cell_name(sheet.survey.uncalculated[is_dropped.argmin()])} has "
            "never been calculated.",
            "open the workbook in a spreadsheet, recalculate it and save it",
            where=printable(name),
        )
    table = to_table(name, header if has_header else None, body, options, "row", numbers)
    if len(tabs) > 1:
        table = table.with_source(sheet=sheet.title)
        table = table.with_remark(f"read the sheet {quote(sheet.title)}")
    return table


def _open_archive(data: bytes, name: str) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    require_fair_expansion(len(data), sum(part.file_size for part in archive.infolist()), name)
    parts = [part.lower() for part in archive.namelist()]
    if "xl/workbook.bin" in parts:
        message = "it is an .xlsb workbook, which dissim does not read."
        raise refusal(message, "save it as .xlsx or CSV", where=printable(name))
    if "[content_types].xml" not in parts:
        message = f"it is a zip archive of {listing(archive.namelist(), 3)}, and no workbook."
        raise refusal(message, "unpack the table from it", where=printable(name))
    return archive


def _candidates(tabs: list[Any], name: str, options: ReadOptions) -> list[str]:
    if (wanted := options.csv.sheet) is None:
        return [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
    if not (titles := [tab.name for tab in tabs if fold(tab.name) == fold(wanted)]):
        only = listing([tab.name for tab in tabs])
        raise refusal(f"it has no sheet {quote(wanted)}, only {only}.", where=printable(name))
    return titles


def _load(book: CalamineWorkbook, xml: WorkbookXml, title: str, name: str) -> _Sheet:
    survey = xml.survey(title)
    # calamine sets aside memory for the whole rectangle, however little of it is filled.
    if survey.height * survey.width > limits.EMPTY_SHEET_CELLS + 10 * survey.cells:
        raise refusal(
            f"the sheet {quote(title)} reaches to "
            f"{cell_name((survey.height - 1, survey.width - 1))} with more than "
            f"{limits.EMPTY_SHEET_CELLS:,} empty cells, the limit.",
            "delete the stray cells far from the table",
            "csv: {sheet: NAME}   (if the table is on another sheet)",
            where=printable(name),
        )
    return _Sheet(title, book.get_sheet_by_name(title, load_merged_cells=True), survey, xml.epoch)


def _choose_sheet(
    sheets: Iterator[_Sheet], name: str, options: ReadOptions
) -> tuple[_Sheet, Record]:
    """The one whose header holds the most of the schema's columns, or else the first."""
    top, most, best = options.csv.skip_rows or 0, -1, []
    for sheet in sheets:
        sample = list(_records(sheet.rows(top + SAMPLE_ROWS), top, _text))
        header, count = find_header(sample, options)
        if header and count > most:
            most, best = count, [(sheet, header)]
        elif header and count == most > 0:
            best.append((sheet, header))
        if best and not options.findable:
            break
    if not best:
        raise no_rows(name)
    if len(best) > 1:
        raise refusal(
            f"the sheets {listing([sheet.title for sheet, _ in best])} all hold the schema's "
            "columns.",
            f"csv: {to_yaml({'sheet': best[0][0].title})}",
            where=printable(name),
        )
    return best[0]


def _footer_lines(body: TextCells, options: ReadOptions) -> list[int]:
    count = options.csv.footer_rows
    return body.lines[body.filled > 0][-count:].tolist() if count else []


def _fill_merged(rows: Rows, merges: list[Any], top: int) -> None:
    """A value that is merged over several rows belongs to each of them."""
    for (first, column), (last, _) in merges:
        if top <= first < len(rows) and column < len(rows[first]):
            for row in rows[first + 1 : last + 1]:
                row[column] = rows[first][column]


def _records(rows: Rows, top: int, as_text: Callable[[Any], str]) -> Iterator[Record]:
    for line, row in enumerate(rows[top:], top + 1):
        yield Record(line, list(map(as_text, row)))


def _quantity(value: object) -> str:
    """A number that its text alone would leave in doubt: a fraction, or a duration in seconds."""
    if isinstance(value, float):
        return "" if value.is_integer() else repr(value)
    return repr(value.total_seconds()) if isinstance(value, timedelta) else ""


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return number(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(value), timedelta(minutes=1))
        sign = "-" * (value < timedelta(0))
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{str(seconds).removeprefix('0:00:')}"
    return str(value).removesuffix(" 00:00:00")
