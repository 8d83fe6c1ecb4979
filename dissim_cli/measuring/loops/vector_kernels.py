"""The kernel templates for measures on rows of numbers."""

import inspect
import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numba.extending import register_jitable

from dissim_cli.compiled.arithmetic import Value, add_to, known, maximum, sqrt, where
from dissim_cli.compiled.kernel import OPEN, Kernel, Matrix2D, OutMatrix2D, Panels, Vector
from dissim_cli.compiled.patches import (
    HEIGHT,
    WIDTH,
    across,
    any_nan,
    down,
    lanewise,
    patch_of,
    store,
    strip,
    strip_of,
)
from dissim_cli.measuring import vectors as records
from dissim_cli.measuring.config import KernelFormula

# The running sums are total, base, each row's total with itself, and the weight compared.
step = finish = prepare = prepare_pair = OPEN


def fold(
    left: Panels, left_own: Panels, right: Panels, right_own: Panels,
    multipliers: Vector, weights: Vector, whole_weight: float,
    top: int, start: int, height: int, width: int, out: OutMatrix2D,
) -> bool:  # fmt: skip
    undefined, zero = False, patch_of(0.0)
    for j in range(0, width, WIDTH):
        for i in range(0, height, HEIGHT):
            row, column = top + i, start + j
            sums = zero, zero, down(left_own, row, 0), across(right_own, column, 0), zero
            for k in range(len(weights)):
                x, y = down(left, row, k), across(right, column, k)
                sums = step(sums, x, y, multipliers[k], weights[k])
            values = finish(sums[0], sums[1], sums[2], sums[3], sums[4], whole_weight)
            undefined |= any_nan(values)
            store(out, i, j, values)
    return undefined


def fold_each_pair(
    left: Matrix2D, right: Matrix2D, weights: Vector, whole_weight: float,
    matrix: Matrix2D, every_pair: bool,
    top: int, start: int, height: int, width: int, out: OutMatrix2D,
) -> None:  # fmt: skip
    """For pairs whose rows must be prepared together, or on just the cells that they share."""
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
                prepare_pair(mine, theirs, w, columns, matrix)
            sums = 0.0, 0.0, 0.0, 0.0, 0.0
            for k in range(shared):
                sums = step(sums, x[k], y[k], w[k], w[k])
            out[i, j] = finish(sums[0], sums[1], sums[2], sums[3], sums[4], whole_weight)


def prepare_rows(rows: OutMatrix2D, weights: Vector) -> None:
    for i in range(len(rows)):
        prepare(rows[i], weights)


def own_totals(panels: Panels, weights: Vector, out: OutMatrix2D) -> None:
    zero = strip_of(0.0)
    for panel in range(len(panels)):
        sums = zero, zero, zero, zero, zero
        for k in range(len(weights)):
            x = strip(panels[panel], k, 0)
            sums = step(sums, x, x, weights[k], weights[k])
        store(out, panel, 0, sums[0])


def unchanged(*arguments: Any) -> None:
    pass


@dataclass(frozen=True)
class Variant:
    """What a kernel is specialised for. All variants round alike on the pairs that they share."""

    formula: KernelFormula
    weighted: bool
    masks_gaps: bool = False
    counts_weight: bool = False
    terms_only: bool = False

    def step(self, sums: list[Value], x: Value, y: Value, multiplier: Value, weight: Value) -> Any:
        measure = self.formula.measure
        options = [self.formula.p] if "p" in measure.options else []

        def add(total: Value, term: Value) -> Value:
            term = term * multiplier if self.weighted else term
            return maximum(term, total) if measure.largest else add_to(total, term)

        total, base, own_x, own_y, compared = sums
        total = add(total, measure.term(x, y, *options))
        if measure.base:
            base = add(base, measure.base(x, y))
        if self.counts_weight:
            own_x, own_y = (
                add(own, measure.term(z, z, *options)) for own, z in ((own_x, x), (own_y, y))
            )
            compared += weight
        updated = [total, base, own_x, own_y, compared]
        if self.masks_gaps:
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


@cache
def kernel(template: Any, variant: Variant) -> Kernel:
    parts = {"step": lanewise(variant.step), "finish": lanewise(variant.finish)}
    if template in (fold, own_totals):
        return Kernel(template, str(variant), **parts)
    _allow_row_functions()
    measure = variant.formula.measure
    parts |= {name: getattr(measure, name) or unchanged for name in ("prepare", "prepare_pair")}
    return Kernel(template, str(variant), allocates=True, **parts)


@cache
def _allow_row_functions() -> None:
    for function in (unchanged, *vars(records).values()):
        if inspect.isfunction(function) and function.__module__ in (__name__, records.__name__):
            register_jitable(error_model="numpy")(function)
