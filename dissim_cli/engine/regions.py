"""Cutting the matrix into regions, one for each task, and those into tiles that fit the cache."""

import math
from collections.abc import Iterator

from dissim_cli.compiled.panels import PATCH_ROWS
from dissim_cli.frozen import frozen
from dissim_cli.measuring.tile_source import (
    COLUMN_STEP,
    ROW_STEP,
    TILE_COLUMNS,
    TILE_ROWS,
    TileSource,
)

_TILE_PAIRS = 2**19  # with fewer, threads queue for the GIL between kernels
_HEIGHT_STEPS = TILE_ROWS, TILE_ROWS // 2, PATCH_ROWS
_LEAST_TASKS = 32
_LEAST_SQUARES = 12  # along a side
_LEAST_TASK_CELLS = 2**24  # pairs times columns; less is not worth a task's overhead
_OVERHEAD_COLUMNS, _USUAL_COLUMNS = 8, 64


@frozen
class Region:
    rows: range
    columns: range
    upper: bool = False
    """Whether only the pairs right of the diagonal are wanted."""
    tile_columns: int = TILE_COLUMNS

    @property
    def pairs(self) -> int:
        return len(self.rows) * len(self.columns)

    def tiles(self) -> Iterator[tuple[range, range]]:
        """Tiles end at the same columns in every region. So a row's sum within a tile,
        and with it the summary, is the same however the matrix is cut."""
        step = self.tile_columns
        width = min(max(len(self.columns), COLUMN_STEP), step)
        height = max(_TILE_PAIRS // width // TILE_ROWS, 1) * TILE_ROWS
        for rows in _cut(self.rows, height):
            first = max(self.columns.start, _left_edge(rows) if self.upper else 0)
            for edge in range(first - first % step, self.columns.stop, step):
                if columns := range(max(edge, first), min(edge + step, self.columns.stop)):
                    yield rows, columns


@frozen
class RegionGrid:
    """Regions of one size, row by row. They are made as needed, since there may be millions."""

    shape: tuple[int, int]
    height: int
    width: int
    upper: bool
    tile_columns: int = TILE_COLUMNS

    def __iter__(self) -> Iterator[Region]:
        for rows in _cut(range(self.shape[0]), self.height):
            first = _left_edge(rows) if self.upper else 0
            for edge in range(first - first % self.width, self.shape[1], self.width):
                columns = range(max(edge, first), min(edge + self.width, self.shape[1]))
                yield Region(rows, columns, self.upper, self.tile_columns)

    @property
    def pairs(self) -> int:
        rows, columns = self.shape
        tops = range(0, rows, self.height)
        firsts = (top - top % COLUMN_STEP if self.upper else 0 for top in tops)
        return sum(
            min(self.height, rows - top) * (columns - first)
            for top, first in zip(tops, firsts, strict=True)
        )


def bands(matrix: TileSource, upper: bool, pairs: int) -> RegionGrid:
    """Whole rows, up to about `pairs` at a time, for consumers that need them in order."""
    return _grid(matrix, upper, pairs, matrix.shape[1])


def blocks(matrix: TileSource, upper: bool, pairs: int) -> RegionGrid:
    """For consumers that take the matrix in any order."""
    return _grid(matrix, upper, pairs, min(matrix.shape[1], 8 * TILE_COLUMNS))


def strips(matrix: TileSource) -> RegionGrid:
    """For a few rows against very many, where tiles of the usual width are too brief to pay."""
    step = 8 * TILE_COLUMNS
    return RegionGrid(matrix.shape, ROW_STEP, 2 * step, upper=False, tile_columns=step)


def squares(matrix: TileSource, pairs: int) -> list[Region]:
    """The squares on and above the diagonal, those on it first."""
    count, columns = matrix.shape[0], matrix.column_count + _OVERHEAD_COLUMNS
    least, most = (
        math.isqrt(cells // columns) for cells in (_LEAST_TASK_CELLS, pairs * _USUAL_COLUMNS)
    )
    side = min(max(count // _LEAST_SQUARES, least), most)
    spans = list(_cut(range(count), max(side - side % TILE_ROWS, TILE_ROWS)))
    return [
        Region(rows, columns)
        for offset in range(len(spans))
        for rows, columns in zip(spans, spans[offset:], strict=False)
    ]


def _grid(matrix: TileSource, upper: bool, pairs: int, width: int) -> RegionGrid:
    columns = matrix.column_count + _OVERHEAD_COLUMNS
    shared_out = max(matrix.shape[0] // _LEAST_TASKS, _LEAST_TASK_CELLS // (width * columns))
    # A wide table gets fewer pairs, but enough rows to make each cell that is loaded pay.
    brief = max(pairs * _USUAL_COLUMNS // (width * columns), TILE_ROWS)
    height = _rounded_height(min(shared_out, brief), most=pairs // width)
    return RegionGrid(matrix.shape, height, width, upper)


def _rounded_height(wanted: int, most: int) -> int:
    """Up to whole tiles if that no more than doubles it, and else to half tiles or to patches."""
    wanted = max(wanted, PATCH_ROWS)
    step = next((step for step in _HEIGHT_STEPS if step <= min(2 * wanted, most)), ROW_STEP)
    return step * max(min(math.ceil(wanted / step), most // step), 1)


def _cut(span: range, step: int) -> Iterator[range]:
    return (span[at : at + step] for at in range(0, len(span), step))


def _left_edge(rows: range) -> int:
    return rows.start - rows.start % COLUMN_STEP
