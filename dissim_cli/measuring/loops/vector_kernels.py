"""The kernels for measures on rows of numbers.

Their running sums are `total`, `base`, each row's total with itself, and the weight compared.
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from dissim_cli.arrays import Floats
from dissim_cli.compiled.arithmetic import Value, add_to, known, maximum, sqrt, where
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutMatrix2D, Panels, Vector
from dissim_cli.compiled.patches import PatchShape, any_below, lanewise, store, strip, strip_of
from dissim_cli.measuring import vectors as records
from dissim_cli.measuring.loops.family import Variant

_SAFE_TOTAL = 1e-280
"""A sum of powers below this has lost terms to underflow. Above its reciprocal it may overflow."""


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


@dataclass(frozen=True)
class VectorVariant(Variant):
    weighted: bool
    masks_missing: bool = False
    counts_weight: bool = False
    terms_only: bool = False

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
        down, across, filled = shape.down(), shape.across(), shape.filled()
        step, finish = lanewise(self.step), lanewise(self.finish)
        is_norm = self.formula.measure.is_norm and not self.terms_only
        add_share, finish_shares = lanewise(self._add_share), lanewise(self._finish_shares)

        def patch(operands: Any, row: int, column: int, extras: Any, i: int, j: int) -> Any:
            left, right, weights = operands
            zero = filled(0.0)
            sums = zero, zero, down(left.own, row, 0), across(right.own, column, 0), zero
            for k in range(len(weights.weights)):
                x, y = down(left.values, row, k), across(right.values, column, k)
                sums = step(sums, x, y, weights.multipliers[k], weights.weights[k])
            values = finish(sums[0], sums[1], sums[2], sums[3], sums[4], weights.whole)
            if not (is_norm and any_below(_headroom(sums[0]), 0.0)):
                return values
            # As `hypot` does: take each difference as a share of the pair's largest.
            largest = shares = zero
            for k in range(len(weights.units)):
                x, y = down(left.values, row, k), across(right.values, column, k)
                largest = _larger_difference(largest, x, y, weights.units[k])
            if not any_below(_rescue_mark(sums[0], largest), 0.0):  # they were equal rows
                return values
            for k in range(len(weights.units)):
                x, y = down(left.values, row, k), across(right.values, column, k)
                shares = add_share(shares, x, y, weights.units[k], largest)
            return finish_shares(values, sums[0], shares, largest, sums[4], weights.whole)

        return patch

    def _add_share(self, total: Value, x: Value, y: Value, unit: Value, largest: Value) -> Value:
        if not self.formula.measure.is_norm:
            return total
        return where(known(x, y), total + self.term((x - y) * unit / largest, x.like(0)), total)

    def _finish_shares(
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


def _is_safe(total: Value) -> Value:
    return (total >= _SAFE_TOTAL) & (total <= 1 / _SAFE_TOTAL)


def _needs_rescue(total: Value, largest: Value) -> Value:
    return where(_is_safe(total) | largest.equals(math.inf), 0, largest) > 0


_headroom = lanewise(lambda total: where(_is_safe(total), 0, -1))
_rescue_mark = lanewise(lambda total, largest: where(_needs_rescue(total, largest), -1, 0))
_larger_difference = lanewise(lambda largest, x, y, unit: maximum(abs(x - y) * unit, largest))


@cache
def pair_by_pair(variant: VectorVariant) -> Kernel:
    """For pairs whose rows must be prepared together, or on just the cells that they share."""
    step, finish = lanewise(variant.step), lanewise(variant.finish)
    prepare, prepare_pair = _row_functions(variant)

    def fill_pairs(
        left: Matrix2D, right: Matrix2D, weights: Vector, whole_weight: float,
        covariance: Matrix2D, every_pair: bool, top: int, start: int, height: int, width: int,
        out: OutMatrix2D,
    ) -> None:  # fmt: skip
        count = len(weights)
        x, y, w = np.empty(count), np.empty(count), np.empty(count)
        columns = np.empty(count, np.int64)
        for i in range(height):
            for j in range(width):
                if not (every_pair or math.isnan(out[i, j])):
                    continue
                shared = 0
                for k in range(count):
                    x[shared], y[shared] = left[top + i, k], right[start + j, k]
                    w[shared], columns[shared] = weights[k], k
                    shared += not math.isnan(x[shared] - y[shared])
                if shared:
                    mine, theirs = x[:shared], y[:shared]
                    prepare(mine, w)
                    prepare(theirs, w)
                    prepare_pair(mine, theirs, w, columns, covariance)
                sums = 0.0, 0.0, 0.0, 0.0, 0.0
                for k in range(shared):
                    sums = step(sums, x[k], y[k], w[k], w[k])
                out[i, j] = finish(sums[0], sums[1], sums[2], sums[3], sums[4], whole_weight)

    return Kernel(fill_pairs, str(variant), allocates=True)


@cache
def row_preparer(variant: VectorVariant) -> Kernel:
    prepare, _ = _row_functions(variant)

    def prepare_rows(rows: OutMatrix2D, weights: Vector) -> None:
        for i in range(len(rows)):
            prepare(rows[i], weights)

    return Kernel(prepare_rows, variant.formula.name, allocates=True)


@cache
def own_totals(variant: VectorVariant) -> Kernel:
    step = lanewise(variant.step)

    def add_own_terms(panels: Panels, weights: Vector, out: OutMatrix2D) -> None:
        zero = strip_of(0.0)
        for panel in range(len(panels)):
            sums = zero, zero, zero, zero, zero
            for k in range(len(weights)):
                x = strip(panels[panel], k, 0)
                sums = step(sums, x, x, weights[k], weights[k])
            store(out, panel, 0, sums[0])

    return Kernel(add_own_terms, str(variant))


def unchanged(*arguments: Any) -> None:
    pass


def _row_functions(variant: VectorVariant) -> tuple[Callable[..., None], Callable[..., None]]:
    _allow_row_functions()
    measure = variant.formula.measure
    return measure.prepare or unchanged, measure.prepare_pair or unchanged


@cache
def _allow_row_functions() -> None:
    own = (f for f in vars(records).values() if getattr(f, "__module__", "") == records.__name__)
    for function in (unchanged, *filter(inspect.isfunction, own)):
        register_jitable(error_model="numpy")(function)
