"""How much of two rows could be compared: the share of the weight that neither is missing."""

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.blocks.labels import Flags
from dissim_cli.blocks.table import EncodedTable, side_by_side
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.pairwise import PairwiseMatrix

_SHARE_IN_BOTH = MeasureConfig("russell_rao", similarity=True)
_CELLS_AT_ONCE = 2**22


def shares_compared(left: EncodedTable, right: EncodedTable, rows: Ints, columns: Ints) -> Floats:
    """For a list of pairs."""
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


def coverage_matrix(left: EncodedTable, right: EncodedTable | None) -> PairwiseMatrix:
    """For all pairs. With "observed" as presence, the share is Russell and Rao's a/n."""
    return PairwiseMatrix(_SHARE_IN_BOTH, _as_presence(left), right and _as_presence(right))


def _as_presence(table: EncodedTable) -> EncodedTable:
    blocks = (
        Flags(
            names=block.names,
            weight=block.weight,
            observed=np.ones_like(block.observed),
            present=block.observed,
            oriented=np.ones(len(block.names), bool),
        )
        for block in table.blocks
    )
    return table.derived("observed as presence", lambda: EncodedTable(blocks))
