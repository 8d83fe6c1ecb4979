"""How much of two rows could be compared: the share of the weight that neither is missing."""

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.blocks.table import EncodedTable, side_by_side

_CELLS_AT_ONCE = 2**22


def shares_compared(left: EncodedTable, right: EncodedTable, rows: Ints, columns: Ints) -> Floats:
    """For a list of pairs."""
    if left.is_complete and right.is_complete:
        return np.ones(len(rows))
    lacking = np.zeros(len(rows))
    for mine, theirs in side_by_side(left, right):
        if mine.is_complete and theirs.is_complete:
            continue
        step = max(_CELLS_AT_ONCE // len(mine.names), 1)
        for at in range(0, len(rows), step):
            part = slice(at, at + step)
            both = mine.observed[:, rows[part]] & theirs.observed[:, columns[part]]
            lacking[part] += mine.weight * (len(both) - both.sum(axis=0))
    whole = sum(block.weight * len(block.names) for block in left.blocks)
    return (whole - lacking) / whole
