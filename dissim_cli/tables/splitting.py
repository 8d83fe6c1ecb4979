"""Splitting the body of a delimited file into cells, by Arrow wherever it reads as `csv` does.

Arrow is ten times as fast. It takes files with one record on each line and no padded quotes.
"""

import re
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from dissim_cli.errors import InputError
from dissim_cli.tables import arrow, limits
from dissim_cli.tables.records import read_records
from dissim_cli.tables.text_cells import TextCells
from dissim_cli.tables.text_stores import ColumnCells, FlatCells

_LINE_END = re.compile(rb"\r\n?|\n")
_END_OF_ROW = b"\x1e"
_BYTES_AT_ONCE = 2**23
_TALL = 10  # rows for each column, from which an array for each column pays


def split_body(data: bytes, name: str, delimiter: str, first_line: int, width: int) -> TextCells:
    """`width` is that of most rows."""
    start, end = line_start(data, first_line), len(data)
    while end > start and data[end - 1] in b"\r\n":
        end -= 1
    if end > start and _suits_arrow(data, start, end, delimiter):
        lines = 1 + data.count(b"\n", start, end)
        if b"\r" in data:
            lines += data.count(b"\r", start, end) - data.count(b"\r\n", start, end)
        quoted = data.find(b'"', start) >= 0
        body = memoryview(data)[start:end]
        numbers = np.arange(first_line, first_line + lines)
        if lines >= _TALL * width > 0 and (tall := _by_columns(body, delimiter, quoted, width)):
            if len(tall.arrays[0]) == lines:
                return TextCells(tall, numbers, np.broadcast_to(np.int32(width), lines))
        if _END_OF_ROW not in data and (flat := _flat(data, start, end, delimiter, quoted)):
            if len(flat.starts) == lines and flat.widths.max() <= limits.COLUMNS:
                return TextCells(flat, numbers, flat.widths)
    return TextCells.from_records(read_records(data, name, delimiter, first_line - 1))


def line_start(data: bytes, line: int) -> int:
    if line == 1:
        return 0
    end = next(islice(_LINE_END.finditer(data), line - 2, None), None)
    return end.end() if end else len(data)


def _suits_arrow(data: bytes, start: int, end: int, delimiter: str) -> bool:
    separator = delimiter.encode()
    if len(separator) > 1 or separator == b" ":
        return False
    if data.find(b'"', start) < 0:
        return True
    if b' "' in data and any(b + b' "' in data for b in (separator, b" ", b"\n", b"\r")):
        return False
    last_line = max(data.rfind(b"\n", 0, end), data.rfind(b"\r", 0, end)) + 1
    try:  # Arrow would close a quote that is still open at the end
        return bool(list(read_records(data[last_line:end], "", delimiter, 0)))
    except InputError:
        return False


def _by_columns(body: memoryview, delimiter: str, quoted: bool, width: int) -> ColumnCells | None:
    columns = _read(body, delimiter, quoted, width)
    return ColumnCells(columns) if columns else None


def _flat(data: bytes, start: int, end: int, delimiter: str, quoted: bool) -> FlatCells | None:
    """With a line for each cell, Arrow reads rows of any widths as a single column."""
    chunks = arrow.blanks(1).chunks  # to pad the short rows
    while start < end:
        stop = data.find(b"\n", start + _BYTES_AT_ONCE, end) + 1 or end
        text = data[start:stop] + b"\n" * (stop == end)
        if b"\r" in text:
            text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        text = text.replace(b"\n", b"\n%b\n" % _END_OF_ROW).replace(delimiter.encode(), b"\n")
        if not (columns := _read(text, delimiter, quoted, 1)):
            return None
        chunks += columns[0].chunks
        start = stop
    cells = arrow.whole(pa.chunked_array(chunks))
    del chunks
    if quoted and arrow.any_contains(cells, "\n"):
        cells = pc.replace_substring(cells, "\n", delimiter)
    ends = np.flatnonzero(arrow.is_among(cells, [_END_OF_ROW.decode()]))
    starts = np.append(0, ends[:-1]) + 1
    widths = ends - starts[: len(ends)]
    return FlatCells(cells, starts, widths, np.arange(widths.max())) if len(ends) else None


def _read(text: bytes | memoryview, delimiter: str, quoted: bool, width: int) -> list[Any] | None:
    names = [str(at) for at in range(width)]
    with suppress(pa.ArrowInvalid):
        columns: list[Any] = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(text)),
            arrow_csv.ReadOptions(column_names=names, block_size=max(2**21, width * 2**12)),
            arrow_csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=quoted, ignore_empty_lines=width > 1
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        ).columns
        if not any(map(_has_long_cell, columns)):
            return columns
    return None


def _has_long_cell(column: Any) -> bool:
    limit = limits.CELL_CHARACTERS
    return any(
        chunk.buffers()[2].size > limit and pc.max(pc.binary_length(chunk)).as_py() > limit
        for chunk in column.chunks
    )
