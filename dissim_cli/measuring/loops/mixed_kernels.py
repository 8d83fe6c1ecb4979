"""The arithmetic of Gower and the other mixed measures, in a patch and in the search tree."""

from collections.abc import Callable
from functools import partial
from typing import Any

from dissim_cli.compiled.arithmetic import Operand, Value, add_ones, add_to, maximum, minimum
from dissim_cli.compiled.panels import WIDTH
from dissim_cli.compiled.patches import PatchShape, counting, lanewise
from dissim_cli.frozen import frozen
from dissim_cli.measuring.loops.bounds import (
    COVERAGE,
    FLAGS,
    LABELS,
    BoundFormula,
    loosened,
)
from dissim_cli.measuring.loops.family import (
    Variant,
)
from dissim_cli.measuring.loops.layout import (
    add_weighted,
    count_mismatch,
    differing_flags,
)

PLAIN, SOME_MISSING, SOME_CAPPED = range(3)
"""What the numbers of two tables call for. Each step costs an instruction a column."""


@frozen
class MixedVariant(Variant):
    missing_mismatches: bool = False
    many_labels: bool = False
    bounds_only: bool = False
    """Whether the terms are the blocks' lower bounds, which round in their own way."""

    @property
    def patch_shape(self) -> PatchShape:
        return PatchShape.holding(2, WIDTH)  # fewer 16-bit counts would not fill a register

    def add_difference(
        self,
        total: Value,
        x: Value,
        y: Value,
        factor: Value,
        setting: Value,
        zero: Operand = 0,
        care: int = SOME_CAPPED,
    ) -> Value:
        """Under a cap, `factor` includes the weight and `setting` is the spread. Otherwise that is
        the weight."""
        measure, difference = self.formula.measure, abs(x - y)
        if care >= SOME_MISSING:
            difference = maximum(difference, zero)  # NaN becomes 0
        if not measure.is_capped:
            return add_to(total, measure.term(difference * factor, self.formula.p) * setting)
        return add_to(
            total, (minimum(difference, setting) if care == SOME_CAPPED else difference) * factor
        )

    def count_coverage(self, counts: list[Value], mine: Any, theirs: Any) -> list[Value]:
        (differing, compared), (observed, counted), (they_observe, they_count) = (
            counts,
            mine,
            theirs,
        )
        both = observed & they_observe & (counted | they_count)
        if self.missing_mismatches:
            differing = add_ones(differing, observed ^ they_observe)
            both |= observed ^ they_observe
        return [differing, add_ones(compared, both)]

    def finish(self, total: Value, compared: Value, whole: Value) -> Value:
        if self.bounds_only:
            total = loosened(total - compared * 1e-13)
        rescaled = total * maximum(1, whole / compared)
        return self.formula(total=total, compared=compared, rescaled=rescaled)

    def patch_function(self, shape: PatchShape) -> Callable[..., Any]:
        down, across, filled, load = shape.down(), shape.across(), shape.filled(), shape.load()
        down_two, across_two = shape.down(2), shape.across(2)
        add_plain, add_skipping, add_capped = (
            lanewise(partial(self.add_difference, care=care)) for care in range(3)
        )
        count_coverage, finish = counting(self.count_coverage), lanewise(self.finish)
        zero_counts, is_capped = shape.zero_counts(16), self.formula.measure.is_capped

        def patch(operands: Any, row: int, column: int, extras: Any, i: int, j: int) -> Any:
            left, right, (whole, (weights, ends), factors, settings), care = operands
            zero = whole * 0  # a constant would cost AVX2 a second instruction for each maximum
            total = load(extras, i, j) if len(extras) else filled(0.0)
            if is_capped and care == SOME_CAPPED:
                for k in range(len(factors)):
                    x, y = down(left.numbers, row, k), across(right.numbers, column, k)
                    total = add_capped(total, x, y, factors[k], settings[k], zero)
            elif care == PLAIN:
                for k in range(len(factors)):
                    x, y = down(left.numbers, row, k), across(right.numbers, column, k)
                    total = add_plain(total, x, y, factors[k], settings[k])
            else:
                for k in range(len(factors)):
                    x, y = down(left.numbers, row, k), across(right.numbers, column, k)
                    total = add_skipping(total, x, y, factors[k], settings[k], zero)
            compared = filled(0.0)
            for group in range(len(weights)):
                differing = zero_counts()
                for k in range(ends[group, LABELS], ends[group + 1, LABELS]):
                    a, b = down(left.labels, row, k), across(right.labels, column, k)
                    differing = count_mismatch(differing, a, b)
                for k in range(ends[group, FLAGS], ends[group + 1, FLAGS]):
                    mine, theirs = down_two(left.flags, row, k), across_two(right.flags, column, k)
                    differing = _count_flags(differing, mine, theirs)
                counts = differing, zero_counts()
                for k in range(ends[group, COVERAGE], ends[group + 1, COVERAGE]):
                    mine = down_two(left.coverage, row, k)
                    counts = count_coverage(counts, mine, across_two(right.coverage, column, k))
                total = add_weighted(total, counts[0], weights[group])
                compared = add_weighted(compared, counts[1], weights[group])
            return finish(total, compared, whole)

        return patch


@counting
def _count_flags(count: Value, mine: list[Value], theirs: list[Value]) -> Value:
    return add_ones(count, differing_flags(mine, theirs))


@frozen
class MixedBound(BoundFormula):
    variant: MixedVariant

    @property
    def missing_mismatches(self) -> bool:
        return self.variant.missing_mismatches

    def add_difference(
        self, total: Value, x: Value, y: Value, factor: Value, weight: Value
    ) -> Value:
        return self.variant.add_difference(total, x, y, factor, weight)

    def finish(self, total: Value, compared: Value, whole: Value) -> Value:
        is_by_series = self.variant.formula.p not in (None, 1, 2)
        return self.variant.finish(loosened(total) if is_by_series else total, compared, whole)
