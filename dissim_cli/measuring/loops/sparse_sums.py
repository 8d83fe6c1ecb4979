"""Each family's measures as running sums over two rows of numbers, for the sparse loop.

The formulae are those of the dense loops. Only the way to the sums differs.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.blocks.labels import Flags
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.sparse_array import SparseArray
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.blocks.terms import reciprocals
from dissim_cli.compiled.arithmetic import Value, add_to, maximum, where
from dissim_cli.frozen import frozen
from dissim_cli.measuring.config import KernelFormula, MeasureConfig
from dissim_cli.measuring.loops.counts import CountVariant
from dissim_cli.measuring.loops.mixed_kernels import MixedVariant
from dissim_cli.measuring.loops.pair_kernels import RunningSums
from dissim_cli.measuring.loops.vector_kernels import VectorVariant, VectorWeights
from dissim_cli.measuring.loops.vectors import VectorFamily
from dissim_cli.measuring.row_functions import centre, centre_ranks


@frozen
class CountSums:
    """On 0 and 1. `total` is a, and a row's total with itself is the weight that it has present."""

    formula: KernelFormula

    def step(self, sums: list[Value], x: Value, y: Value, multiplier: Value, weight: Value) -> Any:
        total, base, own_x, own_y, compared = sums
        own_x, own_y = own_x + x * weight, own_y + y * weight
        return [total + x * y * weight, base, own_x, own_y, compared + weight]

    def finish(
        self, total: Value, base: Value, own_x: Value, own_y: Value, compared: Value, whole: Value
    ) -> Value:
        variant, zero = CountVariant(self.formula, from_sizes=True), total.like(0)
        a, b, c, d = variant.complete([total], own_x, own_y, compared)
        return variant.finish(a, b, c, d, zero, zero)


@frozen
class MixedSums:
    """For a table of numbers alone, or of binaries of one kind as 0 and 1."""

    formula: KernelFormula
    skips_absence: bool
    """If so, `base` is the weight that either row has present."""

    def step(self, sums: list[Value], x: Value, y: Value, multiplier: Value, weight: Value) -> Any:
        total, base, own_x, own_y, compared = sums
        # A column that is constant in the reference has no scale, and scores 0 or 1.
        scaled = where(multiplier < math.inf, (x - y) * multiplier, where(x.differs(y), 1, 0))
        one, variant = x.like(1), MixedVariant(self.formula)
        settings = (weight, one) if self.formula.measure.is_capped else (one, weight)
        total = variant.add_difference(total, scaled, x.like(0), *settings)
        base = add_to(base, maximum(x, y) * weight) if self.skips_absence else base
        return [total, base, own_x, own_y, compared + weight]

    def finish(
        self, total: Value, base: Value, own_x: Value, own_y: Value, compared: Value, whole: Value
    ) -> Value:
        compared = base if self.skips_absence else compared
        return MixedVariant(self.formula).finish(total, compared, whole)


class SparsePlan(NamedTuple):
    """How the sparse loop computes one measure on one kind of table."""

    sums: RunningSums
    weights: VectorWeights
    form: Callable[[Numbers], Floats] | None = None
    """What a block of numbers is compared by, if not by its raw values."""
    has_base: bool = False
    centres: bool = False
    """Whether rows are compared less their means. The loop takes those off the sums."""
    merges_every_pair: bool = False
    """For a measure that is no sum of terms."""

    def listed(self, table: EncodedTable) -> SparseArray:
        numbers = [block.listed(self.form) for block in table.of_kind(Numbers)]
        return SparseArray.stacked(numbers or [block.listed() for block in table.of_kind(Flags)])


def plan_for(config: MeasureConfig, table: EncodedTable) -> SparsePlan | None:
    """None if the sparse loop cannot serve. The cells play no part in that, only their kinds."""
    numbers, flags = table.of_kind(Numbers), table.of_kind(Flags)
    if len(table.blocks) not in (len(numbers), len(flags)):
        return None
    if config.measure.family == "vectors":
        return _of_vectors(VectorFamily(config), table)
    weights = table.weights
    if config.measure.family == "counts":
        is_exact = (weights % 1 == 0).all() and weights.sum() < 2**50
        return (
            SparsePlan(CountSums(config.formula), VectorWeights.of(weights)) if is_exact else None
        )
    if config.missing_mismatches or any(block.ordinal for block in numbers):
        return None
    if numbers:
        factors = reciprocals(np.concatenate([block.spreads for block in numbers]))
        return SparsePlan(MixedSums(config.formula, False), VectorWeights.of(weights, factors))
    if not config.is_gower or len({block.skips_absence for block in flags}) > 1:
        return None
    sums = MixedSums(config.formula, flags[0].skips_absence)
    unscaled = VectorWeights.of(weights, np.ones_like(weights))
    return SparsePlan(sums, unscaled, has_base=sums.skips_absence)


def _of_vectors(family: VectorFamily, table: EncodedTable) -> SparsePlan | None:
    measure = family.measure
    if measure.whitened or measure.prepare is centre_ranks:
        return None
    return SparsePlan(
        VectorVariant(family.config.formula, weighted=True, counts_weight=True),
        family.weights_of(table),
        family.cells_of,
        has_base=measure.base is not None,
        centres=measure.prepare is centre,
        merges_every_pair=measure.largest or family.prepares_every_pair,
    )
