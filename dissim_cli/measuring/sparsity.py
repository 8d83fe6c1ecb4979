"""The rule for when the sparse loop pays."""

import numpy as np

from dissim_cli.blocks.labels import Flags
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.tile_source import SPARSE_PAIR_COST

# What the steps cost for a pair, in columns of numbers in a dense loop.
_SHARED_ENTRY_COST, _MERGED_ENTRY_COST, _BINARY_COST = 40, 100, 1 / 40
_LEAST_SAMPLE_ROWS, _MOST_SAMPLE_ROWS = 8, 64
_MOST_DENSE_CELLS = 2**28
"""Past this, a table that is mostly 0 takes the sparse loop for the sake of memory alone."""
_WIDEST_WEIGHTS = 1000
"""The weight of the unlisted columns is found by subtraction, in which light ones would be lost."""


def sparse_loop_pays(config: MeasureConfig, reference: EncodedTable) -> bool:
    """Judged on an even sample of the rows."""
    dense_cost = reference.width * (_BINARY_COST if reference.of_kind(Flags) else 1)
    is_large = reference.width * reference.rows > _MOST_DENSE_CELLS
    if dense_cost <= SPARSE_PAIR_COST and not is_large:
        return False
    from dissim_cli.measuring.loops.sparse_sums import plan_for  # it imports every family

    if not (plan := plan_for(config, reference)):
        return False
    if plan.weights.weights.max() > _WIDEST_WEIGHTS * plan.weights.weights.min():
        return False
    # Listing a row costs as much as tens of pairs, so a short table gets a small sample.
    rows = min(reference.rows, max(reference.rows // 32, _LEAST_SAMPLE_ROWS), _MOST_SAMPLE_ROWS)
    sample = reference.take(np.arange(rows) * reference.rows // rows)
    sizes = plan.listed(sample).sizes
    if sizes.mean() > rows / 4:
        return False
    shared = sizes @ (sizes - 1) / max(rows * (rows - 1), 1)
    merged = 1 if plan.merges_every_pair else 1 - sample.complete_rows().mean() ** 2
    cost = _SHARED_ENTRY_COST * shared + _MERGED_ENTRY_COST * merged * 2 * sizes.sum() / rows
    is_pair_by_pair = getattr(config.measure, "prepare_pair", None) is not None  # in either loop
    return bool(is_large or is_pair_by_pair or SPARSE_PAIR_COST + cost < dense_cost)
