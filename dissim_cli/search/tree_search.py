"""Searching through the tree."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.compiled.panels import WIDTH
from dissim_cli.engine.regions import Region
from dissim_cli.frozen import frozen
from dissim_cli.measuring.families import family_of
from dissim_cli.measuring.loops.family import NO_EXTRAS
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.search.descent import descent
from dissim_cli.search.eligibility import OFFERED_GROUP, Eligibility, Marks
from dissim_cli.search.keeping import Kept, best_as_found
from dissim_cli.search.plan import Plan, Result, Task, result_of
from dissim_cli.search.request import Found, join
from dissim_cli.search.tree import SearchTree, bounds_of, ranges_of

_MOST_TASK_ROWS = 8192
_LISTED_PAIR_COST = 15
"""Of a pair that is computed from a list, in pairs that are computed in the tree."""
_MOST_LISTED = 2**16


class TreeSearch(Plan):
    """Where some column has a term of its own, the tree knows only a lower bound on each value.
    It then lists the pairs that could be near enough, and those are computed in full."""

    def __init__(
        self,
        matrix: PairwiseMatrix,
        eligibility: Eligibility,
        tree: SearchTree,
        k: int,
        limit: float,
    ) -> None:
        super().__init__(k, limit, matrix.sign)
        self._matrix, self._eligibility, self._tree = matrix, eligibility, tree
        self.work_per_query = 1.0
        """In pairs computed, as `probe` finds it."""

        def mark() -> tuple[Marks, Floats]:
            marks, _ = eligibility.marks(eligibility.candidates, tree.rows, tree.is_filler)
            return marks, ranges_of(
                tree.nodes, np.ascontiguousarray(marks.facts[:, :OFFERED_GROUP])
            )

        has_groups = eligibility.candidates.groups is not None
        self._marks, self._node_facts = mark() if has_groups else tree.table.derived("marks", mark)

    def probe(self, queries: Ints, most_work: float) -> bool:
        """Whether some queries take less than so much work each."""
        work = np.zeros(1, np.int64)
        self._search(queries, work, most_listed=most_work * len(queries) / _LISTED_PAIR_COST)
        self.work_per_query = max(int(work[0]) / len(queries), 1)
        return self.work_per_query < most_work

    def arranged(self, queries: Ints) -> Ints:
        """Neighbours in the tree visit the same leaves, which then stay in the cache."""
        if not self._matrix.same:
            return np.arange(len(queries))
        places = np.full(self._matrix.shape[0], -1)
        places[queries] = np.arange(len(queries))
        in_tree = self._tree.rows[~self._tree.is_filler]
        order = places[in_tree]
        places[in_tree] = -1
        return np.concatenate([order[order >= 0], places[places >= 0]])

    def tasks(self, queries: Ints, task_pairs: int) -> tuple[Task, Iterable[Region]]:
        step = int(min(task_pairs / 4 / self.work_per_query, _MOST_TASK_ROWS * task_pairs / 2**24))
        step = min(max(step, 1), max(len(queries) // 16, 256))
        rows = range(len(queries))
        return _TreeTask(self, queries), (Region(rows[at : at + step], rows) for at in rows[::step])

    def _search(self, queries: Ints, work: Ints, most_listed: float = math.inf) -> Result:
        descend = _Descent(self, queries, work)
        if descend.is_exact:
            return result_of(descend(self.k, self.limit), queries, self.sign)
        limits, limit_rows = np.full(len(queries), self.limit), np.full(len(queries), math.inf)
        if self.k:  # the k-th best of any rows limits how far the true k-th best can be
            hopeful = descend(2 * self.k, self.limit).sorted()
            guess = self._best(best_as_found(queries, *hopeful, self.sign))
            last = guess.at(np.flatnonzero(guess.ranks() == self.k))
            order = np.argsort(queries)
            slots = order[queries.searchsorted(last.rows, sorter=order)]
            limits[slots], limit_rows[slots] = last.values * self.sign, last.neighbors + 1
        candidates = descend(0, limits, limit_rows)
        work[0] += candidates.link_count[0] * _LISTED_PAIR_COST
        if candidates.link_count[0] > most_listed:
            return join([])
        return self._best(candidates.linked(queries, self.sign))

    def _best(self, listed: Found) -> Found:
        """Compute some pairs in full, and keep those that the search asks for."""
        values = np.empty(len(listed.rows))
        for first in range(0, len(values), _MOST_LISTED):
            part = slice(first, first + _MOST_LISTED)
            values[part] = self._matrix.values_of(listed.rows[part], listed.neighbors[part])
        found = listed._replace(values=values).at(np.flatnonzero(values * self.sign <= self.limit))
        found = found.in_order(self.sign)
        return found.at(np.flatnonzero(found.ranks() <= self.k)) if self.k else found


@frozen(eq=False)
class _TreeTask:
    plan: TreeSearch
    queries: Ints

    def __call__(self, region: Region) -> list[Any]:
        queries = self.queries[region.rows.start : region.rows.stop]
        return [self.plan._search(queries, np.zeros(1, np.int64))]


class _Descent:
    """Some queries, laid out to go down the tree."""

    def __init__(self, plan: TreeSearch, queries: Ints, work: Ints) -> None:
        matrix, tree, eligibility = plan._matrix, plan._tree, plan._eligibility
        family, table = family_of(matrix.config), matrix.left.take(queries)
        bounds = bounds_of(family, tree.table, table)
        mine, rules = eligibility.marks(eligibility.queries, queries)
        self.is_exact = bounds.is_exact
        self._kernel = descent(bounds.kernel.variant, bounds.formula)
        self._operands = (
            bounds.kernel.operands,
            (bounds.left, tree.boxes, bounds.weights),
            tree.nodes,
            plan._node_facts,
            (mine, plan._marks, rules),
        )
        self._count, self._places = len(queries), len(tree.rows)
        self._of_equals = matrix.config.value_of_equals
        self._scratch = np.empty((tree.depth, WIDTH)), np.empty(tree.depth, np.int64), work

    def __call__(self, k: int, limits: Floats | float, limit_rows: Floats | None = None) -> Kept:
        kept, done = Kept.empty(self._count, k, limits), 0
        if limit_rows is not None:
            kept.thresholds[1, : self._count] = limit_rows
        while done < self._count:
            kept = kept.with_room(self._places)
            span = self._of_equals, done, self._count, NO_EXTRAS
            done = self._kernel(*self._operands, kept, *span, *self._scratch)
        return kept
