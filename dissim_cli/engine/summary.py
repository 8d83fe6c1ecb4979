"""Statistics of all the pairs, gathered as the tiles go by."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats, Mask
from dissim_cli.engine.histogram import Histogram
from dissim_cli.engine.pairs import Pairs
from dissim_cli.engine.regions import Region
from dissim_cli.engine.scan import Scan, scan
from dissim_cli.measuring.tile_source import Tile, TileSource

MOST_EXACT_PAIRS = 2_000_000
"""Up to here the values themselves are kept, and quantiles are exact."""


def exact_sum(values: list[float]) -> list[float]:
    """A few floats that add up to exactly what the values do, so that order changes nothing."""
    parts: list[float] = []
    try:
        while rest := math.fsum(values + [-part for part in parts]):
            if not math.isfinite(rest):
                return [math.nan]
            parts.append(rest)
    except (OverflowError, ValueError):
        return [math.nan]
    return parts


@dataclass
class Totals:
    """Of the finite values. Regions' totals merge to the same result in any order."""

    counts: Counter[str] = field(default_factory=Counter)
    sums: list[float] = field(default_factory=list)
    squares: list[float] = field(default_factory=list)
    histogram: Histogram | None = None
    kept: list[Floats] = field(default_factory=list)

    def merge(self, other: "Totals") -> None:
        self.counts.update(other.counts)
        self.sums = exact_sum(self.sums + other.sums)
        self.squares = exact_sum(self.squares + other.squares)
        self.kept += other.kept
        if self.histogram and other.histogram:
            self.histogram.merge(other.histogram)
        self.histogram = self.histogram or other.histogram


class _Part:
    def __init__(
        self,
        pairs: Pairs,
        shift: float,
        sign: float,
        keeps: bool,
        thin: tuple[Mask, Mask],
        region: Region,
    ) -> None:
        self._pairs, self._shift, self._sign, self._keeps = pairs, shift, sign, keeps
        self._region = region
        spans = zip(thin, (region.rows, region.columns), strict=True)
        self._thin = (
            thin if any(marks[span.start : span.stop].any() for marks, span in spans) else None
        )
        self._totals = Totals()
        self._row_nearest = np.full(len(region.rows), math.inf)
        self._column_nearest = np.full(len(region.columns) * pairs.upper, math.inf)

    def add(self, tile: Tile) -> None:
        if self._pairs.upper and tile.columns.stop <= tile.rows.start:
            return
        found, totals = scan(tile, self._pairs, self._shift, self._sign), self._totals
        totals.counts.update(
            {key: int(getattr(found, key).sum()) for key in ("finite", "zero", "infinite")}
        )
        totals.sums += found.sums.tolist()
        totals.squares += found.squares.tolist()
        solid = self._without_thin(tile) or found
        nearest = solid.low if self._sign > 0 else -solid.high
        _lower(self._row_nearest, tile.rows.start - self._region.rows.start, nearest)
        if self._pairs.upper:
            offset = tile.columns.start - self._region.columns.start
            _lower(self._column_nearest, offset, solid.column_nearest)

        low, high = float(found.low.min()), float(found.high.max())
        if self._keeps:
            values = tile.values
            totals.kept.append(
                values[self._pairs.mask(tile.rows, tile.columns) & np.isfinite(values)]
            )
        elif low <= high:
            totals.histogram = totals.histogram or Histogram(low, high)
            totals.histogram.widen(low, high)
            totals.histogram.add(tile, self._pairs)

    def _without_thin(self, tile: Tile) -> Scan | None:
        """A second look at a tile that has thin rows or columns, with those blanked out."""
        if self._thin is None:
            return None
        spans = zip(self._thin, (tile.rows, tile.columns), strict=True)
        rows, columns = (np.flatnonzero(marks[span.start : span.stop]) for marks, span in spans)
        if not len(rows) and not len(columns):
            return None
        padded = tile.padded.copy()
        padded[rows] = padded[:, columns] = np.nan
        return scan(replace(tile, padded=padded), self._pairs, self._shift, self._sign)

    def finish(self) -> tuple[Totals, list[tuple[int, Floats]]]:
        totals, region = self._totals, self._region
        totals.sums, totals.squares = exact_sum(totals.sums), exact_sum(totals.squares)
        nearest = (
            (region.rows.start, self._row_nearest),
            (region.columns.start, self._column_nearest),
        )
        return totals, list(nearest)


def _lower(nearest: Floats, start: int, values: Floats) -> None:
    span = nearest[start : start + len(values)]
    np.minimum(span, values, out=span)


class Summary:
    """A consumer. It needs at least the distinct pairs, each once."""

    def __init__(self, matrix: TileSource, thin: tuple[Mask, Mask]) -> None:
        """`thin` marks the rows and the columns that take no part in `nearest`."""
        self.matrix = matrix
        self.sign = matrix.sign
        self.shift = _typical_value(matrix)
        self.totals = Totals()
        self.nearest = np.full(matrix.shape[0], math.inf)
        """Sign times each row's nearest finite value."""
        keeps = matrix.pair_count <= MOST_EXACT_PAIRS
        self.start = partial(_Part, Pairs.of(matrix), self.shift, self.sign, keeps, thin)

    def collect(self, result: Any) -> None:
        totals, nearest = result
        self.totals.merge(totals)
        for start, values in nearest:
            _lower(self.nearest, start, values)

    def mean_and_deviation(self) -> tuple[float, float]:
        count = self.totals.counts["finite"]
        offset, square = math.fsum(self.totals.sums) / count, math.fsum(self.totals.squares) / count
        return self.shift + offset, math.sqrt(max(square - offset * offset, 0))


def _typical_value(matrix: TileSource) -> float:
    rows, columns = (range(min(count, 32)) for count in matrix.shape)
    values = matrix.tile(rows, columns).values
    values = np.sort(values[Pairs.of(matrix).mask(rows, columns) & np.isfinite(values)])
    return float(values[len(values) // 2]) if len(values) else 0.0
