"""Searching by computing every pair, a tile at a time. It serves any matrix."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.compiled.arithmetic import maximum
from dissim_cli.compiled.kernel import Kernel, Matrix2D
from dissim_cli.compiled.panels import WIDTH
from dissim_cli.compiled.patches import any_lane, lane_of, lanewise, lowest_lane, strip, strip_of
from dissim_cli.engine.passes import Engine
from dissim_cli.engine.regions import Region, bands, squares
from dissim_cli.frozen import frozen
from dissim_cli.measuring.tile_source import COLUMN_STEP, TILE_ROWS, TileSource
from dissim_cli.search.eligibility import ROW, Eligibility, Marks, Rules, across, down, eligible
from dissim_cli.search.keeping import Kept, beats, best_as_found, merge, offer, offer_strip
from dissim_cli.search.plan import Plan, Task, result_of
from dissim_cli.search.request import Found, join

_GROUP_BAND = 2 * TILE_ROWS
_NOBODY = Kept.empty(0, 0, 0.0)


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
        task = _RowTask(matrix, queries, (mine, self._marks, rules), self.k, self.limit)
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
    rows = np.arange(matrix.shape[0])
    marks, rules = eligibility.marks(eligibility.candidates, rows)
    best, links = Kept.empty(len(rows), k, limit), list[Found]()
    task = _SquareTask(matrix, marks, rules, k, best.thresholds[0])
    regions = squares(matrix, engine.executor.task_pairs)
    with (
        engine.progress("searching", sum(region.pairs for region in regions)) as advance,
        closing(engine.executor.map(task, regions)) as finished,
    ):
        for region, results in finished:
            for span, result in zip((region.rows, region.columns), results, strict=False):
                if isinstance(result, Found):
                    links.append(result)
                else:
                    merge(best, span.start, *result)
            advance(region.pairs)
    if not k:
        return join(links).in_order(rules.sign)
    best.sort()
    return best_as_found(rows, best.values, best.rows, rules.sign)


@frozen(eq=False)
class _SquareTask:
    matrix: TileSource
    marks: Marks
    rules: Rules
    k: int
    limits: Floats
    """Each row's worst kept value. Threads see it fall as results come in, which saves work and
    changes no result."""

    def __call__(self, region: Region) -> list[Any]:
        spans = [region.rows] if region.rows == region.columns else [region.rows, region.columns]
        kept = [Kept.empty(len(s), self.k, self.limits[s.start : s.stop]) for s in spans]
        kept = _scan(self.matrix, region, (self.marks, self.marks, self.rules), kept)
        return [
            (part.values, part.rows) if self.k else part.linked(np.array(span), self.rules.sign)
            for part, span in zip(kept, spans, strict=True)
        ]


def _scan(
    matrix: TileSource, region: Region, marks: tuple[Marks, Marks, Rules], kept: list[Kept]
) -> list[Kept]:
    """`kept` is for the region's rows and then, if they too seek neighbours, for its columns."""
    for rows, columns in region.tiles():
        tile = matrix.tile(rows, columns)
        kept = [part.with_room(len(rows) * len(columns)) for part in kept]
        of_rows, of_columns = [*kept, _NOBODY][:2]
        window = rows.start, columns.start, len(rows), len(columns)
        corner = region.rows.start, region.columns.start
        _offer_tile(tile.padded, *window, *corner, marks, of_rows, of_columns)
    return kept


_signed = lanewise(lambda values, sign: values * sign)
_may_beat = any_lane(lambda values, mine, theirs: values <= maximum(theirs, mine))


@Kernel
def _offer_tile(
    tile: Matrix2D, top: int, start: int, height: int, width: int, first_row: int,
    first_column: int, marks: Any, of_rows: Any, of_columns: Any,
) -> None:  # fmt: skip
    mine, theirs, rules = marks
    worst, their_worst = of_rows.thresholds, of_columns.thresholds
    for i in range(height):
        row, slot = top + i, top + i - first_row
        number = lane_of(down(mine.facts, row, ROW), 0)
        for j in range(0, width, WIDTH):
            column, values = start + j, _signed(strip(tile, i, j), rules.sign)
            first = column - first_column
            limit = strip(their_worst, 0, first) if len(of_columns.values) else strip_of(-math.inf)
            if not _may_beat(values, worst[0, slot], limit):
                continue
            numbers = across(theirs.facts, column, ROW)
            if beats(values, numbers, worst[0, slot], worst[1, slot]):
                offered = eligible(values, mine, row, theirs, column, rules, False)
                offer_strip(of_rows, slot, offered, numbers)
            if len(of_columns.values):
                limit_row = strip(their_worst, 1, first)
                if beats(values, number, limit, limit_row):
                    offered = eligible(values, mine, row, theirs, column, rules, True)
                    lanes = beats(offered, number, limit, limit_row)
                    while lanes:
                        lane = lowest_lane(lanes)
                        lanes &= lanes - 1
                        offer(of_columns, first + lane, lane_of(offered, lane), number)
