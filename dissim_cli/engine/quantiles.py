"""The distribution of the pairs' values: exact for small jobs, within a stated bound beyond."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.statistics import between
from dissim_cli.engine.histogram import Histogram, bin_width
from dissim_cli.engine.pairs import Pairs
from dissim_cli.engine.passes import Engine
from dissim_cli.engine.regions import Region, blocks
from dissim_cli.engine.summary import Summary
from dissim_cli.measuring.tile_source import Tile

SHARES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
_SHOWN_BINS = 41


def distribution(summary: Summary, engine: Engine) -> dict[str, Any]:
    """The summary's `min`, `max`, `quantiles`, `quantile_error` and `histogram`."""
    count, histogram = summary.totals.counts["finite"], summary.totals.histogram
    if histogram is None:
        values = np.sort(np.concatenate(summary.totals.kept))
        low, high, error = float(values[0]), float(values[-1]), 0.0
        quantiles = _quantiles(count, lambda rank: float(values[rank]))
        shown = _shown(values, np.arange(count + 1), low, high)
    else:
        low, high = histogram.low, histogram.high
        error = min(histogram.width / 2, high - low)
        quantiles = _quantiles(count, histogram.value_at)
        shown = _shown(histogram.starts(), np.append(0, np.cumsum(histogram.bins()[1])), low, high)
        if error > 0.01 * abs(quantiles["0.5"]):  # a long tail has made the bins too coarse
            quantiles, error = _refine(summary, histogram, engine)
    return {
        "min": low,
        "max": high,
        "quantiles": quantiles,
        "quantile_error": error,
        "histogram": shown,
    }


def _quantiles(count: int, value_at: Callable[[int], float]) -> dict[str, float]:
    places = {str(share): share * (count - 1) for share in SHARES}
    return {
        key: float(between(value_at(math.floor(place)), value_at(math.ceil(place)), place % 1))
        for key, place in places.items()
    }


def _shown(ordered: Floats, before: Ints, low: float, high: float) -> dict[str, Any]:
    """A coarse histogram. Its edges are also edges of the fine one, so its counts are exact."""
    if low == high:
        return {"edges": [low, high], "counts": [int(before[-1])]}
    width = bin_width(low, high, _SHOWN_BINS)
    edges = np.arange(math.floor(low / width), math.ceil(high / width) + 1) * width
    reached = np.append(before[ordered.searchsorted(edges[:-1])], before[-1])
    return {"edges": edges.tolist(), "counts": np.diff(reached).tolist()}


def _refine(summary: Summary, coarse: Histogram, engine: Engine) -> tuple[dict[str, float], float]:
    """Pass over the pairs again, with a whole histogram for each bin that holds a quantile."""
    count, matrix = summary.totals.counts["finite"], summary.matrix
    places = [share * (count - 1) for share in SHARES]
    starts = {coarse.locate(side(place))[0] for place in places for side in (math.floor, math.ceil)}
    zoom = _Zoom(Pairs.of(matrix), sorted(starts), coarse.width)
    grid = blocks(matrix, matrix.mirrored, engine.executor.task_pairs)
    engine.run(matrix, grid, [zoom], "refining quantiles")

    def value_at(rank: int) -> float:
        start, rank_within = coarse.locate(rank)
        return min(max(zoom.whole.histograms[start].value_at(rank_within), coarse.low), coarse.high)

    return _quantiles(count, value_at), max(h.width for h in zoom.whole.histograms.values()) / 2


class _ZoomPart:
    def __init__(
        self,
        pairs: Pairs,
        starts: list[float],
        width: float,
        region: Region | None = None,
    ) -> None:
        self._pairs = pairs
        self.histograms = {
            start: Histogram(start, math.nextafter(start + width, -math.inf)) for start in starts
        }

    def add(self, tile: Tile) -> None:
        for histogram in self.histograms.values():
            histogram.add(tile, self._pairs)

    def finish(self) -> dict[float, Histogram]:
        return self.histograms


class _Zoom:
    def __init__(self, *settings: Any) -> None:
        self.start = partial(_ZoomPart, *settings)
        self.whole = self.start()

    def collect(self, result: dict[float, Histogram]) -> None:
        for start, histogram in result.items():
            self.whole.histograms[start].merge(histogram)
