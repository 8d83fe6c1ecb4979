"""Searching by computing every pair, a tile at a time. It serves any matrix."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Any

import numpy as np

from dissim_cli.arrays import Ints
from dissim_cli.engine.passes import Engine, Threads
from dissim_cli.engine.regions import Region, bands, squares
from dissim_cli.frozen import frozen
from dissim_cli.measuring.tile_source import COLUMN_STEP, TILE_ROWS, TileSource
from dissim_cli.search.eligibility import Eligibility, Marks, Rules
from dissim_cli.search.keeping import (
    Kept,
    best_as_found,
    merge,
)
from dissim_cli.search.offering import offer_tile
from dissim_cli.search.plan import Plan, Task, result_of
from dissim_cli.search.request import Found, join

_GROUP_BAND = 2 * TILE_ROWS


class RowScan(Plan):
    """Each query meets every candidate or, with both sorted by group, those of its own group."""

    def __init__(self, matrix: TileSource, eligibility: Eligibility, k: int, limit: float) -> None:
        super().__init__(k, limit, matrix.sign)
        self._matrix, self._eligibility = matrix, eligibility
        side = eligibility.candidates
        self._by_group = side.groups is not None and not eligibility.apart
        self._columns = np.arange(side.count)
        if side.groups is not None and self._by_group:
            self._columns = side.included()[np.argsort(side.groups[side.included()], kind="stable")]
        self._marks, _ = eligibility.marks(side, self._columns)

    def arranged(self, queries: Ints) -> Ints:
        groups = self._eligibility.queries.groups
        if groups is None or not self._by_group:
            return np.arange(len(queries))
        return np.argsort(groups[queries], kind="stable")

    def tasks(self, queries: Ints, task_pairs: int) -> tuple[Task, Iterable[Region]]:
        eligibility, matrix = self._eligibility, self._matrix
        if self._by_group or len(queries) < matrix.shape[0]:
            matrix = matrix.among(queries, self._columns)
        mine, rules = eligibility.marks(eligibility.queries, queries)
        task = _RowTask(
            matrix.for_search(), queries, (mine, self._marks, rules), self.k, self.limit
        )
        if self._by_group:
            return task, self._group_bands(queries)
        pairs = max(task_pairs, TILE_ROWS * matrix.shape[1])
        return task, bands(matrix, False, min(pairs, 2**20 * matrix.shape[1] // max(self.k, 1)))

    def _group_bands(self, queries: Ints) -> Iterator[Region]:
        mine, theirs = self._eligibility.queries.groups, self._eligibility.candidates.groups
        assert mine is not None and theirs is not None
        mine, theirs, rows = mine[queries], theirs[self._columns], range(len(queries))
        for top in rows[::_GROUP_BAND]:
            band = rows[top : top + _GROUP_BAND]
            first = int(theirs.searchsorted(mine[top], "left"))
            stop = int(theirs.searchsorted(mine[band[-1]], "right"))
            yield Region(band, range(first - first % COLUMN_STEP, stop))


@frozen(eq=False)
class _RowTask:
    matrix: TileSource
    queries: Ints
    marks: tuple[Marks, Marks, Rules]
    k: int
    limit: float

    def __call__(self, region: Region) -> list[Any]:
        queries = self.queries[region.rows.start : region.rows.stop]
        kept = Kept.empty(len(queries), self.k, self.limit)
        (kept,) = _scan(self.matrix, region, self.marks, [kept])
        return [result_of(kept, queries, self.matrix.sign)]


def scan_triangle(
    matrix: TileSource, eligibility: Eligibility, k: int, limit: float, engine: Engine
) -> Found:
    """For a matrix that equals its transpose: each value is offered to both of its rows."""
    rows, links = np.arange(matrix.shape[0]), list[Found]()
    marks, rules = eligibility.marks(eligibility.candidates, rows)
    regions = squares(matrix, engine.executor.task_pairs)
    best = {
        square.rows: (Kept.empty(len(square.rows), k, limit), threading.Lock())
        for square in regions
        if square.rows == square.columns
    }
    shared = best if k and isinstance(engine.executor, Threads) else None
    task = _SquareTask(matrix.for_search(), (marks, marks, rules), k, limit, shared)
    with (
        engine.progress("searching", sum(region.pairs for region in regions)) as advance,
        closing(engine.executor.map(task, regions)) as finished,
    ):
        for region, results in finished:
            for span, result in zip((region.rows, region.columns), results, strict=False):
                if isinstance(result, Found):
                    links.append(result)
                else:
                    merge(best[span][0], *result)
            advance(region.pairs)
    if not k:
        return join(links).in_order(rules.sign)
    values, neighbors = zip(*(kept.sorted() for kept, _ in best.values()), strict=True)
    return best_as_found(rows, np.concatenate(values), np.concatenate(neighbors), rules.sign)


@frozen(eq=False)
class _SquareTask:
    matrix: TileSource
    marks: tuple[Marks, Marks, Rules]
    k: int
    limit: float
    shared: Mapping[range, tuple[Kept, threading.Lock]] | None
    """Heaps that threads can all offer to, which spares merging them. The order in which values
    are offered changes no result."""

    def __call__(self, region: Region) -> list[Any]:
        spans = [region.rows] if region.rows == region.columns else [region.rows, region.columns]
        if self.shared:
            kept, locks = zip(*(self.shared[span] for span in spans), strict=True)
            _scan(self.matrix, region, self.marks, kept, locks)
            return []
        fresh = [Kept.empty(len(span), self.k, self.limit) for span in spans]
        return [
            (part.values, part.rows) if self.k else part.linked(np.array(span), self.matrix.sign)
            for part, span in zip(_scan(self.matrix, region, self.marks, fresh), spans, strict=True)
        ]


def _scan(
    matrix: TileSource,
    region: Region,
    marks: tuple[Marks, Marks, Rules],
    kept: Sequence[Kept],
    locks: Sequence[threading.Lock] = (),
) -> Sequence[Kept]:
    """`kept` is for the region's rows and then, if they too seek neighbours, for its columns."""
    for rows, columns in region.tiles():
        tile = matrix.tile(rows, columns)
        kept = [part.with_room(len(rows) * len(columns)) for part in kept]
        with ExitStack() as held:
            for lock in locks:  # always the earlier rows' first, so no two threads wait in a circle
                held.enter_context(lock)
            offer_tile(tile, matrix.holds_squares, region, marks, *kept)
    return kept
