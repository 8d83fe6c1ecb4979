"""The one pass that PERMANOVA needs: sums of squared dissimilarities within groups, for a
thousand groupings at once."""

from functools import partial
from typing import Annotated

import numpy as np

from dissim_cli.arrays import Array, Floats
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutVector, Vector
from dissim_cli.compiled.kinds import ArrayKind
from dissim_cli.engine.regions import Region
from dissim_cli.measuring.tile_source import Tile

Groupings = Annotated[Array, ArrayKind("uint16", 2)]
"""Rows by groupings. A row's labels lie side by side, so that a pair serves all of them."""
_COLUMNS_IN_CACHE = 256


class GroupSums:
    """A consumer of the upper triangle. The first grouping is the real one."""

    def __init__(self, labels: Groupings, sizes: Array) -> None:
        self.start = partial(_Part, labels, 1 / sizes)
        self.total = 0.0
        """The sum over all pairs."""
        self.within = np.zeros(labels.shape[1])
        """For each grouping, the sum over each group's pairs divided by the group's size."""
        self.to_own_group = np.zeros(len(labels))
        """For each row, the sum over the other rows of its real group."""

    def collect(self, result: tuple[int, float, Floats, Floats]) -> None:
        first, total, within, to_own_group = result
        self.total += total
        self.within += within
        self.to_own_group[first : first + len(to_own_group)] += to_own_group


class _Part:
    def __init__(self, labels: Groupings, shares: Floats, region: Region) -> None:
        self._labels, self._shares = labels, shares
        self._real = labels[:, 0].astype(np.float64)
        self._first = min(region.rows.start, region.columns.start)
        self._total = 0.0
        self._within, self._of_row = np.zeros((2, labels.shape[1]))
        self._to_own_group = np.zeros(len(labels))

    def add(self, tile: Tile) -> None:
        window = tile.rows.start, tile.columns.start, len(tile.rows), len(tile.columns)
        self._total += _add_real(tile.padded, *window, self._real, self._to_own_group)
        _add_groupings(tile.padded, *window, self._labels, self._shares, self._of_row, self._within)

    def finish(self) -> tuple[int, float, Floats, Floats]:
        return self._first, self._total, self._within, self._to_own_group[self._first :]


@Kernel
def _add_real(
    tile: Matrix2D, top: int, left: int, height: int, width: int, groups: Vector,
    to_own_group: OutVector,
) -> float:  # fmt: skip
    total = 0.0
    for i in range(height):
        of_row = of_own = 0.0
        for j in range(max(top + i + 1 - left, 0), width):
            square = tile[i, j] * tile[i, j]
            own = square * (groups[top + i] == groups[left + j])
            of_row += square
            of_own += own
            to_own_group[left + j] += own
        total += of_row
        to_own_group[top + i] += of_own
    return total


@Kernel
def _add_groupings(
    tile: Matrix2D, top: int, left: int, height: int, width: int, labels: Groupings, shares: Vector,
    of_row: OutVector, within: OutVector,
) -> None:  # fmt: skip
    count = labels.shape[1]
    for start in range(0, width, _COLUMNS_IN_CACHE):
        stop = min(start + _COLUMNS_IN_CACHE, width)
        for i in range(height):
            row, first = top + i, max(top + i + 1 - left, start)
            if first >= stop:
                continue
            for p in range(count):
                of_row[p] = 0.0
            # Four columns at a time, so that each running sum is loaded and stored less often.
            whole = first + (stop - first) // 4 * 4
            for j in range(first, whole, 4):
                a, b = tile[i, j] ** 2, tile[i, j + 1] ** 2
                c, d = tile[i, j + 2] ** 2, tile[i, j + 3] ** 2
                column = left + j
                for p in range(count):
                    label, value = labels[row, p], of_row[p]
                    value = value + a if labels[column, p] == label else value
                    value = value + b if labels[column + 1, p] == label else value
                    value = value + c if labels[column + 2, p] == label else value
                    of_row[p] = value + d if labels[column + 3, p] == label else value
            for j in range(whole, stop):
                a = tile[i, j] ** 2
                for p in range(count):
                    of_row[p] += a if labels[left + j, p] == labels[row, p] else 0.0
            for p in range(count):
                within[p] += of_row[p] * shares[labels[row, p]]
