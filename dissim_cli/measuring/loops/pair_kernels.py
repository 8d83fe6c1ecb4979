"""Kernels that take one pair at a time, for rows that must be prepared together or on just the
cells that they share."""

import math
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, Protocol

import numpy as np

from dissim_cli.compiled.arithmetic import Value
from dissim_cli.compiled.callees import Function, allocating, inlined
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutMatrix2D, Vector
from dissim_cli.compiled.patches import lanewise
from dissim_cli.measuring.config import KernelFormula
from dissim_cli.measuring.loops.vector_kernels import VectorVariant, any_unsafe, larger_difference
from dissim_cli.measuring.row_functions import unchanged


class RunningSums(Hashable, Protocol):
    """A measure as five sums over the columns: `total`, `base`, each row's total with itself, and
    the weight compared. Its `str` tells it from any other."""

    @property
    def formula(self) -> KernelFormula: ...

    def step(
        self, sums: list[Value], x: Value, y: Value, multiplier: Value, weight: Value
    ) -> Any: ...

    def finish(
        self, total: Value, base: Value, own_x: Value, own_y: Value, compared: Value, whole: Value
    ) -> Value: ...


def pair_value(variant: RunningSums) -> Callable[..., float]:
    """A function for kernels that gives a pair's value from its `count` shared cells.

    The rows of `cells` hold x, y, and those columns' multipliers, units and weights.
    """
    step, finish = lanewise(variant.step), lanewise(variant.finish)
    prepare, prepare_pair = row_functions_of(variant.formula)
    is_norm = isinstance(variant, VectorVariant) and variant.formula.measure.is_norm
    rescued = _rescuer(variant) if is_norm else inlined(lambda value, *rest: value)

    def value_of(cells: Any, columns: Any, count: int, covariance: Any, whole: float) -> Any:
        x, y, multipliers, weights = cells[0, :count], cells[1, :count], cells[2], cells[4]
        if count:
            prepare(x, weights)
            prepare(y, weights)
            prepare_pair(x, y, weights, columns, covariance)
        sums = 0.0, 0.0, 0.0, 0.0, 0.0
        for k in range(count):
            sums = step(sums, x[k], y[k], multipliers[k], weights[k])
        value = finish(sums[0], sums[1], sums[2], sums[3], sums[4], whole)
        return rescued(value, sums, x, y, cells[3], whole)

    return allocating(value_of)


def _rescuer(variant: Any) -> Any:
    """For a norm whose powers overflow or underflow, as `VectorVariant` does it in patches."""
    add_share, finish_shares = lanewise(variant.add_share), lanewise(variant.finish_shares)

    def rescued(value: float, sums: Any, x: Any, y: Any, units: Any, whole: float) -> Any:
        if not any_unsafe(sums[0]):
            return value
        largest = shares = 0.0
        for k in range(len(x)):
            largest = larger_difference(largest, x[k], y[k], units[k])
        for k in range(len(x)):
            shares = add_share(shares, x[k], y[k], units[k], largest)
        return finish_shares(value, sums[0], shares, largest, sums[4], whole)

    return inlined(rescued)


@cache
def pair_by_pair(variant: VectorVariant) -> Kernel:
    """Fills in the values of a tile that are NaN, or else `every_pair`."""
    value_of = pair_value(variant)

    def fill_pairs(
        left: Matrix2D, right: Matrix2D, weights: Any, covariance: Matrix2D, every_pair: bool,
        top: int, start: int, height: int, width: int, out: OutMatrix2D,
    ) -> None:  # fmt: skip
        count = len(weights.weights)
        cells, columns = np.empty((5, count)), np.empty(count, np.int64)
        for i in range(height):
            for j in range(width):
                if not (every_pair or math.isnan(out[i, j])):
                    continue
                shared = 0
                for k in range(count):
                    x, y = left[top + i, k], right[start + j, k]
                    cells[0, shared], cells[1, shared], columns[shared] = x, y, k
                    cells[2, shared], cells[4, shared] = weights.multipliers[k], weights.weights[k]
                    shared += not math.isnan(x - y)
                out[i, j] = value_of(cells, columns, shared, covariance, weights.whole)

    return Kernel(fill_pairs, str(variant), allocates=True)


@cache
def row_preparer(formula: KernelFormula) -> Kernel:
    prepare, _ = row_functions_of(formula)

    def prepare_rows(rows: OutMatrix2D, weights: Vector) -> None:
        for i in range(len(rows)):
            prepare(rows[i], weights)

    return Kernel(prepare_rows, formula.name, prepare.allocates)


def row_functions_of(formula: KernelFormula) -> tuple[Function, Function]:
    prepare, prepare_pair = (
        getattr(formula.measure, name, None) or unchanged for name in ("prepare", "prepare_pair")
    )
    return prepare, prepare_pair
