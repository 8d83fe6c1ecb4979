"""Searching only among rows of the same group. Both tables are sorted by group, so each row's
candidates are one run of columns, and pairs across groups are hardly computed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from dissim_cli.arrays import Ints
from dissim_cli.engine.nearest import Found, Nearest, Search, join
from dissim_cli.engine.passes import Engine
from dissim_cli.engine.regions import Region
from dissim_cli.measuring.tile_source import COLUMN_STEP, TILE_ROWS, TileSource

_HEIGHT = 2 * TILE_ROWS


@dataclass(frozen=True)
class _Runs:
    spans: Ints

    def __iter__(self) -> Iterator[Region]:
        rows = range(self.spans.shape[1])
        for top in rows[::_HEIGHT]:
            band = rows[top : top + _HEIGHT]
            first, stop = int(self.spans[0, top]), int(self.spans[1, band[-1]])
            yield Region(band, range(first - first % COLUMN_STEP, stop))

    @property
    def pairs(self) -> int:
        return sum(region.pairs for region in self)


@dataclass(frozen=True)
class Grouped:
    groups: list[Ints]
    """Of the one table's rows, or of both tables'. -1 is no group."""

    def search(self, matrix: TileSource, search: Search, engine: Engine) -> Found:
        orders = [
            np.argsort(groups, kind="stable")[np.count_nonzero(groups < 0) :]
            for groups in self.groups
        ]
        rows, columns = orders[0], orders[-1]
        if not len(rows) or not len(columns):
            return join([])
        mine, theirs = self.groups[0][rows], self.groups[-1][columns]
        spans = np.array([theirs.searchsorted(mine, "left"), theirs.searchsorted(mine, "right")])
        coverage = search.coverage.among(*orders) if search.coverage else None
        search, ordered = replace(search, spans=spans, coverage=coverage), matrix.among(*orders)
        batches: list[Found] = []
        engine.run(ordered, _Runs(spans), [Nearest(ordered, search, batches.append)], "searching")
        found = join(batches)
        back = np.argsort(rows[found.rows], kind="stable")
        return Found(rows[found.rows[back]], columns[found.neighbors[back]], found.values[back])
