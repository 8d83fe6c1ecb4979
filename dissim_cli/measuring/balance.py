"""Gower's `balance`: weights that give every column the same say on average."""

from dataclasses import replace

import numpy as np

from dissim_cli.blocks.base import Block
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.table import EncodedTable, group_numbers
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.pairwise import PairwiseMatrix

LOWEST_MEAN_TERM = 0.05  # or a nearly constant column would take over
MOST_DISTINCT_CELLS = 20_000
_BAND = 256


def balanced_weight(reference: Block) -> float:
    return reference.weight / max(mean_term(reference), LOWEST_MEAN_TERM)


def mean_term(column: Block) -> float:
    """Of one column, over the pairs of rows that it is compared on."""
    rows = np.flatnonzero(column.observed[0])
    if len(rows) < 2:
        return 0.0
    if isinstance(column, Numbers):
        total = _total_of_numbers(column)
    else:
        total = _total_of_any(replace(column, weight=1.0).take(rows))
    absent = 0 if column.absent is None else int(column.absent.sum())
    return total / max((len(rows) * (len(rows) - 1) - absent * (absent - 1)) / 2, 1)


def _total_of_numbers(column: Numbers) -> float:
    """In sorted order, the terms below the cap are a run, which running sums add at once."""
    if not column.spreads[0]:
        return 0.0
    values = np.sort(column.values[column.observed])
    values = (values - values[len(values) // 2]) / column.spreads[0]
    sums, places = np.append(0, np.cumsum(values)), np.arange(len(values))
    capped = values.searchsorted(values - 1)
    return float((capped + values * (places - capped) - (sums[places] - sums[capped])).sum())


def _total_of_any(column: Block) -> float:
    """Compare each distinct cell with every other once, or an even sample of them."""
    (groups,) = group_numbers([[column.identity()]])
    order, correction = np.argsort(groups, kind="stable"), 1.0
    if groups.max() >= MOST_DISTINCT_CELLS:
        count = MOST_DISTINCT_CELLS
        correction = len(order) * (len(order) - 1) / (count * (count - 1))
        order = order[((np.arange(count) + 0.5) * len(order) / count).astype(np.int64)]
    _, firsts, counts = np.unique(groups[order], return_index=True, return_counts=True)
    cells = PairwiseMatrix(MeasureConfig(), EncodedTable([column.take(order[firsts])]))
    total, everyone = 0.0, range(len(counts))
    for top in everyone[::_BAND]:
        band = everyone[top : top + _BAND]
        terms = cells.tile(band, everyone).values
        total += float(np.einsum("ij,j->i", terms, counts * 1.0).dot(counts[top : top + _BAND]))
    return total / 2 * correction
