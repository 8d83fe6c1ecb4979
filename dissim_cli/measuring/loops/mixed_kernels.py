"""The arithmetic of Gower and the other mixed measures, in a patch and in the search tree."""

from collections.abc import Callable
from functools import partial
from typing import Any

from dissim_cli.compiled.arithmetic import Operand, Value, add_ones, add_to, maximum, minimum
from dissim_cli.compiled.callees import inlined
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
from dissim_cli.measuring.loops.marked import marked_difference

PLAIN, MARKED, CAREFUL = range(3)
"""The loops over two tables' numbers: for none that is missing, for missing ones that are `marked`,
and for any. Only the last knows NaN and the cap, which cost an instruction a column each."""


@frozen
class MixedVariant(Variant):
    missing_mismatches: bool = False
    many_labels: bool = False
    bounds_only: bool = False
    """Whether the terms are the blocks' lower bounds, which round in their own way."""
    weighted: bool = True
    """False if a measure with no cap has numbers of weight 1 alone, which saves a step."""

    @property
    def patch_shape(self) -> PatchShape:
        """It is WIDTH wide, since fewer 16-bit counts would not fill a register. Where that leaves
        room for one row alone, four are still quicker, though some sums then live in memory."""
        sums = 2 if self.formula.measure.is_capped else 4  # the others need more for their finish
        return PatchShape.holding(sums, WIDTH, otherwise=4)

    def add_difference(
        self,
        total: Value,
        x: Value,
        y: Value,
        factor: Value,
        setting: Value,
        zero: Operand = 0,
        care: int = CAREFUL,
    ) -> Value:
        """Under a cap, `factor` includes the weight and `setting` is the spread. Otherwise that is
        the weight."""
        measure = self.formula.measure
        difference = marked_difference(x, y) if care == MARKED else abs(x - y)
        if care == CAREFUL:  # NaN passes the cap, and then becomes 0
            capped = minimum(setting, difference) if measure.is_capped else difference
            difference = maximum(capped, zero)
        if measure.is_capped:
            return add_to(total, difference * factor)
        term = measure.term(difference * factor, self.formula.p)
        return add_to(total, term * setting if self.weighted else term)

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
        add_plain, add_marked, add_carefully = (
            lanewise(partial(self.add_difference, care=care)) for care in (PLAIN, MARKED, CAREFUL)
        )
        count, finish = self._counter(shape), lanewise(self.finish)

        def patch(operands: Any, row: int, column: int, extras: Any, i: int, j: int) -> Any:
            left, right, (whole, (weights, ends), factors, settings), care = operands
            zero = float(ends[0, 0])  # with a constant, each maximum would take two instructions
            # Most tables have one weight. Counted first, it is ready by the time that it is added.
            differing, shared = count(left, right, row, column, ends, 0)
            total = load(extras, i, j) if len(extras) else filled(0.0)
            if care == CAREFUL:
                for k in range(len(factors)):
                    x, y = down(left.numbers, row, k), across(right.numbers, column, k)
                    total = add_carefully(total, x, y, factors[k], settings[k], zero)
            elif care == PLAIN:
                for k in range(len(factors)):
                    x, y = down(left.numbers, row, k), across(right.numbers, column, k)
                    total = add_plain(total, x, y, factors[k], settings[k])
            else:
                for k in range(len(factors)):
                    x, y = down(left.numbers, row, k), across(right.numbers, column, k)
                    total = add_marked(total, x, y, factors[k], settings[k])
            total = add_weighted(total, differing, weights[0])
            compared = add_weighted(filled(0.0), shared, weights[0])
            for group in range(1, len(weights)):
                differing, shared = count(left, right, row, column, ends, group)
                total = add_weighted(total, differing, weights[group])
                compared = add_weighted(compared, shared, weights[group])
            return finish(total, compared, whole)

        return patch

    def _counter(self, shape: PatchShape) -> Callable[..., Any]:
        """A function for kernels: how many of a group's columns differ, and how many count."""
        down, across, zero_counts = shape.down(), shape.across(), shape.zero_counts(16)
        down_two, across_two = shape.down(2), shape.across(2)
        count_coverage = counting(self.count_coverage)

        def count(left: Any, right: Any, row: int, column: int, ends: Any, group: int) -> Any:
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
            return counts

        return inlined(count)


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
