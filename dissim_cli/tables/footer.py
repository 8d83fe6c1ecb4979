"""Last rows that look like no data: a total, a source, a footnote."""

import re

import numpy as np

from dissim_cli.arrays import Ints
from dissim_cli.tables.header import looks_numeric

_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|summe|gesamt|totaal|totale", re.IGNORECASE)
_REMARK = re.compile(r"```|[#*(]|(source|note)s?\b|\S+ \S+ \S+ ", re.IGNORECASE)


def count_footer_rows(first_cells: list[str], lines: Ints, filled: Ints) -> int:
    """Given the last rows' first cells, their lines, and their widths up to their last values."""
    usual, count = np.median(filled), 0
    for at in range(len(first_cells) - 1, 0, -1):
        text = first_cells[at].strip()
        is_alone = filled[at] == 1 and usual > 1 and not looks_numeric(text)
        is_apart = lines[at] - lines[at - 1] > max(np.diff(lines[:at]).max(initial=0), 1)
        is_total = _TOTAL.fullmatch(text) and first_cells.count(first_cells[at]) == 1
        if not (is_total or (is_alone and (is_apart or _REMARK.match(text)))):
            break
        count += 1
    return count
