"""The scales of numbers and ranks, each learnt from the reference alone."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import field
from functools import cached_property
from typing import Literal

import numpy as np

from dissim_cli.arrays import Floats, Ints, Mask
from dissim_cli.attributes.base import Attribute, Cells
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.statistics import (
    NumberCells,
    extremes,
    filled,
    filled_columns,
    means_and_deviations,
    quantiles,
)
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.sparse import SparseNumbers
from dissim_cli.blocks.sparse_array import SparseArray
from dissim_cli.frozen import frozen
from dissim_cli.text import plural

ScaleName = Literal["range", "zscore", "mean_absolute_deviation", "iqr", "max_abs", "rank", "none"]


@frozen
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


@frozen
class NumberScale:
    """Of one column."""

    method: str
    centre: float
    spread: float
    low: float | None
    high: float | None
    """The reference's extremes, before ranking. None if it has no values."""
    ranks: Ranks | None = None


@frozen(eq=False)
class NumberScales:
    """The same for a run of columns. An extreme is NaN where a column has no values."""

    methods: Sequence[str]
    centres: Floats
    spreads: Floats
    lows: Floats
    highs: Floats
    ranks: dict[int, Ranks] = field(default_factory=dict)

    @classmethod
    def of(cls, scales: Sequence[NumberScale]) -> "NumberScales":
        numbers = np.array([(s.centre, s.spread, s.low, s.high) for s in scales], np.float64)
        centres, spreads, lows, highs = numbers.T.copy()
        ranks = {at: scale.ranks for at, scale in enumerate(scales) if scale.ranks}
        return cls([scale.method for scale in scales], centres, spreads, lows, highs, ranks)

    def __iter__(self) -> Iterator[NumberScale]:
        numbers = (part.tolist() for part in (self.centres, self.spreads, self.lows, self.highs))
        for at, (centre, spread, low, high) in enumerate(zip(*numbers, strict=True)):
            low, high = (None, None) if math.isnan(low) else (low, high)
            yield NumberScale(self.methods[at], centre, spread, low, high, self.ranks.get(at))

    def encode(
        self, values: NumberCells, field: Field, weight: float, ordinal: bool = False
    ) -> Numbers:
        if isinstance(values, SparseArray):
            if not self.ranks and self._units is None:
                return self._encode_sparse(values, field, weight)
            values = values.dense()
        observed, far_outside = ~np.isnan(values), self._far_outside(values, field)
        if self.ranks:
            values = values.copy()
            for at, ranks in self.ranks.items():
                values[at] = ranks.middles(values[at])
        centres, spreads = self.centres, self.spreads
        if (units := self._units) is not None:
            with np.errstate(over="ignore"):
                scaled = np.clip(values / units[:, None], -1e300, 1e300)
            values = np.where(units[:, None] == 1, values, scaled)
            centres, spreads = centres / units, spreads / units
        return Numbers(
            names=field.names,
            weight=weight,
            observed=observed,
            far_outside=far_outside,
            values=values,
            origins=centres,
            spreads=spreads,
            ordinal=ordinal,
        )

    @cached_property
    def _units(self) -> Floats | None:
        """A spread near the ends of the float range has no usable reciprocal, so its column is
        first divided by a power of two, which is exact."""
        spreads = self.spreads
        extreme = (spreads != 0) & ((spreads <= 1e-100) | (spreads >= 1e100))
        return np.where(extreme, np.ldexp(0.5, np.frexp(spreads)[1]), 1) if extreme.any() else None

    def _far_outside(self, values: Floats, field: Field) -> Mask | None:
        if field.is_reference:
            return None
        lows, highs = self.lows[:, None], self.highs[:, None]
        if not (outside := (values < lows) | (values > highs)).any():
            return None
        _note_outside(outside.sum(axis=1), field)
        lows, highs = self._far_limits()
        return (values < lows[:, None]) | (values > highs[:, None])

    def _far_limits(self) -> tuple[Floats, Floats]:
        with np.errstate(over="ignore"):
            return self.lows - (self.highs - self.lows), self.highs + (self.highs - self.lows)

    def _encode_sparse(self, cells: SparseArray, field: Field, weight: float) -> SparseNumbers:
        def outside(lows: Floats, highs: Floats) -> Ints:
            return cells.count(lambda values, at: (values < lows[at]) | (values > highs[at]))

        far_limits = None
        if not field.is_reference:
            _note_outside(outside(self.lows, self.highs), field)
            far_limits = self._far_limits() if outside(*self._far_limits()).any() else None
        return SparseNumbers(
            names=field.names,
            weight=weight,
            cells=cells,
            origins=self.centres,
            spreads=self.spreads,
            far_limits=far_limits,
        )


