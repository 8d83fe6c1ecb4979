"""The kernels for measures on rows of numbers.

Their running sums are `total`, `base`, each row's total with itself, and the weight compared.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.compiled.arithmetic import Value, add_to, known, maximum, minimum, sqrt, where
from dissim_cli.compiled.callees import inlined
from dissim_cli.compiled.kernel import Kernel, OutMatrix2D, Panels, Vector
from dissim_cli.compiled.panels import WIDTH
from dissim_cli.compiled.patches import (
    PatchShape,
    any_lane,
    any_nan,
    fold_registers,
    lanewise,
    store,
    strip_of,
)
from dissim_cli.compiled.prefetch import prefetch
from dissim_cli.frozen import frozen
from dissim_cli.measuring.loops.family import Variant

SAFE_TOTAL = 1e-280
"""A sum of powers below this has lost terms to underflow. Above its reciprocal it may overflow."""
_COLUMNS_AHEAD = 16


class VectorPanels(NamedTuple):
    values: Floats
    own: Floats
    """Each row's total with itself, for a measure that uses norms."""


class VectorWeights(NamedTuple):
    multipliers: Floats
    """Of the terms: the weights, over the scale where that is applied after subtracting."""
    units: Floats
    """For a norm, the same as multipliers of the differences."""
    weights: Floats
    whole: float

    @classmethod
    def of(
        cls, weights: Floats, multipliers: Floats | None = None, units: Floats | None = None
    ) -> "VectorWeights":
        multipliers = weights if multipliers is None else multipliers
        whole = float(np.cumsum(weights)[-1])  # added in the kernel's order
        return cls(multipliers, multipliers if units is None else units, weights, whole)


