"""From a header and the text cells under it to a table: which rows and columns are data."""

import numpy as np

from dissim_cli.arrays import Ints
from dissim_cli.errors import refusal
from dissim_cli.tables import limits, row_faults
from dissim_cli.tables.footer import find_footer
from dissim_cli.tables.header import SAMPLE_ROWS, Record
from dissim_cli.tables.known_formats import MOST_HEADER_ROWS, extra_header_rows
from dissim_cli.tables.limits import no_rows
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.source import Source
from dissim_cli.tables.table import Table
from dissim_cli.tables.text_cells import TextCells
from dissim_cli.text import plural, printable

_CELLS_PER_BATCH = 2**20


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
    top, remarks = _first_row_of_data(body, options, word) if header else (0, [])
    keep = body.filled > 0
    could_be_row = (body.widths > 1) | (len(headers) == 1)  # unlike a wholly empty line
    if options.csv.blank_rows == "keep":
        keep |= could_be_row
    blank = ~keep
    keep[:top] = blank[:top] = False
    rows = np.flatnonzero(keep)
    if footer := options.csv.footer_rows:
        keep[rows[-footer:]] = False
        rows = rows[:-footer]
    if not len(rows):
        raise no_rows(name)
    if len(rows) * len(headers) > limits.PADDED_CELLS + 10 * int(body.widths.sum()):
        message = f"its short rows lack more than {limits.PADDED_CELLS:,} cells, the limit."
        raise refusal(message, where=printable(name))

    if header and word == "line" and body.filled.max(where=keep, initial=0) > len(headers):
        if (body.widths[rows] == len(headers) + 1).all():
            headers = ["", *headers]
            remarks.append("every row has one cell more than the header, so the first is its ID")
    doubtful_footer = 0
    if options.csv.footer_rows is None and len(headers) > 1:
        doubtful_footer, remark = find_footer(body, rows)
        remarks += filter(None, [remark])
    if dropped := int(blank.sum()):
        remarks.append(f"dropped {plural(dropped, 'blank row')}")
    source = Source(
        name,
        lines=body.lines if len(rows) == len(keep) else body.lines[rows],
        header_line=header.line if header else None,
        line_word=word,
        blank_lines=body.lines[blank & could_be_row].tolist(),
        doubtful_footer=doubtful_footer,
        remarks=remarks,
    )
    row_faults.refuse_long_rows(source, body, rows, len(headers))
    row_faults.refuse_repeated_header(source, body, rows, headers)
    positions = _columns_in_use(headers, body, rows)
    if len(positions) < len(headers):
        headers = [headers[at] for at in positions.tolist()]
    return Table(
        source,
        headers,
        len(rows),
        body.store.select(rows, positions),
        row_names=0 if headers and not headers[0] else None,
        fractions=numbers.store.select(rows, positions) if numbers else None,
    )


def _headers(name: str, header: Record | None, body: TextCells, options: ReadOptions) -> list[str]:
    if header:
        return list(map(str.strip, header.cells))
    if not options.names:
        return [f"column_{at + 1}" for at in range(body.filled.max(initial=0))]
    if len(body.widths) and (widest := int(body.widths.max())) < len(options.names):
        raise refusal(
            f"the rows have {plural(widest, 'cell')}, but with `header: false` the schema's "
            f"{len(options.names)} columns name one each.",
            where=printable(name),
        )
    return list(options.names)


def _first_row_of_data(body: TextCells, options: ReadOptions, word: str) -> tuple[int, list[str]]:
    """Skips the rows of units, questions or types below the header, with a remark if unasked."""
    count, remarks = options.csv.skip_after_header, []
    # An empty line is no row, though an empty row of a sheet is one.
    is_row = (body.widths > 1) | (body.filled > 0) | (word == "row")
    counted = np.flatnonzero(is_row if count else is_row[:SAMPLE_ROWS])
    if count is None:
        starts = [body.record(row, most=1).cells for row in counted[:MOST_HEADER_ROWS]]
        count, known = extra_header_rows(["".join(cells) for cells in starts])
        if known:
            remarks.append(f"skipped {plural(count, 'row')} that {known.name} has below its header")
    skipped = counted[:count]
    return int(skipped[-1]) + 1 if len(skipped) else 0, remarks


def _columns_in_use(headers: list[str], body: TextCells, rows: Ints) -> Ints:
    """A column with neither a name nor a value is what a trailing separator leaves."""
    in_use = np.fromiter(map(bool, headers), bool, len(headers))
    if in_use.all():
        return np.arange(len(headers))
    unnamed = np.flatnonzero(~in_use[: body.filled[rows].max()]).tolist()
    step = max(_CELLS_PER_BATCH // len(rows), 1)
    for start in range(0, len(unnamed), step):
        batch = unnamed[start : start + step]
        in_use[batch] = ~body.blanks(rows, batch).all(axis=1)
    return np.flatnonzero(in_use)
