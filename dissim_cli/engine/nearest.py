"""Each row's nearest rows, kept as the tiles go by."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutIndexMatrix2D, OutMatrix2D
from dissim_cli.compiled.patches import WIDTH, any_below, strip
from dissim_cli.engine.passes import Engine
from dissim_cli.engine.regions import Region, bands
from dissim_cli.measuring.tile_source import TILE_ROWS, Tile, TileSource

SLACK = 1e-12  # a threshold includes its bound, though 0.1 + 0.2 exceeds 0.3
_NOBODY = 2**62


def inclusive(bound: float) -> float:
    return bound + abs(bound) * SLACK


class Found(NamedTuple):
    """Neighbours by row, each row's from the nearest. Among equals the earlier comes first."""

    rows: Ints
    neighbors: Ints
    values: Floats

    def with_reverse_links(self) -> "Found":
        """For one table: each row is also a neighbour of its own neighbours."""
        rows = np.concatenate([self.rows, self.neighbors])
        neighbors = np.concatenate([self.neighbors, self.rows])
        values = np.tile(self.values, 2)
        once = np.unique(rows * (rows.max(initial=0) + 1) + neighbors, return_index=True)[1]
        order = once[np.lexsort((values[once], rows[once]))]
        return Found(rows[order], neighbors[order], values[order])


_NOTHING = Found(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


@dataclass(frozen=True)
class Search:
    k: int | None
    """None finds every row within the bound."""
    within: float | None = None
    spans: Ints | None = None
    """For each row, the first column to search and the one after the last."""
    coverage: TileSource | None = None
    least_coverage: float = 0.0

    def task_pairs(self, matrix: TileSource, engine: Engine) -> int:
        """Fewer where every pair might be kept, and enough for a full tile where few are."""
        columns = matrix.shape[1]
        if self.k is None or self.k * TILE_ROWS > 2**20:
            return 2**20
        return min(max(engine.executor.task_pairs, TILE_ROWS * columns), 2**20 * columns // self.k)


class _Part:
    def __init__(self, search: Search, same: bool, sign: float, region: Region) -> None:
        self._search, self._same, self._sign, self._region = search, same, sign, region
        self._bound = math.inf if search.within is None else inclusive(sign * search.within)
        k = min(search.k or 0, max(len(region.columns), 1))
        # Each row has a heap of its k best so far, with the worst on top.
        self._values = np.full((len(region.rows), k), math.nextafter(self._bound, math.inf))
        self._columns = np.full((len(region.rows), k), _NOBODY)
        self._found: list[Found] = []

    def add(self, tile: Tile) -> None:
        values = self._candidates(tile)
        height, width = len(tile.rows), len(tile.columns)
        diagonal = tile.rows.start - tile.columns.start if self._same else -height
        if self._search.k:
            first = tile.rows.start - self._region.rows.start
            heaps = self._values[first:], self._columns[first:]
            _keep_best(values, height, width, diagonal, tile.columns.start, *heaps)
            return
        rows, columns = np.divmod(np.flatnonzero(values[:height] <= self._bound), values.shape[1])
        wanted = (columns < width) & (columns != rows + diagonal)
        rows, columns = rows[wanted], columns[wanted]
        self._found.append(
            Found(rows + tile.rows.start, columns + tile.columns.start, values[rows, columns])
        )

    def _candidates(self, tile: Tile) -> Floats:
        """The tile with lower meaning nearer, and NaN for the pairs that are ruled out."""
        search = self._search
        if self._sign > 0 and search.spans is None and search.coverage is None:
            return tile.padded
        padded = tile.padded * self._sign
        values = padded[: len(tile.rows), : len(tile.columns)]
        if search.spans is not None:
            firsts, stops = search.spans[:, tile.rows.start : tile.rows.stop, None]
            if firsts.max() > tile.columns.start or stops.min() < tile.columns.stop:
                columns = np.arange(tile.columns.start, tile.columns.stop)
                values[(columns < firsts) | (columns >= stops)] = np.nan
        if search.coverage is not None:
            covered = search.coverage.tile(tile.rows, tile.columns, "coverage").padded
            enough = covered[: len(tile.rows), : len(tile.columns)] >= -inclusive(
                -search.least_coverage
            )
            values[~enough] = np.nan
        return padded

    def finish(self) -> Found:
        if self._search.k:
            order = np.lexsort((self._columns, self._values))
            columns = np.take_along_axis(self._columns, order, axis=1)
            real = columns != _NOBODY
            rows = np.nonzero(real)[0] + self._region.rows.start
            values = np.take_along_axis(self._values, order, axis=1)[real]
            return Found(rows, columns[real], values * self._sign)
        rows, columns, values = join(self._found)
        order = np.lexsort((values, rows))  # stable, and a row's columns came in order
        return Found(rows[order], columns[order], values[order] * self._sign)


@Kernel
def _keep_best(
    tile: Matrix2D, height: int, width: int, diagonal: int, start: int,
    values: OutMatrix2D, columns: OutIndexMatrix2D,
) -> None:  # fmt: skip
    k = values.shape[1]
    for i in range(height):
        for first in range(0, width, WIDTH):
            # Only a vacancy at an infinite bound takes what is not below the worst so far.
            takes_any = values[i, 0] == math.inf and columns[i, 0] == _NOBODY
            if not (takes_any or any_below(strip(tile, i, first), values[i, 0])):
                continue
            for j in range(first, min(first + WIDTH, width)):
                value, worst = tile[i, j], values[i, 0]
                # Columns come in order, so an equal value does not displace a row.
                better = value < worst or (value == math.inf == worst and columns[i, 0] == _NOBODY)
                if not better or j == i + diagonal:
                    continue
                at = 0
                while 2 * at + 1 < k:
                    child = 2 * at + 1
                    if child + 1 < k and (
                        values[i, child + 1] > values[i, child]
                        or (
                            values[i, child + 1] == values[i, child]
                            and columns[i, child + 1] > columns[i, child]
                        )
                    ):
                        child += 1
                    if values[i, child] < value or (
                        values[i, child] == value and columns[i, child] != _NOBODY
                    ):
                        break
                    values[i, at], columns[i, at] = values[i, child], columns[i, child]
                    at = child
                values[i, at], columns[i, at] = value, start + j


class Nearest:
    """A consumer. It needs whole rows, and passes on each band's neighbours as they are found."""

    def __init__(self, matrix: TileSource, search: Search, take: Callable[[Found], None]) -> None:
        self.start = partial(_Part, search, matrix.same, matrix.sign)
        self.collect = take


def search_rows(
    matrix: TileSource, search: Search, engine: Engine, take: Callable[[Found], None]
) -> None:
    grid = bands(matrix, upper=False, pairs=search.task_pairs(matrix, engine))
    engine.run(matrix, grid, [Nearest(matrix, search, take)], "searching")


def search_all(matrix: TileSource, search: Search, engine: Engine) -> Found:
    batches: list[Found] = []
    search_rows(matrix, search, engine, batches.append)
    return join(batches)


def join(batches: list[Found]) -> Found:
    return Found(*map(np.concatenate, zip(_NOTHING, *batches, strict=True)))