@frozen
class VectorVariant(Variant):
    weighted: bool
    masks_missing: bool = False
    counts_weight: bool = False
    terms_only: bool = False
    panel_width: int = WIDTH

    @property
    def patch_shape(self) -> PatchShape:
        measure = self.formula.measure
        if measure.is_lean and not (self.weighted or self.counts_weight):
            return PatchShape.holding(1, is_lean=True)
        for_missing = self.counts_weight * (1 + 2 * bool(measure.uses_norms))
        return PatchShape.holding(1 + bool(measure.base) + for_missing)

    @property
    def scales_first(self) -> bool:
        """Whether differences are scaled before their power, as a spread's power may overflow."""
        return bool(self.formula.measure.is_norm and self.formula.p not in (None, 1, 2))

    def term(self, x: Value, y: Value) -> Value:
        options = [self.formula.p] if "p" in self.formula.measure.options else []
        term: Value = self.formula.measure.term(x, y, *options)
        return term

    def step(self, sums: list[Value], x: Value, y: Value, multiplier: Value, weight: Value) -> Any:
        measure = self.formula.measure

        def add(total: Value, term: Value) -> Value:
            term = term * multiplier if self.weighted else term
            return maximum(term, total) if measure.largest else add_to(total, term)

        total, base, own_x, own_y, compared = sums
        if self.weighted and self.scales_first:
            total = add_to(total, self.term((x - y) * multiplier, x.like(0)))
        else:
            total = add(total, self.term(x, y))
        if measure.base:
            base = add(base, measure.base(x, y))
        if self.counts_weight:
            own_x, own_y = add(own_x, self.term(x, x)), add(own_y, self.term(y, y))
            compared += weight
        updated = [total, base, own_x, own_y, compared]
        if self.masks_missing:
            return [where(known(x, y), new, old) for new, old in zip(updated, sums, strict=True)]
        return updated

    def finish(
        self, total: Value, base: Value, own_x: Value, own_y: Value, compared: Value, whole: Value
    ) -> Value:
        if self.terms_only:
            return total
        rescaled = total * (whole / compared) if self.counts_weight else total
        value = self.formula(total=total, base=base, norms=sqrt(own_x * own_y), rescaled=rescaled)
        return where(compared > 0, value, math.nan) if self.counts_weight else value

    def patch_function(self, shape: PatchShape) -> Callable[..., Any]:
        width, filled = self.panel_width, shape.filled()
        down, across = shape.down(panel_width=width), shape.across(panel_width=width)
        step, finish = lanewise(self.step), lanewise(self.finish)
        is_norm, height = self.formula.measure.is_norm and not self.terms_only, shape.height
        add_share, finish_shares = lanewise(self.add_share), lanewise(self.finish_shares)

        def patch(operands: Any, row: int, column: int, extras: Any, i: int, j: int) -> Any:
            left, right, weights = operands
            zero = filled(0.0)
            sums = zero, zero, down(left.own, row, 0), across(right.own, column, 0), zero
            count = len(weights.weights)
            # The patches down a tile each ask for a share of the next panel on the right.
            next_panel = (_panel_start(column, width) + width + i // height % width) * count
            next_cells = _panel_start(row, width) * count + _COLUMNS_AHEAD * width + row % width
            for k in range(count):
                prefetch(right.values, next_panel + k)
                prefetch(left.values, next_cells + k * width)
                x, y = down(left.values, row, k), across(right.values, column, k)
                sums = step(sums, x, y, weights.multipliers[k], weights.weights[k])
            values = finish(sums[0], sums[1], sums[2], sums[3], sums[4], weights.whole)
            if not (is_norm and any_unsafe(sums[0])):
                return values
            # As `hypot` does: take each difference as a share of the pair's largest.
            largest = shares = zero
            for k in range(len(weights.units)):
                x, y = down(left.values, row, k), across(right.values, column, k)
                largest = larger_difference(largest, x, y, weights.units[k])
            if not _any_to_rescue(sums[0], largest):  # they were equal rows
                return values
            for k in range(len(weights.units)):
                x, y = down(left.values, row, k), across(right.values, column, k)
                shares = add_share(shares, x, y, weights.units[k], largest)
            return finish_shares(values, sums[0], shares, largest, sums[4], weights.whole)

        return patch

    def add_share(self, total: Value, x: Value, y: Value, unit: Value, largest: Value) -> Value:
        if not self.formula.measure.is_norm:
            return total
        return where(known(x, y), total + self.term((x - y) * unit / largest, x.like(0)), total)

    def finish_shares(
        self,
        plain: Value,
        total: Value,
        shares: Value,
        largest: Value,
        compared: Value,
        whole: Value,
    ) -> Value:
        rootless = replace(self, formula=replace(self.formula, sqrt=False))
        value = largest * rootless.finish(shares, shares, shares, shares, compared, whole)
        value = sqrt(value) if self.formula.sqrt else value
        return where(_needs_rescue(total, largest), value, plain)


@inlined
def _panel_start(row: int, width: int) -> int:
    return row & -width


def _is_safe(total: Value) -> Value:
    return (total >= SAFE_TOTAL) & (total <= 1 / SAFE_TOTAL)


def _needs_rescue(total: Value, largest: Value) -> Value:
    return where(_is_safe(total) | largest.equals(math.inf), 0, largest) > 0


@inlined
def any_unsafe(totals: Any) -> Any:
    """It may err towards yes. Testing each register would add a tenth to a narrow table's time."""
    return _any_outside(_least(totals), _sum(totals))


_least, _sum = fold_registers(minimum), fold_registers(Value.__add__)
_any_outside = any_lane(lambda least, most: ~(_is_safe(least) & _is_safe(most)))
_any_to_rescue = any_lane(_needs_rescue)
larger_difference = lanewise(lambda largest, x, y, unit: maximum(abs(x - y) * unit, largest))


@frozen
class CentredVariant(VectorVariant):
    """For rows that `centre` prepares: redoes the patches of a tile that have an incomplete pair,
    with each pair centred on the cells that it shares. It rounds as `centre` does."""

    def patch_function(self, shape: PatchShape) -> Callable[..., Any]:
        width, filled, load = self.panel_width, shape.filled(), shape.load()
        down, across = shape.down(panel_width=width), shape.across(panel_width=width)
        step, finish = lanewise(self.step), lanewise(self.finish)

        def patch(operands: Any, row: int, column: int, extras: Any, i: int, j: int) -> Any:
            values = load(extras, i, j)
            if not any_nan(values):
                return values
            left, right, weights = operands
            zero = filled(0.0)
            means = sums = zero, zero, zero, zero, zero
            for k in range(len(weights.weights)):
                x, y = down(left.values, row, k), across(right.values, column, k)
                means = _add_to_means(means, x, y, weights.weights[k])
            first_x, first_y, mean_x, mean_y, _ = _finish_means(means)
            for k in range(len(weights.weights)):
                x = _centred(down(left.values, row, k), first_x, mean_x)
                y = _centred(across(right.values, column, k), first_y, mean_y)
                sums = step(sums, x, y, weights.multipliers[k], weights.weights[k])
            return finish(sums[0], sums[1], sums[2], sums[3], sums[4], weights.whole)

        return patch


@lanewise
def _add_to_means(means: list[Value], x: Value, y: Value, weight: Value) -> list[Value]:
    """They are each row's first shared cell, its weighted sum less that cell, and the weight."""
    first_x, first_y, sum_x, sum_y, compared = means
    first_x, first_y = where(compared > 0, first_x, x), where(compared > 0, first_y, y)
    sums = sum_x + weight * (x - first_x), sum_y + weight * (y - first_y), compared + weight
    shared = (where(known(x, y), new, old) for new, old in zip(sums, means[2:], strict=True))
    return [first_x, first_y, *shared]


@lanewise
def _finish_means(means: list[Value]) -> list[Value]:
    first_x, first_y, sum_x, sum_y, compared = means
    return [first_x, first_y, sum_x / compared, sum_y / compared, compared]


_centred = lanewise(lambda cell, first, mean: cell - first - mean)


@cache
def own_totals(variant: VectorVariant) -> Kernel:
    step, across = lanewise(variant.step), PatchShape(1).across(panel_width=variant.panel_width)

    def add_own_terms(panels: Panels, weights: Vector, out: OutMatrix2D) -> None:
        zero = strip_of(0.0)
        for at in range(len(out)):
            sums = zero, zero, zero, zero, zero
            for k in range(len(weights)):
                x = across(panels, at * WIDTH, k)
                sums = step(sums, x, x, weights[k], weights[k])
            store(out, at, 0, sums[0])

    return Kernel(add_own_terms, str(variant))