def _note_outside(counts: Ints, field: Field) -> None:
    for count in dict.fromkeys(counts[counts > 0].tolist()):
        field.note(f"{plural(count, 'value')} outside the reference's range", counts == count)


class ScaledAsNumbers(Attribute[Cells, NumberScales]):
    scale_type = NumberScale

    def column_scales(self, scale: NumberScales) -> Iterator[NumberScale]:
        return iter(scale)

    def joined_scales(self, scales: Sequence[NumberScale]) -> NumberScales:
        return NumberScales.of(scales)


def fit_scales(values: NumberCells, field: Field, method: str) -> NumberScales:
    lows, highs = extremes(values)
    with np.errstate(over="ignore"):
        centres, spreads = lows.copy(), highs - lows
    field.forbid(
        np.isinf(spreads)[:, None],
        lambda column, _: column.refuse(
            "its range is too wide for a 64-bit float.", "rescale the column"
        ),
    )
    varies = spreads > 0
    field.note("constant, so it adds no dissimilarity but keeps its weight", spreads == 0)
    methods, ranks = [method] * len(values), {}
    if method == "none":
        centres[:], spreads[:] = 0, 1
    elif method == "max_abs":
        centres[:], spreads[:] = 0, np.maximum(-lows, highs) + 0.0
    elif method == "rank":
        for at in np.flatnonzero(varies).tolist():
            ranks[at] = Ranks.of(values[at])
            centres[at], top = ranks[at].middles(np.array([lows[at], highs[at]]))
            spreads[at] = top - centres[at]
    elif method != "range":
        own_centres, own_spreads = np.zeros((2, len(values)))
        for columns, cells, zeros in filled_columns(values):
            own_centres[columns], own_spreads[columns] = _CENTRES_AND_SPREADS[method](cells, zeros)
        falls_back = varies & (own_spreads == 0)
        field.note(f"its {method} is 0, so it is scaled by its range", falls_back)
        methods = np.where(falls_back, "range", method).tolist()
        np.copyto(centres, own_centres, where=varies)
        np.copyto(spreads, own_spreads, where=varies & ~falls_back)
    if (empty := np.isnan(lows)).any():
        centres[empty], spreads[empty] = 0, 1
    return NumberScales(methods, centres, spreads, lows, highs, ranks)


def _mean_absolute_deviation(values: Floats, zeros: int) -> tuple[Floats, Floats]:
    lows = values.min(axis=1)
    above = values - lows[:, None]  # far from 0, the mean itself would round too coarsely
    means = means_and_deviations(above, zeros)[0]
    return lows + means, means_and_deviations(np.abs(above - means[:, None]), zeros)[0]


def _median_and_iqr(values: Floats, zeros: int) -> tuple[Floats, Floats]:
    ordered = np.sort(values)
    first, median, third = (quantiles(ordered, share, zeros) for share in (0.25, 0.5, 0.75))
    return median, third - first


_CENTRES_AND_SPREADS: dict[str, Callable[[Floats, int], tuple[Floats, Floats]]] = {
    "zscore": means_and_deviations,
    "mean_absolute_deviation": _mean_absolute_deviation,
    "iqr": _median_and_iqr,
}
