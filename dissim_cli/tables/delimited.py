"""CSV and its relatives."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from statistics import mode

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from dissim_cli.errors import InputError, refusal
from dissim_cli.tables import limits
from dissim_cli.tables.header import SAMPLE_ROWS, Record, find_header
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.records import read_records
from dissim_cli.tables.table import Table
from dissim_cli.tables.text_cells import TextCells, no_rows, to_table
from dissim_cli.text import plural, printable

_DELIMITERS = ("\t", ";", ",", "|", " ")  # among equals, the one least likely inside a cell
_NO_DELIMITER = "\x1f"  # reads each line as one cell
_SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[,;\t ]*(?:\r|\n)', re.IGNORECASE)
_LINE_END = re.compile(rb"\r\n?|\n")
_SAMPLE_CELLS = 200_000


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


def read_delimited(data: bytes, name: str, options: ReadOptions) -> Table:
    """Read UTF-8 text."""
    csv = options.csv
    delimiter, skip_lines = csv.delimiter, csv.skip_rows or 0
    if declared := _SEPARATOR_LINE.match(data):
        delimiter, skip_lines = delimiter or declared[1].decode(), max(skip_lines, 1)
    reading = _best_reading(data, name, options, delimiter, skip_lines)

    first = reading.header.line
    if csv.header:
        first = next((row.line for row in reading.sample if row.line > first), first + 1)
    body = _read_regular(data, reading, first)
    if body is None:
        body = TextCells.from_records(read_records(data, name, reading.delimiter, first - 1))
    table = to_table(name, reading.header if csv.header else None, body, options, "line")
    table = table.with_source(delimiter=reading.delimiter)
    if titles := sum(row.line < reading.header.line and row.filled > 0 for row in reading.sample):
        table = table.with_remark(f"skipped {plural(titles, 'row')} above the header")
    return table


def _best_reading(
    data: bytes, name: str, options: ReadOptions, delimiter: str | None, skip_lines: int
) -> _Reading:
    candidates = [d for d in _DELIMITERS if d != options.csv.decimal and d.encode() in data]
    readings, failures = [], []
    for candidate in [delimiter] if delimiter else [*candidates, _NO_DELIMITER]:
        sample: list[Record] = []
        try:
            for record in islice(read_records(data, name, candidate, skip_lines), SAMPLE_ROWS):
                sample.append(record)
                if len(sample) > 10 and len(sample) * len(record.cells) > _SAMPLE_CELLS:
                    break
        except InputError as error:
            failures.append(error)  # the full reading meets it again, if this delimiter wins
        header, found = find_header(sample, options)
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
        quoted = data.startswith(b'"', _line_start(data, split[0].line))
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


def _read_regular(data: bytes, reading: _Reading, first_line: int) -> TextCells | None:
    """Let Arrow split a file that has one record of one width on each line, as most have.

    It is ten times as fast as the `csv` module, which reads whatever Arrow would not read alike.
    """
    separator = reading.delimiter.encode()
    if not reading.body or len(separator) > 1 or separator == b" ":
        return None
    start, end = _line_start(data, first_line), len(data)
    while data[end - 1] in b"\r\n":
        end -= 1
    if quoted := data.find(b'"', start) >= 0:
        last_line = max(data.rfind(b"\n", 0, end), data.rfind(b"\r", 0, end), 0)
        padded = any(before + b' "' in data for before in (separator, b" ", b"\n", b"\r"))
        if padded or data.count(b'"', last_line) % 2:
            return None
    lines = 1 + data.count(b"\n", start, end)
    if b"\r" in data:
        lines += data.count(b"\r", start, end) - data.count(b"\r\n", start, end)
    names = [str(at) for at in range(mode(len(row.cells) for row in reading.body))]
    with suppress(pa.ArrowInvalid):
        columns = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[start:end]),
            arrow_csv.ReadOptions(column_names=names, block_size=max(2**22, len(names) * 2**12)),
            arrow_csv.ParseOptions(delimiter=reading.delimiter, newlines_in_values=quoted),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        ).columns
        if len(columns[0]) == lines and not _has_long_cell(columns, end - start):
            return TextCells.from_columns(columns, first_line)
    return None


def _has_long_cell(columns: list[pa.ChunkedArray], file_size: int) -> bool:
    limit = limits.CELL_CHARACTERS
    return file_size > limit and any(
        column.nbytes > limit and pc.max(pc.binary_length(column)).as_py() > limit
        for column in columns
    )


def _line_start(data: bytes, line: int) -> int:
    if line == 1:
        return 0
    end = next(islice(_LINE_END.finditer(data), line - 2, None), None)
    return end.end() if end else len(data)
