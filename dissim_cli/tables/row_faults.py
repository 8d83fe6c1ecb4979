"""Rows whose cells cannot be trusted to stand under the right headers."""

from itertools import islice

import numpy as np

from dissim_cli.arrays import Ints
from dissim_cli.errors import refusal
from dissim_cli.tables import arrow
from dissim_cli.tables.source import Source
from dissim_cli.tables.text_cells import TextCells
from dissim_cli.text import fold, plural, quote

_QUOTE_IT = "put quotes round a cell that holds the separator, or remove the extra cell"
_COLUMNS_SIFTED = 20


def refuse_long_rows(source: Source, body: TextCells, rows: Ints, width: int) -> None:
    """`rows` are the places in `body` of the table's rows."""
    if body.widths.max() <= width:
        return
    filled, widths = body.filled[rows], body.widths[rows]
    if (long := np.flatnonzero(filled > width)).size:
        cells = body.record(rows[long[0]]).cells
        others = f" So have {plural(len(long) - 1, 'more row')}." if len(long) > 1 else ""
        raise refusal(
            f"the row has {len(cells)} cells, ending in {quote(cells[-1])}, but there are "
            f"{width} columns.{others}",
            _QUOTE_IT,
            where=source.where(int(long[0])),
        )
    if source.line_word != "line" or widths.max() <= width:
        return
    # A blank cell too many is harmless, unless a stray separator has pushed it there. That is
    # likely if the row, moved back, would end where some row of the usual width does.
    usual = max(int(np.bincount(widths).argmax()), width)
    excess = widths - usual
    ends = filled[(excess == 0) & (filled > 0)]
    if (shifted := np.flatnonzero((excess > 0) & np.isin(filled - excess, ends))).size:
        raise refusal(
            f"the row has {widths[shifted[0]]} cells where others have {usual}, so its values "
            "may stand in the wrong columns.",
            _QUOTE_IT,
            where=source.where(int(shifted[0])),
        )


def refuse_repeated_header(source: Source, body: TextCells, rows: Ints, headers: list[str]) -> None:
    """Files that were joined end to end hold the header again, which could pass for labels."""
    named = list(islice((at for at, text in enumerate(headers) if text), _COLUMNS_SIFTED))
    if len(named) < 2:
        return
    alike = rows
    for at in named:
        (cells,) = body.store.select(alike, np.array([at])).columns([0])
        alike = alike[arrow.is_among(cells, _spellings(headers[at]))]
        if not len(alike):
            return
    for row in alike:
        cells = body.block(np.array([row]), range(len(headers))).to_pylist()
        pairs = zip(cells, headers, strict=True)
        if all(cell in _spellings(header) for cell, header in pairs if header):
            fix = "remove it" if source.header_line else "remove `header: false` from the schema"
            where = source.where(int(np.searchsorted(rows, row)))
            raise refusal("this row repeats the header.", fix, where=where)


def refuse_cut_row(source: Source, widths: Ints) -> None:
    """For a file with no line end after its last row."""
    if len(widths) > 1 and widths[-1] < widths[:-1].min() == widths[:-1].max():
        raise refusal(
            f"the file ends after {plural(int(widths[-1]), 'cell')} of this row, where every "
            f"other has {widths[0]}, so it seems to be cut short.",
            "copy or export the file again",
            "end the row with a line break   (if its last cells are missing)",
            where=source.where(len(widths) - 1),
        )


def refuse_holes_among_spaces(source: Source, filled: Ints, width: int, data: bytes) -> None:
    """Where runs of spaces part the cells, nothing shows which cell a short row lacks."""
    short = np.flatnonzero(filled < width)
    lines = data.splitlines() if len(short) else []
    assert source.lines is not None
    for row in short.tolist():
        if b"  " in b" " + lines[source.lines[row] - 1].rstrip():
            raise refusal(
                f"the row has {plural(int(filled[row]), 'cell')} for {width} columns, and spaces "
                "do not show which is missing.",
                "write NA for a missing cell, or part the cells by commas or tabs",
                where=source.where(row),
            )


def _spellings(header: str) -> list[str]:
    return [header, f" {header}", f"\ufeff{header}", fold(header)]
