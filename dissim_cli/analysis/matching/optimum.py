"""The best matching of all, found without a matrix.

It starts from each row's few nearest rows. Each round matches within the candidates, and then
adds the pairs that its prices show to be better buys. When there are none, it is the best.
"""

import sys
from itertools import count

import numpy as np

from dissim_cli.analysis.matching.graph import Edges, Scale, Solution, solve
from dissim_cli.analysis.matching.limits import Calipers
from dissim_cli.analysis.matching.offers import Market, find_offers
from dissim_cli.arrays import Floats, Ints, Mask
from dissim_cli.engine.passes import Engine
from dissim_cli.measuring.tile_source import TileSource

SPARE_CANDIDATES = 3
"""How many more nearest rows to start from than the matches that a row takes."""
_KEPT_CANDIDATES = 16


def best_matches(
    matrix: TileSource,
    nearest: Edges,
    k: int,
    usable: Ints,
    bound: float,
    calipers: Calipers,
    engine: Engine,
) -> Edges:
    """As many matches as the limits allow, up to k for each row, and of those the least total.

    `nearest` has each row's `k + SPARE_CANDIDATES` nearest of the `usable` columns, or all that
    it has. That search may have left out pairs that the limits rule out.
    """
    rows, bound = matrix.shape[0], min(bound, sys.float_info.max)  # infinity is no match
    least = float(nearest.values.min(initial=0, where=np.isfinite(nearest.values)))
    radii = np.full(rows, -np.inf)
    np.fmax.at(radii, nearest.rows, nearest.values)
    radii[np.bincount(nearest.rows, minlength=rows) < k + SPARE_CANDIDATES] = np.inf
    edges = calipers.allow(nearest.take(nearest.values <= bound)).joined()
    # A column that was never matched has no price. `floors` bounds each row's values to those
    # from below, so that most rounds need look only at the few columns that were.
    floors, ever_matched = radii.copy(), np.zeros(matrix.shape[1], bool)
    record = (1, 0.0)
    for round_number in count():
        scale = Scale.of(edges, least, k)
        costs = scale.costs(edges.values)
        solution = solve(edges, costs, matrix.shape, k)
        matches = edges.take(solution.chosen)
        ever_matched[matches.columns] = True
        market = Market(bound, calipers, scale, solution, round_number)
        near, far = (_could_gain(market, lowest) for lowest in (radii, floors))
        used, _ = find_offers(matrix, near, np.flatnonzero(ever_matched), market, engine)
        fresh, lowest = find_offers(matrix, far, usable[~ever_matched[usable]], market, engine)
        floors[far] = np.maximum(floors[far], lowest)
        if not (len(used.rows) or len(fresh.rows)):
            break
        # Dropping candidates only after a gain means that no set of them can come round again.
        if (score := (-len(matches.rows), float(matches.values.sum()))) < record:
            is_near = edges.values <= radii[edges.rows]
            record, edges = score, edges.take(is_near | _promising(edges, costs, solution, k))
        edges = edges.joined(used, fresh)
    return matches.take(np.lexsort((matches.columns, matches.values, matches.rows)))


def _could_gain(market: Market, lowest: Floats) -> Ints:
    """The rows that pay more than the cost of `lowest`, if that is within the bound."""
    return np.flatnonzero(
        (market.scale.costs(lowest) < market.solution.paid) & (lowest <= market.bound)
    )


def _promising(edges: Edges, costs: Floats, solution: Solution, k: int) -> Mask:
    """The matches, and each row's cheapest other candidates at today's prices."""
    order = np.lexsort((costs + solution.prices[edges.columns], edges.rows))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - edges.rows.searchsorted(edges.rows)
    return solution.chosen | (ranks < k + _KEPT_CANDIDATES)
