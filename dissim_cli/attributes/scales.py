"""The scales of numbers and ranks, each learnt from the reference alone."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.base import Field
from dissim_cli.attributes.features import Numbers
from dissim_cli.attributes.statistics import filled, mean_and_deviation, quantile
from dissim_cli.text import plural

ScaleName = Literal["range", "zscore", "mean_absolute_deviation", "iqr", "max_abs", "rank", "none"]


@dataclass(frozen=True)
class Ranks:
    """The reference's distinct values, and how many rows stand at or below each."""

    values: list[float]
    ends: list[int]

    @classmethod
    def of(cls, values: Floats, count_ties: bool = True) -> "Ranks":
        distinct, counts = np.unique(filled(values), return_counts=True)
        return cls(distinct.tolist(), np.cumsum(counts if count_ties else counts > 0).tolist())

    def ties(self, values: Floats) -> tuple[Floats, Floats]:
        """Each value's first and last rank. A new value ranks half a step above those below it."""
        known, ends = np.array(self.values), np.array([0, *self.ends])
        below = ends[known.searchsorted(values, "left")]
        through = ends[known.searchsorted(values, "right")]
        half = np.where(np.isnan(values), np.nan, (below == through) * 0.5)
        return below + 1 - half, through + half

    def middles(self, values: Floats) -> Floats:
        first, last = self.ties(values)
        return (first + last) / 2


@dataclass(frozen=True)
class NumberScale:
    method: str
    centre: float
    spread: float
    low: float | None
    high: float | None
    """The reference's extremes, before ranking. None if it has no values."""
    ranks: Ranks | None = None

    def encode(self, values: Floats, field: Field, ordinal: bool = False) -> Numbers:
        seen, far_outside = ~np.isnan(values), None
        if self.low is not None and self.high is not None:
            if outside := int(np.count_nonzero((values < self.low) | (values > self.high))):
                field.note(f"{plural(outside, 'value')} outside the reference's range")
                span = self.high - self.low
                far_outside = (values < self.low - span) | (values > self.high + span)
        values = self.ranks.middles(values) if self.ranks else values
        # A spread near the ends of the float range has no usable reciprocal. Halving is exact.
        unit = 1.0
        if self.spread and not 1e-100 < self.spread < 1e100:
            unit = math.ldexp(0.5, math.frexp(self.spread)[1])
            with np.errstate(over="ignore"):
                values = np.clip(values / unit, -1e300, 1e300)
        return Numbers(
            name=field.name,
            weight=field.attribute.weight,
            seen=seen,
            far_outside=far_outside,
            values=values,
            centre=self.centre / unit,
            spread=self.spread / unit,
            ordinal=ordinal,
        )


def extremes(values: Floats) -> tuple[float, float] | tuple[None, None]:
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    return (None, None) if math.isnan(low) else (low, high)


def fit_scale(values: Floats, field: Field, method: str) -> NumberScale:
    low, high = extremes(values)
    if low is None or high is None:
        return NumberScale(method, 0.0, 1.0, None, None)
    if math.isinf(high - low):
        raise field.refuse("its range is too wide for a 64-bit float.", "rescale the column")
    if low == high:
        field.note("constant, so it adds no dissimilarity but keeps its weight")
        if method != "none" and not (method == "max_abs" and low):
            return NumberScale(method, low, 0.0, low, high)
    ranks = Ranks.of(values) if method == "rank" else None
    centre, spread = low, high - low
    if ranks:
        centre, top = ranks.middles(np.array([low, high])).tolist()
        spread = top - centre
    elif method == "zscore":
        centre, spread = mean_and_deviation(filled(values))
    elif method == "mean_absolute_deviation":
        gaps = filled(values) - low  # far from 0, the mean itself would round too coarsely
        mean = mean_and_deviation(gaps)[0]
        centre, spread = low + mean, mean_and_deviation(np.abs(gaps - mean))[0]
    elif method == "iqr":
        ordered = np.sort(filled(values))
        centre = quantile(ordered, 0.5)
        if quartile_range := quantile(ordered, 0.75) - quantile(ordered, 0.25):
            spread = quartile_range
        else:
            field.note("its iqr is 0, so it is scaled by its range")
            method = "range"
    elif method == "max_abs":
        centre, spread = 0.0, max(-low, high)
    elif method == "none":
        centre, spread = 0.0, 1.0
    return NumberScale(method, centre, spread, low, high, ranks)
