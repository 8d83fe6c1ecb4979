"""Gathering tiles into the rows of a layout, for a file or for an array in memory."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from dissim_cli.arrays import Array, Floats
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutVector
from dissim_cli.engine.passes import Consumer, Engine, Gathering
from dissim_cli.engine.regions import Region, bands, blocks, strips
from dissim_cli.measuring.tile_source import ROW_STEP, Tile, TileSource

_REDUCED_PAIRS = 2**19
_MIRROR_FROM_COLUMNS = 48  # below this, computing a pair again is faster than transposing it


def condensed_start(row: int, rows: int) -> int:
    return row * (2 * rows - row - 1) // 2


@Kernel
def _condense(
    tile: Matrix2D,
    top: int,
    start: int,
    height: int,
    width: int,
    rows: int,
    offset: int,
    out: OutVector,
) -> None:
    for i in range(height):
        row = top + i
        first = max(row + 1 - start, 0)
        at = row * (2 * rows - row - 1) // 2 - offset + start - row - 1
        for j in range(first, width):
            out[np.uint64(at + j)] = tile[i, np.uint64(j)]


@dataclass
class Filler:
    """Copies tiles into `out`: a block whose corner is `origin`, or condensed rows from there."""

    out: Floats
    size: int
    origin: tuple[int, int] = (0, 0)
    mirrors: bool = False

    def add(self, tile: Tile) -> None:
        (top, left), rows, columns = self.origin, tile.rows, tile.columns
        if self.out.ndim == 1:
            window = rows.start, columns.start, len(rows), len(columns)
            _condense(tile.padded, *window, self.size, condensed_start(top, self.size), self.out)
            return
        down, across = (
            slice(rows.start - top, rows.stop - top),
            slice(columns.start - left, columns.stop - left),
        )
        self.out[down, across] = tile.values
        if self.mirrors:
            self.out[across, down] = tile.values.T

    def finish(self) -> None:
        pass


class Band:
    """A region's values, which `then` takes while still on the worker.

    Those of an upper region of whole rows are condensed.
    """

    def __init__(self, size: int, then: Callable[[Region, Floats], Any], region: Region) -> None:
        rows = region.rows
        shape: tuple[int, ...] = (len(rows), len(region.columns))
        if region.upper:
            shape = (condensed_start(rows.stop, size) - condensed_start(rows.start, size),)
        self._filler = Filler(np.empty(shape), size, (rows.start, region.columns.start))
        self.add = self._filler.add
        self.finish = partial(then, region, self._filler.out)


def reduce_bands(
    matrix: TileSource,
    engine: Engine,
    reduce: Callable[[Region, Floats], Array],
    label: str = "comparing",
) -> Array:
    """What `reduce` makes of each band of whole rows, joined in order."""
    gathering = Gathering(partial(Band, 0, reduce))
    engine.run(matrix, bands(matrix, False, _REDUCED_PAIRS), [gathering], label)
    return np.concatenate(gathering.results)


class _InPlace:
    def __init__(self, filler: Filler) -> None:
        self.start = lambda region: filler

    def collect(self, result: None) -> None:
        pass


def matrix_bytes(matrix: TileSource, condensed: bool) -> int:
    return 8 * (matrix.pair_count if condensed else math.prod(matrix.shape))


def in_memory(
    matrix: TileSource,
    engine: Engine,
    condensed: bool = False,
    before: Sequence[Consumer] = (),
) -> Array:
    """The whole matrix, which the engine's threads write straight into."""
    out = np.empty(matrix.pair_count if condensed else matrix.shape)
    mirrors = not condensed and matrix.mirrored and matrix.column_count >= _MIRROR_FROM_COLUMNS
    cut = bands if condensed else blocks
    regions = cut(matrix, condensed or mirrors, engine.executor.task_pairs)
    if matrix.shape[0] <= ROW_STEP and not matrix.same:
        regions = strips(matrix)
    filling = _InPlace(Filler(out, matrix.shape[0], mirrors=mirrors))
    engine.run(matrix.upper_half() if condensed else matrix, regions, [*before, filling])
    return out
