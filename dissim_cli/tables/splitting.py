"""Splitting the body of a delimited file into cells, by Arrow wherever it reads as `csv` does.

Arrow is ten times as fast. It takes files with one record on each line and no padded quotes.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from dissim_cli.errors import InputError
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow, limits
from dissim_cli.tables.header import Record, looks_numeric
from dissim_cli.tables.records import read_records
from dissim_cli.tables.text_cells import TextCells
from dissim_cli.tables.text_stores import ColumnCells, FlatCells
from dissim_cli.threads import map_on_threads

_LINE_END = re.compile(rb"\r\n?|\n")
_END_OF_ROW = b"\x1e"
_BYTES_AT_ONCE = 2**22  # for each thread
_BLOCK_BYTES = 2**23  # more than that, so that a part becomes one chunk
_TALL = 10  # rows for each column, from which an array for each column pays


def split_body(
    data: bytes, name: str, delimiter: str, first_line: int, sample: Sequence[Record]
) -> TextCells:
    """`sample` holds the first rows."""
    start, end = line_start(data, first_line), len(data)
    while end > start and data[end - 1] in b"\r\n":
        end -= 1
    body = _Body(data, start, end, delimiter)
    if sample and body.suits_arrow():
        width = mode(len(row.cells) for row in sample)
        lines = np.arange(first_line, first_line + body.lines)
        if body.lines >= _TALL * width and (tall := _by_columns(body, _types(sample, width))):
            return TextCells(tall, lines, np.broadcast_to(np.int32(width), body.lines))
        if _END_OF_ROW not in data and (flat := _flat(body)):
            return TextCells(flat, lines, flat.widths)
    return TextCells.from_records(read_records(data, name, delimiter, first_line - 1))


def line_start(data: bytes, line: int) -> int:
    if line == 1:
        return 0
    end = next(islice(_LINE_END.finditer(data), line - 2, None), None)
    return end.end() if end else len(data)


@frozen
class _Body:
    data: bytes
    start: int
    end: int
    delimiter: str

    @cached_property
    def is_quoted(self) -> bool:
        return self.data.find(b'"', self.start) >= 0

    @cached_property
    def lines(self) -> int:
        return 1 + sum(map_on_threads(self._line_ends, self.parts()))

    def _line_ends(self, part: slice) -> int:
        data, start, stop = self.data, part.start, part.stop
        # NumPy counts several times as fast as `bytes.count`.
        count = int(np.count_nonzero(np.frombuffer(data, np.uint8)[part] == ord("\n")))
        if data.find(b"\r", start, stop) >= 0:
            count += data.count(b"\r", start, stop) - data.count(b"\r\n", start, stop)
        return count

    def parts(self) -> Iterator[slice]:
        """Runs of whole lines."""
        start = self.start
        while start < self.end:
            stop = self.data.find(b"\n", start + _BYTES_AT_ONCE, self.end) + 1 or self.end
            yield slice(start, stop)
            start = stop

    def read_parts(self, read: Callable[[slice], Any | None]) -> Any | None:
        """One Arrow table of those that `read` makes of the parts, or None if it fails on any."""
        tables = map_on_threads(read, self.parts())
        if len(tables) > 1:
            pa.default_memory_pool().release_unused()  # or Arrow keeps its parser's buffers
        return None if any(table is None for table in tables) else pa.concat_tables(tables)

    def suits_arrow(self) -> bool:
        data, separator = self.data, self.delimiter.encode()
        if self.start >= self.end or len(separator) > 1 or separator == b" ":
            return False
        if not self.is_quoted:
            return True
        if b' "' in data and any(b + b' "' in data for b in (separator, b" ", b"\n", b"\r")):
            return False
        return all(self._closes_its_quotes(part.start, part.stop) for part in self.parts())

    def _closes_its_quotes(self, start: int, stop: int) -> bool:
        """Arrow would close one that is still open on the last line."""
        while stop > start and self.data[stop - 1] in b"\r\n":
            stop -= 1
        last_line = max(start, *(self.data.rfind(end, start, stop) + 1 for end in (b"\n", b"\r")))
        try:
            return bool(list(read_records(self.data[last_line:stop], "", self.delimiter, 0)))
        except InputError:
            return False

    def read(self, text: bytes | memoryview, types: list[Any]) -> Any | None:
        names = [str(at) for at in range(len(types))]
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(pa.py_buffer(text)),
                arrow_csv.ReadOptions(
                    column_names=names, block_size=_BLOCK_BYTES, use_threads=False
                ),
                arrow_csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=self.is_quoted,
                    ignore_empty_lines=len(names) > 1,
                ),
                arrow_csv.ConvertOptions(
                    check_utf8=False, column_types=dict(zip(names, types, strict=True))
                ),
            )
        except pa.ArrowInvalid:
            return None
        return None if any(map(_has_long_cell, table.columns)) else table


def _types(sample: Sequence[Record], width: int) -> list[Any]:
    """A column that seems to hold a few labels is stored as codes, in a third of the memory."""
    columns = zip(*(row.cells for row in sample if len(row.cells) == width), strict=True)
    return [
        pa.dictionary(pa.int32(), pa.string())
        if 4 * len(set(cells)) <= len(cells) and not any(map(looks_numeric, set(cells)))
        else pa.string()
        for cells in columns
    ]


def _by_columns(body: _Body, types: list[Any]) -> ColumnCells | None:
    table = body.read_parts(lambda part: body.read(memoryview(body.data)[part], types))
    if table is None or table.num_rows != body.lines:
        return None
    return ColumnCells(table.columns)


def _flat(body: _Body) -> FlatCells | None:
    """With a line for each cell, Arrow reads rows of any widths as a single column."""
    delimiters_to_line_ends = bytes.maketrans(body.delimiter.encode(), b"\n")

    def read(part: slice) -> Any | None:
        text = body.data[part] + b"\n" * (part.stop == body.end)
        if b"\r" in text:
            text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        text = text.replace(b"\n", b"\n%b\n" % _END_OF_ROW).translate(delimiters_to_line_ends)
        return body.read(text, [pa.string()])

    if (table := body.read_parts(read)) is None:
        return None
    padding = arrow.blanks(1)  # for the short rows
    cells = arrow.whole(pa.chunked_array(padding.chunks + table.column(0).chunks))
    del table
    if body.is_quoted and arrow.any_contains(cells, "\n"):
        cells = pc.replace_substring(cells, "\n", body.delimiter)
    ends = np.flatnonzero(arrow.equals(cells, _END_OF_ROW.decode()))
    if len(ends) != body.lines:  # some quoted cell spans lines
        return None
    starts = np.append(0, ends[:-1]) + 1
    widths = ends - starts
    if widths.max() > limits.COLUMNS:
        return None
    return FlatCells(cells, starts, widths, np.arange(widths.max()))


def _has_long_cell(column: Any) -> bool:
    limit = limits.CELL_CHARACTERS
    texts = (getattr(chunk, "dictionary", chunk) for chunk in column.chunks)
    return any(
        part.buffers()[2].size > limit and pc.max(pc.binary_length(part)).as_py() > limit
        for part in texts
    )
