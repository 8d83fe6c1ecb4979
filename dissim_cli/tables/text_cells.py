"""From a header and the text cells under it to a table: blank, short and long rows, row names."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.arrays import Ints
from dissim_cli.errors import InputError, refusal
from dissim_cli.tables import arrow, limits
from dissim_cli.tables.footer import count_footer_rows
from dissim_cli.tables.header import SAMPLE_ROWS, Record
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.source import Source
from dissim_cli.tables.stores import CellStore
from dissim_cli.tables.table import Table
from dissim_cli.text import fold, plural, printable, quote

_CELLS_PER_BATCH = 200_000


@dataclass
class TextCells:
    """Rows of text cells, each with its line, its width and its width up to its last value."""

    column: Callable[[int], Any]
    lines: Ints
    widths: Ints
    filled: Ints

    @classmethod
    def from_records(cls, records: Iterable[Record]) -> "TextCells":
        shape, batches, pending = array("q"), [], [""]  # cell 0 pads the short rows
        for record in records:
            filled = record.filled
            shape.extend((record.line, len(record.cells), filled))
            pending += record.cells[:filled]
            if len(pending) > _CELLS_PER_BATCH:
                batches.append(arrow.from_texts(pending))
                pending = []
        cells = pa.concat_arrays([*batches, arrow.from_texts(pending)])
        shapes = np.array(shape, np.int64).reshape(-1, 3)
        last = np.flatnonzero(shapes[:, 1]).max(initial=-1)  # empty lines at the end are no rows
        lines, widths, lengths = shapes[: last + 1].T
        starts = np.cumsum(lengths) - lengths + 1

        def column(at: int) -> Any:
            return cells.take(arrow.from_numpy(np.where(at < lengths, starts + at, 0)))

        return cls(column, lines, widths, lengths)

    @classmethod
    def from_columns(cls, columns: Sequence[Any], first_line: int) -> "TextCells":
        rows = len(columns[0])
        filled, open_rows = np.zeros(rows, np.int64), np.arange(rows)
        for width in range(len(columns), 0, -1):
            blank = arrow.is_blank(columns[width - 1].take(arrow.from_numpy(open_rows)))
            filled[open_rows[~blank]] = width
            if not len(open_rows := open_rows[blank]):
                break
        padded = [*columns, pa.repeat(arrow.from_texts([""])[0], rows)]
        return cls(
            lambda at: padded[min(at, len(columns))],
            first_line + np.arange(rows),
            np.full(rows, len(columns)),
            filled,
        )


@dataclass(frozen=True)
class _KeptCells(CellStore):
    """The rows and columns of some text cells that belong to the table."""

    body: TextCells
    positions: Sequence[int]
    rows: Ints | None

    def columns(self, positions: Sequence[int]) -> list[Any]:
        columns = [self.body.column(self.positions[at]) for at in positions]
        if self.rows is None:
            return columns
        return [column.take(arrow.from_numpy(self.rows)) for column in columns]


def too_wide(where: str) -> InputError:
    return refusal(f"there are more than {limits.COLUMNS:,} columns, the limit.", where=where)


def to_table(
    name: str,
    header: Record | None,
    body: TextCells,
    options: ReadOptions,
    word: str,
    numbers: TextCells | None = None,
) -> Table:
    """`header` is None where the schema's columns name the fields. `word` is "line" or "row".

    `numbers` has the same rows as `body`, with only the cells that are typed as numbers.
    """
    headers = _headers(name, header, body, options)
    keep = body.filled > 0
    could_be_row = (body.widths > 1) | (len(headers) == 1)  # unlike a wholly empty line
    if options.csv.blank_rows == "keep":
        keep |= could_be_row
    blank = ~keep
    if options.csv.footer_rows and keep.any():
        keep[np.flatnonzero(keep)[-options.csv.footer_rows :][0] :] = False
    rows = np.flatnonzero(keep)
    if not len(rows):
        raise no_rows(name)
    if len(rows) * len(headers) > limits.PADDED_CELLS + 10 * body.widths.sum():
        message = f"its short rows lack more than {limits.PADDED_CELLS:,} cells, the limit."
        raise refusal(message, where=printable(name))

    remarks = []
    one_longer = (body.widths[rows] == len(headers) + 1).all()
    if header and word == "line" and one_longer and body.filled.max() > len(headers):
        headers = ["", *headers]
        remarks.append("every row has one cell more than the header, so the first is its ID")
    # A column with neither a name nor a value is what a trailing separator leaves.
    positions = [
        at for at, text in enumerate(headers) if text or not arrow.is_blank(body.column(at)).all()
    ]
    doubtful_footer = 0
    if options.csv.footer_rows is None and len(headers) > 1:
        last = rows[-SAMPLE_ROWS:]
        first_cells = (
            body.column(0)[int(last[0]) :].take(arrow.from_numpy(last - last[0])).to_pylist()
        )
        doubtful_footer = count_footer_rows(first_cells, body.lines[last], body.filled[last])
    if dropped := int(blank.sum()):
        remarks.append(f"dropped {plural(dropped, 'blank row')}")
    source = Source(
        name,
        lines=body.lines[rows],
        header_line=header.line if header else None,
        line_word=word,
        blank_lines=body.lines[blank & could_be_row].tolist(),
        doubtful_footer=doubtful_footer,
        remarks=remarks,
    )
    kept = None if keep.all() else rows
    table = Table(
        source,
        [headers[at] for at in positions],
        len(rows),
        _KeptCells(body, positions, kept),
        row_names=0 if positions and not headers[positions[0]] else None,
        fractions=_KeptCells(numbers, positions, kept) if numbers else None,
    )
    if (long := np.flatnonzero(body.filled[rows] > len(headers))).size:
        raise _long_row(table, body, int(long[0]), int(rows[long[0]]), len(headers), len(long))
    _refuse_repeated_header(table)
    return table


def no_rows(name: str) -> InputError:
    return refusal("there are no rows of data.", where=printable(name))


def _headers(name: str, header: Record | None, body: TextCells, options: ReadOptions) -> list[str]:
    if header:
        return [cell.strip() for cell in header.cells]
    if not options.names:
        return [f"column_{at + 1}" for at in range(body.filled.max(initial=0))]
    if len(body.widths) and (widest := int(body.widths.max())) < len(options.names):
        raise refusal(
            f"the rows have {plural(widest, 'cell')}, but with `header: false` the schema's "
            f"{len(options.names)} columns name one each.",
            where=printable(name),
        )
    return list(options.names)


def _long_row(
    table: Table, body: TextCells, row: int, at: int, width: int, count: int
) -> InputError:
    filled = int(body.filled[at])
    extra = quote(body.column(filled - 1)[at].as_py())
    others = f" So have {plural(count - 1, 'more row')}." if count > 1 else ""
    return refusal(
        f"the row has {filled} cells, ending in {extra}, but there are {width} columns.{others}",
        "put quotes round a cell that holds the separator, or remove the extra cell",
        where=table.source.where(row),
    )


def _refuse_repeated_header(table: Table) -> None:
    """Files that were joined end to end hold the header again, which could pass for labels."""
    named = [at for at, text in enumerate(table.headers) if text]
    if len(named) < 2:
        return
    rows = np.arange(table.rows)
    for at in named:
        text = table.headers[at]
        cells = arrow.whole(table.cells.columns([at])[0]).take(arrow.from_numpy(rows))
        rows = rows[arrow.is_among(cells, [text, f" {text}", f"\ufeff{text}", fold(text)])]
        if not len(rows):
            return
    fix = "remove it" if table.source.header_line else "remove `header: false` from the schema"
    raise refusal("this row repeats the header.", fix, where=table.source.where(int(rows[0])))
