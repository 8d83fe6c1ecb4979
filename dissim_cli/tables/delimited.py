"""CSV and its relatives."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np

from dissim_cli.errors import InputError, refusal
from dissim_cli.tables import decoding, row_faults
from dissim_cli.tables.header import SAMPLE_ROWS, Record, find_header
from dissim_cli.tables.limits import no_rows
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.records import read_records
from dissim_cli.tables.splitting import line_start, split_body
from dissim_cli.tables.table import Table
from dissim_cli.tables.text_cells import TextCells
from dissim_cli.tables.text_table import to_table
from dissim_cli.text import plural, printable

_DELIMITERS = ("\t", ";", ",", "|", " ")  # among equals, the one least likely inside a cell
_NO_DELIMITER = "\x1f"  # reads each line as one cell
_SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[,;\t ]*(?:\r|\n)', re.IGNORECASE)
_SAMPLE_BYTES = 2**24
_SAMPLE_CELLS, _SAMPLE_CHARACTERS, _LEAST_SAMPLE_ROWS = 200_000, 2**21, 6


@dataclass
class _Reading:
    """What the top of the file looks like under one delimiter."""

    delimiter: str
    sample: list[Record]
    header: Record
    names_found: int

    @property
    def body(self) -> list[Record]:
        return [row for row in self.sample if row.line > self.header.line and row.filled]

    def merit(self, options: ReadOptions) -> tuple[int, ...]:
        width = len(self.header.cells)
        if not options.csv.header and options.names:
            return (self.header.filled == len(options.names), width >= len(options.names))
        # Spaces part words as well as cells, so they need numbers or names to speak for them.
        credible = self.delimiter != " " or any(row.has_number for row in self.body)
        fitting = sum(len(row.cells) in (width, width + 1) for row in self.body)
        return (self.names_found, credible, width > 1, fitting)


def read_delimited(stored: bytes, name: str, options: ReadOptions) -> Table:
    csv = options.csv
    data, is_guessed = decoding.to_utf8(stored, name, csv.encoding)
    if is_guessed:
        decoding.refuse_garbled(stored, name)
    delimiter, skip_lines = csv.delimiter, csv.skip_rows or 0
    if declared := _SEPARATOR_LINE.match(data):
        delimiter, skip_lines = delimiter or declared[1].decode(), max(skip_lines, 1)
    reading = _best_reading(data, name, options, delimiter, skip_lines)

    delimiter, header = reading.delimiter, reading.header
    first = header.line
    if csv.header:
        first = next((row.line for row in reading.sample if row.line > first), first + 1)
    titles = sum(row.line < header.line and row.filled > 0 for row in reading.sample)
    body = split_body(data, name, delimiter, first, reading.body)
    table = to_table(name, header if csv.header else None, body, options, "line")
    _refuse_short_rows(table, body, data, delimiter)
    table = table.with_source(delimiter=delimiter)
    if is_guessed:
        table = table.with_remark("read it as Windows-1252, since it is not Unicode")
    if titles:
        table = table.with_remark(f"skipped {plural(titles, 'row')} above the header")
    return table


def _refuse_short_rows(table: Table, body: TextCells, data: bytes, delimiter: str) -> None:
    """A short row lacks its last cells, but for two cases in which that cannot be trusted."""
    source = table.source
    is_unended = not data.endswith((b"\n", b"\r")) and body.widths[-1] < len(table.headers)
    if source.lines is None or not (is_unended or delimiter == " "):
        return
    rows = np.searchsorted(body.lines, source.lines[: table.rows - source.doubtful_footer])
    if is_unended and rows[-1] == len(body.lines) - 1:
        row_faults.refuse_cut_row(source, body.widths[rows])
    if delimiter == " ":
        row_faults.refuse_holes_among_spaces(source, body.filled[rows], len(table.headers), data)


def _is_enough(sample: list[Record]) -> bool:
    """A few rows will do if they are very wide."""
    last = [row.cells for row in sample[-_LEAST_SAMPLE_ROWS:] if row.cells]
    if len(sample) < _LEAST_SAMPLE_ROWS or not last:
        return False
    # Under the wrong delimiter, a wide row is one long cell.
    first_cell = min(len(cells[0]) for cells in last)
    width = min(map(len, last))
    return len(sample) * width > _SAMPLE_CELLS or len(sample) * first_cell > _SAMPLE_CHARACTERS


def _best_reading(
    data: bytes, name: str, options: ReadOptions, delimiter: str | None, skip_lines: int
) -> _Reading:
    top = line_start(data, skip_lines + 1) + _SAMPLE_BYTES
    candidates = [d for d in _DELIMITERS if data.find(d.encode(), 0, top) >= 0]
    readings, failures = [], []
    for candidate in [delimiter] if delimiter else [*candidates, _NO_DELIMITER]:
        sample: list[Record] = []
        try:
            for record in islice(read_records(data, name, candidate, skip_lines), SAMPLE_ROWS):
                sample.append(record)
                if _is_enough(sample):
                    break
        except InputError as error:
            failures.append(error)  # the full reading meets it again, if this delimiter wins
        header, found = find_header(sample, options)
        if candidate == options.csv.decimal and not delimiter:
            # Commas can part the cells too, if they part a header or the decimals are quoted.
            is_quoted = data.find(b'"', 0, top) >= 0
            if not (options.csv.header and header and header.filled > 1 and (found or is_quoted)):
                continue
        if header:
            readings.append(_Reading(candidate, sample, header, found))
    if not readings:
        raise failures[0] if failures else no_rows(name)
    best = max(readings, key=lambda reading: reading.merit(options))
    if delimiter or len(best.header.cells) > 1:
        return best
    if failures and len(best.sample) < 2:
        raise failures[0]
    return _one_column(data, name, options, readings)


def _one_column(data: bytes, name: str, options: ReadOptions, readings: list[_Reading]) -> _Reading:
    """With one cell in the header, a separator in the rows may be part of their one value."""
    undivided = readings[-1]
    for reading in readings:
        split = [row for row in reading.body if len(row.cells) > 1]
        if not split or len(reading.header.cells) > 1:
            continue
        quoted = data.startswith(b'"', line_start(data, split[0].line))
        as_r_writes = quoted and len(split) == len(reading.body)
        if as_r_writes or reading.delimiter == "\t" or all(row.filled == 1 for row in split):
            return reading
        if reading.delimiter == "," and options.csv.header:
            raise refusal(
                "the header names one column, but this row holds a comma.",
                'csv: {delimiter: ";"}   (if the comma is part of the value)',
                'csv: {delimiter: ","}   (if every row starts with its ID)',
                where=f"{printable(name)}, line {split[0].line}",
            )
    return undivided
