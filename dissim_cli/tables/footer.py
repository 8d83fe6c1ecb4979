"""Last rows that look like no data: a total, a source, a footnote."""

import re
from statistics import median
from typing import Any

import numpy as np
import pyarrow.compute as pc

from dissim_cli.arrays import Floats, Ints
from dissim_cli.tables.header import SAMPLE_ROWS, looks_numeric
from dissim_cli.tables.number_text import numbers_or_nan
from dissim_cli.tables.text_cells import TextCells
from dissim_cli.text import quote

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|totaal|totale):?", re.IGNORECASE)
_MARGIN = re.compile(r"(all|overall|alle|insgesamt|totals? .*):?", re.IGNORECASE)
_MEAN = re.compile(r"(mean|average):?", re.IGNORECASE)
_REMARK = re.compile(r"```|[#*(]|(source|note)s?\b|\S+ \S+ \S+ ", re.IGNORECASE)
_COLUMNS_ADDED = 50
_ROUNDING = 0.002  # how far a printed total may lie from the sum of its rounded parts


def find_footer(body: TextCells, rows: Ints) -> tuple[int, str]:
    """How many of the last rows look like no data, and a remark on a "Total" that is data."""
    last = rows[-SAMPLE_ROWS:]
    lines, filled = body.lines[last], body.filled[last]
    usual, count = median(filled.tolist()), 0
    for at in range(len(last) - 1, 0, -1):
        cells = [cell.strip() for cell in body.record(last[at], _COLUMNS_ADDED).cells]
        label = next(filter(None, cells), "")
        is_alone = filled[at] == 1 and usual > 1 and not looks_numeric(label)
        is_apart = lines[at] - lines[at - 1] > max(np.diff(lines[:at]).max(initial=0), 1)
        is_footnote = is_alone and (is_apart or _REMARK.match(label))
        if not (is_footnote or _is_summary(body, rows[: len(rows) - count], cells, label)):
            if _TOTAL.fullmatch(label) and _stands_once(body, last, cells.index(label), label):
                return count, f"the row {quote(label)} is no sum of those above, so it is data"
            break
        count += 1
    return count, ""


def names_a_summary(label: str) -> bool:
    return any(words.fullmatch(label) for words in (_TOTAL, _MARGIN, _MEAN))


def sums_up(texts: Any, columns: int, label: str) -> bool | None:
    """Whether each column's last cell sums up the others, or None if there are no numbers.

    `texts` holds one column after another.
    """
    texts = pc.utf8_trim(texts, " \u00a0$€£¥%")
    verdicts = {
        _sums_up(numbers_or_nan(texts, mark).reshape(columns, -1), bool(_MEAN.fullmatch(label)))
        for mark in ".,"
    }
    return None if verdicts == {None} else True in verdicts


def _is_summary(body: TextCells, rows: Ints, cells: list[str], label: str) -> bool:
    """Judges the last of the rows, whose first cells are given."""
    if not names_a_summary(label):
        return False
    if not _stands_once(body, rows[-SAMPLE_ROWS:], cells.index(label), label):
        return False
    verdict = sums_up(body.block(rows, range(len(cells))), len(cells), label)
    if verdict is None:  # there is nothing to add up, but the row may count those above
        words = [cell for cell in cells if cell and not looks_numeric(cell)]
        return len(words) == 1 and bool(_TOTAL.fullmatch(label))
    return verdict


def _stands_once(body: TextCells, rows: Ints, position: int, label: str) -> bool:
    return [cell.strip() for cell in body.block(rows, [position]).to_pylist()].count(label) == 1


def _sums_up(columns: Floats, is_mean: bool) -> bool | None:
    known = np.isfinite(columns)
    telling = known[:, -1] & (known & (columns != 0))[:, :-1].any(axis=1)
    if not telling.any():
        return None
    parts, last = np.where(known, columns, np.nan)[telling, :-1], columns[telling, -1]
    with np.errstate(over="ignore", invalid="ignore"):
        sums = np.nansum(parts, axis=1)
        if is_mean:
            fits = np.isclose(last, np.nanmean(parts, axis=1), rtol=10 * _ROUNDING, atol=0)
        else:
            fits = np.isclose(last, sums, rtol=_ROUNDING, atol=0)
            if parts.shape[1] > 5:  # subtotals among the rows count everything twice
                fits |= np.isclose(last, sums / 2, rtol=_ROUNDING, atol=0) & (
                    last > np.nanmax(parts, axis=1)
                )
    # Beside its sums, a row of totals may hold rates and means, which lie among their parts.
    is_typical = (np.nanmin(parts, axis=1) < last) & (last < np.nanmax(parts, axis=1))
    return bool(fits.mean() > 0.5 or (fits.mean() >= 0.25 and (fits | is_typical).all()))
