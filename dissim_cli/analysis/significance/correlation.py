"""Mantel's test: the correlation of two triangles, against that with one matrix's rows permuted."""

from functools import partial
from typing import Annotated

import numpy as np

from dissim_cli.analysis.significance.permutations import SLACK, p_value, shuffles
from dissim_cli.arrays import Array, Floats
from dissim_cli.compiled.kernel import Kernel, OutVector, Vector
from dissim_cli.compiled.kinds import ArrayKind
from dissim_cli.engine.passes import Engine
from dissim_cli.engine.regions import Region, RegionGrid

MOST_ROWS = 2**16
Orders = Annotated[Array, ArrayKind("uint16", 2)]
_TASK_PAIRS = 2**17


def standardised(values: Floats, ranked: bool) -> Floats:
    """With a mean of 0 and a length of 1, so that a sum of products is a correlation.

    The values must vary. They may be overwritten.
    """
    if ranked:
        from scipy.stats import rankdata

        values = rankdata(values)
    values /= max(values.max(), -values.min())  # so that no square overflows
    values -= values.mean()
    values /= np.sqrt(np.square(values).sum())
    return values


def correlate(
    first: Floats, second: Floats, rows: int, permutations: int, seed: int, engine: Engine
) -> tuple[float, float]:
    """r and its one-sided p, for two standardised, condensed matrices."""
    grid = RegionGrid((rows, rows), max(_TASK_PAIRS // rows, 1), rows, upper=False)
    as_large = 0
    for orders in shuffles(np.arange(rows, dtype=np.uint16), permutations, seed):
        places = np.empty_like(orders)
        np.put_along_axis(places, orders, np.arange(rows, dtype=np.uint16), axis=1)
        task = partial(_products, first, second, orders, np.ascontiguousarray(places.T))
        sums = np.zeros(len(orders))
        with engine.progress("permuting", grid.pairs) as advance:
            for region, (part,) in engine.executor.map(task, grid):
                sums += part
                advance(region.pairs)
        as_large += int(np.count_nonzero(sums[1:] >= sums[0] - SLACK))
    return float(np.clip(sums[0], -1, 1)), p_value(as_large, permutations)


def _products(
    first: Floats, second: Floats, orders: Array, places: Array, region: Region
) -> list[Floats]:
    sums, whole_row = np.zeros(len(orders)), np.zeros(len(places))
    _add_products(
        first, second, orders, places, region.rows.start, region.rows.stop, whole_row, sums
    )
    return [sums]


@Kernel
def _add_products(
    first: Vector, second: Vector, orders: Orders, places: Orders, start: int, stop: int,
    whole_row: OutVector, sums: OutVector,
) -> None:  # fmt: skip
    # A row of the first matrix is read out of order, so it stays in the cache for every
    # permutation. The rows of the second that it meets are each read straight through.
    rows = len(whole_row)
    for row in range(start, stop):
        for other in range(rows):
            low, high = min(row, other), max(row, other)
            whole_row[other] = first[low * (2 * rows - low - 3) // 2 + high - 1]
        for p in range(len(sums)):
            i = np.int64(places[row, p])
            at = i * (2 * rows - i - 1) // 2
            values, order = second[at : at + rows - i - 1], orders[p, i + 1 :]
            # Four sums, so that each addition need not wait for the last.
            a = b = c = d = 0.0
            fours = len(values) // 4
            for step in range(fours):
                j = 4 * step
                a += values[j] * whole_row[order[j]]
                b += values[j + 1] * whole_row[order[j + 1]]
                c += values[j + 2] * whole_row[order[j + 2]]
                d += values[j + 3] * whole_row[order[j + 3]]
            for j in range(4 * fours, len(values)):
                a += values[j] * whole_row[order[j]]
            sums[p] += (a + b) + (c + d)
