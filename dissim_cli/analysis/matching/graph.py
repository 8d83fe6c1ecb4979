"""The best matching among some candidate pairs, and the prices that prove it so.

Give each reference row a price, and let a row *pay* its match's cost plus that price. A matching
is the best there is if unused reference rows are free, and no row could pay less for any other.
These are the dual values of the assignment problem.
"""

from typing import NamedTuple

import numpy as np

from dissim_cli.arrays import Floats, Ints, Mask
from dissim_cli.compiled.kernel import Indices, Kernel, OutIndices, OutVector, Vector
from dissim_cli.frozen import frozen

CEILING = 2.0**49
"""Costs are whole numbers that add up to less than this, so that floats hold every sum exactly."""
UNMATCHED = 4 * CEILING
"""The cost of going without: more than could be saved by leaving out a match."""
ROUNDING = 64
"""A gain of fewer steps may be only the rounding of costs, added up along a chain of swaps."""
_ROWS_PER_CALL = 512


class Edges(NamedTuple):
    """Candidate pairs."""

    rows: Ints
    columns: Ints
    values: Floats

    def take(self, which: Mask | Ints) -> "Edges":
        return Edges(self.rows[which], self.columns[which], self.values[which])

    def joined(self, *others: "Edges") -> "Edges":
        """Each pair once, by row and then by column."""
        edges = Edges(*map(np.concatenate, zip(self, *others, strict=True)))
        keys = edges.rows * (edges.columns.max(initial=0) + 1) + edges.columns
        return edges.take(np.unique(keys, return_index=True)[1])


@frozen
class Scale:
    """Turns values into whole costs, with a step of about 4e-15 of the greatest total."""

    least: float
    step: float

    @classmethod
    def of(cls, edges: Edges, least: float, k: int) -> "Scale":
        starts = np.flatnonzero(np.diff(edges.rows, prepend=-1))
        worst = np.maximum.reduceat(edges.values - least, starts) if len(starts) else np.zeros(0)
        total = 2 * k * float((worst / CEILING).sum())
        # With no cost above 0, the finest step makes any that is found later count.
        return cls(least, max(total, np.finfo(float).tiny))

    def costs(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.minimum(np.rint((values - self.least) / self.step), CEILING)


@frozen(eq=False)
class Solution:
    chosen: Mask
    """Which of the edges are matches."""
    paid: Floats
    """By each row, for each of its matches."""
    prices: Floats


def solve(edges: Edges, costs: Floats, shape: tuple[int, int], k: int) -> Solution:
    """The edges are in the order that `joined` gives."""
    chosen = np.zeros(len(costs), bool)
    needed = _contested(edges, costs, k)
    for places in _independent_parts(edges.take(needed), shape):
        part = needed[places]
        chosen[part[_best_matching(edges.take(part), costs[part], k)]] = True
    paid, prices = np.zeros(shape[0]), np.zeros(shape[1])
    np.maximum.at(paid, edges.rows[chosen], costs[chosen])
    paid[np.bincount(edges.rows[chosen], minlength=shape[0]) < k] = UNMATCHED
    holders, held_at = np.full(shape[1], -1), np.zeros(shape[1])
    holders[edges.columns[chosen]], held_at[edges.columns[chosen]] = (
        edges.rows[chosen],
        costs[chosen],
    )
    starts = edges.rows.searchsorted(np.arange(shape[0] + 1))
    queue = np.argsort(-paid, kind="stable")
    _raise_prices(
        starts, edges.columns, costs, holders, held_at, queue, np.ones_like(queue), paid, prices
    )
    return Solution(chosen, paid, prices)


def _contested(edges: Edges, costs: Floats, k: int) -> Ints:
    """The edges that may be needed. A row never looks past k columns that no other row wants."""
    kept: Ints = np.lexsort((costs, edges.rows))
    while True:
        rows, columns = edges.rows[kept], edges.columns[kept]
        is_own = np.bincount(columns)[columns] == 1
        own_before = np.cumsum(is_own) - is_own
        needed = own_before - own_before[rows.searchsorted(rows)] < k
        kept = np.compress(needed, kept)
        if needed.sum() >= 0.98 * len(needed):
            return kept


def _independent_parts(edges: Edges, shape: tuple[int, int]) -> list[Ints]:
    """Sets of edges that share no row or column. SciPy's time grows with rows times columns,
    however few the edges, so many small problems are much faster than one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = edges.rows, shape[0] + edges.columns
    graph = coo_array((np.ones(len(edges.rows), bool), ends), (sum(shape),) * 2)
    components = connected_components(graph, directed=False)[1][: shape[0]]
    sizes = np.bincount(components)
    parts = ((np.cumsum(sizes) - 1) // _ROWS_PER_CALL)[components[edges.rows]]
    order = np.argsort(parts, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(parts[order])) + 1) if len(order) else []


def _best_matching(edges: Edges, costs: Floats, k: int) -> Ints:
    """The positions of the edges that it uses."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    rows, columns = (np.unique(side, return_inverse=True)[1] for side in edges[:2])
    # A row that takes k matches stands k times.
    left, right = (rows[:, None] * k + np.arange(k)).ravel(), columns.repeat(k)
    if left.max() > right.max():  # the solver is slow to give up on a row
        left, right = right, left
    height, width = int(left.max()) + 1, int(right.max()) + 1
    # The solver must match every row, so each gets a column of its own that stands for no match.
    spare = np.arange(height)
    weights = np.concatenate([costs.repeat(k) + 1, np.full(height, UNMATCHED)])  # 0 is no edge
    ends = np.concatenate([left, spare]), np.concatenate([right, width + spare])
    graph = csr_array((weights, tuple(side.astype(np.int32) for side in ends)))
    partners = min_weight_full_bipartite_matching(graph)[1]
    return np.flatnonzero(partners[left] == right) // k


@Kernel
def _raise_prices(
    starts: Indices, columns: Indices, costs: Vector, holders: Indices, held_at: Vector,
    queue: OutIndices, is_queued: OutIndices, paid: OutVector, prices: OutVector,
) -> None:  # fmt: skip
    """Bellman-Ford, to the least prices at which no row would rather have another's match.

    It ends because the matching is the best among these edges.
    """
    front, waiting = 0, len(queue)
    while waiting:
        row = queue[front]
        front, waiting, is_queued[row] = (front + 1) % len(queue), waiting - 1, 0
        for edge in range(starts[row], starts[row + 1]):
            column, bid = columns[edge], paid[row] - costs[edge]
            if bid <= prices[column]:
                continue
            prices[column], holder = bid, holders[column]
            if holder >= 0 and bid + held_at[column] > paid[holder]:
                paid[holder] = bid + held_at[column]
                if not is_queued[holder]:
                    queue[(front + waiting) % len(queue)] = holder
                    waiting, is_queued[holder] = waiting + 1, 1
