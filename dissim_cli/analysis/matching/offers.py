"""A pass over the pairs that finds those that could improve a matching."""

from functools import partial

import numpy as np

from dissim_cli.analysis.matching.graph import CEILING, ROUNDING, Edges, Scale, Solution
from dissim_cli.analysis.matching.limits import Calipers
from dissim_cli.arrays import Floats, Ints
from dissim_cli.compiled.kernel import (
    Indices,
    Kernel,
    Matrix2D,
    OutIndexMatrix2D,
    OutMatrix2D,
    OutVector,
    Vector,
)
from dissim_cli.engine.passes import Engine, Gathering
from dissim_cli.engine.regions import Region, bands
from dissim_cli.frozen import frozen
from dissim_cli.measuring.tile_source import Tile, TileSource

# Rows that are alike would all pick the same few best offers, and gain little from a round. So
# each row deals the columns at random into lots of falling size, and keeps the best of each lot.
_LOTS = 24
_DRAWS = 4096
_LOT_OF_DRAW = np.minimum(-3 * np.log((np.arange(_DRAWS) + 0.5) / _DRAWS), _LOTS - 1).astype(
    np.int64
)


@frozen(eq=False)
class Market:
    """What an offer must be: allowed by the limits, and cheaper than what its row pays now."""

    bound: float
    calipers: Calipers
    scale: Scale
    solution: Solution
    seed: int


def find_offers(
    matrix: TileSource, rows: Ints, columns: Ints, market: Market, engine: Engine
) -> tuple[Edges, Floats]:
    """Some offers for each of these rows that has any among these columns.

    Also returns each row's least allowed value among the columns.
    """
    if not (len(rows) and len(columns)):
        return Edges(rows[:0], columns[:0], np.empty(0)), np.full(len(rows), np.inf)
    theirs = market.solution.prices[columns], market.calipers.right[columns]
    offers = Gathering(partial(_Part, market, rows, columns, *theirs))
    part = matrix.among(rows, columns)
    engine.run(part, bands(part, False, engine.executor.task_pairs), [offers], "matching")
    edges, floors = zip(*offers.results, strict=True)
    return Edges.joined(*edges), np.concatenate(floors)


class _Part:
    def __init__(
        self, market: Market, rows: Ints, columns: Ints, prices: Floats, numbers: Floats,
        region: Region,
    ) -> None:  # fmt: skip
        self._market, self._columns, self._prices, self._numbers = market, columns, prices, numbers
        self._top, self._rows = region.rows.start, rows[region.rows.start : region.rows.stop]
        self._best = np.repeat(market.solution.paid[self._rows, None], _LOTS, axis=1)
        self._values = np.empty_like(self._best)
        self._picks = np.full(self._best.shape, -1)
        self._floors = np.full(len(self._rows), np.inf)

    def add(self, tile: Tile) -> None:
        market, calipers = self._market, self._market.calipers
        down = slice(tile.rows.start - self._top, tile.rows.stop - self._top)
        across, rows = slice(tile.columns.start, tile.columns.stop), self._rows[down]
        _keep_offers(
            tile.padded, rows, self._columns[across], market.seed, _LOT_OF_DRAW,
            market.scale.least, market.scale.step, market.bound,
            market.solution.paid[rows], self._prices[across],
            calipers.left[rows], self._numbers[across], calipers.widths,
            self._best[down], self._values[down], self._picks[down], self._floors[down],
        )  # fmt: skip

    def finish(self) -> tuple[Edges, Floats]:
        found = self._picks >= 0
        edges = Edges(self._rows[np.nonzero(found)[0]], self._picks[found], self._values[found])
        return edges, self._floors


@Kernel
def _keep_offers(
    tile: Matrix2D, rows: Indices, columns: Indices, seed: int, lot_of_draw: Indices,
    least: float, step: float, bound: float, paid: Vector, prices: Vector,
    mine: Matrix2D, theirs: Matrix2D, widths: Vector,
    best: OutMatrix2D, values: OutMatrix2D, picks: OutIndexMatrix2D, floors: OutVector,
) -> None:  # fmt: skip
    for i in range(len(rows)):
        floor = floors[i]
        for j in range(len(columns)):
            value = tile[i, j]
            cost = min(np.rint((value - least) / step), CEILING) + prices[j]
            is_cheaper = cost + ROUNDING < paid[i]
            if not (value <= bound and (is_cheaper or value < floor)):
                continue
            allowed = True
            for at in range(len(widths)):
                allowed &= abs(mine[i, at] - theirs[j, at]) <= widths[at]
            if allowed:
                floor = min(floor, value)
            if not (allowed and is_cheaper):
                continue
            # A hash of the pair, so that threads and tiles change nothing.
            draw = (rows[i] * 0x9E3779B1 + columns[j] * 0x85EBCA6B + seed * 0xC2B2AE35) & 0x7FFFFFFF
            draw = ((draw ^ draw >> 15) * 0x2C1B3C6D >> 19) % _DRAWS
            lot = lot_of_draw[draw]
            if cost < best[i, lot]:
                best[i, lot], values[i, lot], picks[i, lot] = cost, value, columns[j]
        floors[i] = floor
