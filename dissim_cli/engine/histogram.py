"""A fine histogram whose bins are a power of two wide, so that any two merge exactly."""

import math

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutIndices
from dissim_cli.engine.pairs import Pairs
from dissim_cli.measuring.tile_source import Tile

BINS = 2**14  # half a bin is then under 1e-4 of the range


def bin_width(low: float, high: float, bins: int) -> float:
    """The narrowest power of two that covers low..high with so many bins at its multiples."""
    finest = max(math.ulp(max(abs(low), abs(high))), 2.0**-1000)
    width = max(finest, math.ldexp(0.25, math.frexp((high / 2 - low / 2) / bins)[1]) * (high > low))
    while math.floor(high / width) - math.floor(low / width) >= bins:
        width *= 2
    return width


class Histogram:
    """Bin k covers k to k + 1 widths. It is kept at k modulo BINS, so a wider range moves none."""

    def __init__(self, low: float, high: float) -> None:
        self.low, self.high = low, high
        self.width = bin_width(low, high, BINS)
        self._ring = np.zeros(BINS, np.int64)

    def add(self, tile: Tile, pairs: Pairs) -> None:
        """Count the pairs' values that lie in low..high."""
        shape = len(tile.rows), len(tile.columns), tile.rows.start - tile.columns.start
        bounds = self.low, self.high, 1 / self.width
        _count(tile.padded, *shape, pairs.skips_diagonal, pairs.upper, *bounds, self._ring)

    def widen(self, low: float, high: float) -> None:
        low, high = min(low, self.low), max(high, self.high)
        if (width := bin_width(low, high, BINS)) > self.width:
            numbers, counts = self.bins()
            doublings = min(math.frexp(width)[1] - math.frexp(self.width)[1], 63)
            self._ring = np.zeros(BINS, np.int64)
            np.add.at(self._ring, (numbers >> doublings) % BINS, counts)
            self.width = width
        self.low, self.high = low, high

    def merge(self, other: "Histogram") -> None:
        self.widen(other.low, other.high)
        other.widen(self.low, self.high)
        self._ring += other._ring

    def bins(self) -> tuple[Ints, Ints]:
        """Each bin's number k, in order, and its count."""
        numbers = np.arange(
            math.floor(self.low / self.width), math.floor(self.high / self.width) + 1
        )
        return numbers, self._ring[numbers % BINS]

    def starts(self) -> Floats:
        return self.bins()[0].astype(np.float64) * self.width

    def locate(self, rank: int) -> tuple[float, int]:
        """The start of the bin that holds the value of this rank, and its rank within the bin."""
        numbers, counts = self.bins()
        reached = np.cumsum(counts)
        at = int(reached.searchsorted(rank, side="right"))
        return float(numbers[at] * self.width), rank - int(reached[at] - counts[at])

    def value_at(self, rank: int) -> float:
        """To within half a bin."""
        return min(max(self.locate(rank)[0] + self.width / 2, self.low), self.high)


@Kernel
def _count(
    tile: Matrix2D, height: int, width: int, diagonal: int, skips_diagonal: bool, upper: bool,
    low: float, high: float, per_width: float, ring: OutIndices,
) -> None:  # fmt: skip
    for i in range(height):
        own = i + diagonal if skips_diagonal else -1
        for j in range(max(own + 1, 0) if upper else 0, width):
            value = tile[i, np.uint64(j)]  # unsigned, or Numba checks for an index from the end
            if low <= value <= high and j != own:
                ring[math.floor(value * per_width) & (BINS - 1)] += 1
