"""Blocks of values that have an order."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints, reduce_columns
from dissim_cli.blocks.base import Block, row_keys
from dissim_cli.blocks.sparse_array import SparseArray
from dissim_cli.blocks.terms import (
    Differences,
    ExtraTerm,
    Mismatches,
    Term,
    TermRules,
    capped,
    reciprocal,
    straight_line_bound,
)
from dissim_cli.compiled.arithmetic import Value, maximum, minimum
from dissim_cli.frozen import frozen


@frozen(kw_only=True, eq=False)
class Numbers(Block):
    """Values stay raw, since scaling before subtracting would make equal differences unequal."""

    kind = "number"

    values: Floats
    origins: Floats
    """Each column's centre on its scale."""
    spreads: Floats
    """0 for a column that is constant in the reference, which then scores 0 or 1."""
    ordinal: bool = False

    @classmethod
    def unscaled(cls, like: Block, values: Floats, names: list[str] | None = None) -> Self:
        """Values that stand for another block's cells."""
        return cls(
            names=names or like.names,
            weight=like.weight,
            observed=~np.isnan(values),
            values=values,
            origins=np.zeros(len(values)),
            spreads=np.ones(len(values)),
        )

    def terms(self, rules: TermRules) -> Iterator[Term]:
        if self.ordinal and rules.ordinals_as_labels:
            yield Mismatches(self.weight * rules.label_mismatch, self._as_labels())
        elif (varies := self.spreads != 0).all():
            yield Differences(self.weight, self.values, self.spreads)
        else:
            yield Differences(self.weight, self.values[varies], self.spreads[varies])
            yield Mismatches(self.weight, self._as_labels()[~varies])

    def identity(self) -> Array:
        return row_keys(self.values)

    def centres(self, groups: Ints, ordinals: str) -> Self:
        """Means. For an ordinal, `ordinals` is "mean", "nearest" (the level) or "mode"."""
        if self.ordinal and ordinals == "mode":
            return super().centres(groups, ordinals)
        count, rows, origin = int(groups.max()) + 1, self.observed[0], self.origins[0]
        sizes = np.bincount(groups[rows], minlength=count)
        sums = np.bincount(groups[rows], self.values[0, rows] - origin, count)
        means = origin + sums / np.where(sizes, sizes, np.nan)
        if self.ordinal and ordinals == "nearest":
            means = np.rint(means)
        return replace(self, values=means[None], observed=sizes[None] > 0, far_outside=None)

    @cached_property
    def is_scaled(self) -> bool:
        return bool(self.origins.any() or (self.spreads != 1).any())

    def standardised(self) -> Floats:
        if not self.is_scaled:
            return self.values
        divisors = np.where(self.spreads == 0, 1, self.spreads)
        return self._with_constants((self.values - self.origins[:, None]) / divisors[:, None])

    def listed(self, form: Callable[["Numbers"], Floats] | None = None) -> SparseArray:
        """The values other than 0, raw or in a form such as `standardised`."""
        return SparseArray.of(form(self) if form else self.values)

    def lowest(self) -> Floats:
        """Of each column's standardised values, or NaN if it has none."""
        return reduce_columns(np.fmin, self.standardised())

    def totals(self) -> Floats:
        """Of each column's standardised values."""
        return np.asarray(np.nansum(np.ascontiguousarray(self.standardised()), axis=1))

    def raw(self) -> Floats:
        """The values, for a loop that divides their differences by the spreads itself."""
        return self._with_constants(self.values)

    def _as_labels(self) -> Ints:
        """For ordinals' ranks, and for constant columns. There the reference's value is 0, and any
        other gets a code from its bits, so that it does not depend on the table that holds it."""
        bits = (self.values + 0.0).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        codes = np.where(
            self.values == self.origins[:, None], 0, (bits >> np.uint64(33)).astype(np.int32) | 1
        )
        if self.ordinal:
            varies = self.spreads != 0
            codes[varies] = _rank_codes(self.values[varies])
        return np.where(self.observed, codes, -1)

    def _with_constants(self, values: Floats) -> Floats:
        """In a constant column, 0 stands for the reference's value and 1 for any other."""
        if self.spreads.all():
            return values
        differs = np.where(self.observed, self.values != self.origins[:, None], np.nan)
        return np.where(self.spreads[:, None] == 0, differs, values)


def _rank_codes(ranks: Floats) -> Ints:
    """A value that the reference lacks ranks half a step between two others."""
    return np.nan_to_num(2 * ranks, nan=-1).astype(np.int32)


@frozen(kw_only=True, eq=False)
class TiedRanks(Block):
    """The first and last rank of each value's tie. Podani's term is the space between two ties."""

    first: Floats
    last: Floats
    spread: float

    def terms(self, rules: TermRules) -> Iterator[Term]:
        for ranks in zip(self.first, self.last, strict=True):
            yield ExtraTerm(self.weight, _between_ties, ranks, reciprocal(self.spread))

    def lower_bounds(self, rules: TermRules) -> Iterator[Term]:
        """Two different ties are at least half a rank apart."""
        yield Mismatches(self.weight * min(0.5 / self.spread, 1), _rank_codes(self.first))

    def identity(self) -> Array:
        return row_keys(self.first)


def _between_ties(given: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    return capped(maximum(x[0] - y[1], y[0] - x[1]) * factor)


@frozen(kw_only=True, eq=False)
class Angles(Block):
    values: Floats
    """From 0 up to the period."""
    period: float

    def terms(self, rules: TermRules) -> Iterator[Term]:
        for values in self.values:
            numbers = values, np.full_like(values, self.period)
            yield ExtraTerm(self.weight, _shorter_way_round, numbers, reciprocal(self.period / 2))

    def lower_bounds(self, rules: TermRules) -> Iterator[Term]:
        """An arc is no shorter than its chord."""
        radians = self.values * (2 * math.pi / self.period)
        for cosines, sines in zip(np.cos(radians), np.sin(radians), strict=True):
            yield straight_line_bound(self.weight, np.array([cosines, sines]), math.pi)

    def identity(self) -> Array:
        return row_keys(self.values)


def _shorter_way_round(given: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    difference, period = abs(x[0] - y[0]), x[1]
    return capped(minimum(difference, period - difference) * factor)
