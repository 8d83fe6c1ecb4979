"""The loop that counts a, b, c and d for every coefficient."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from dissim_cli.arrays import Array, Floats, Words
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.blocks.terms import TermRules
from dissim_cli.compiled.arithmetic import (
    Value,
    add_ones,
    add_to,
    as_float,
    known,
    maximum,
    minimum,
    sqrt,
    where,
)
from dissim_cli.compiled.patches import PatchShape, lanewise
from dissim_cli.compiled.tiles import Window, scratch_tile
from dissim_cli.frozen import frozen
from dissim_cli.measuring.coefficients import Coefficient
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.loops.bounds import (
    FLAGS,
    LABELS,
    NO_WEIGHTS,
    BoundFormula,
    TermPanels,
    TermWeights,
    WeightGroups,
    loosened,
)
from dissim_cli.measuring.loops.extra_terms import ExtraColumns
from dissim_cli.measuring.loops.family import (
    NO_EXTRAS,
    Bounds,
    Explanation,
    Family,
    TileKernel,
    Variant,
)
from dissim_cli.measuring.loops.layout import TermLayout, add_weighted, count_match, count_mismatch


class CountPanels(NamedTuple):
    flags: Words
    sizes: Floats
    """The weight that is present in each row."""
    labels: Array


@frozen
class CountVariant(Variant):
    from_sizes: bool
    """With no missing cell and whole weights, b, c and d follow exactly from a and the sizes."""
    many_labels: bool = False
    binaries_only: bool = False
    """If so, the kernel leaves out the code for labels and sets, and compiles sooner."""

    @property
    def patch_shape(self) -> PatchShape:
        return PatchShape.holding(1 if self.from_sizes else 2)

    def complete(self, counts: list[Value], x: Value, y: Value, whole: Value) -> list[Value]:
        a = counts[0]  # the compiler drops the counting of whatever goes unused
        return [a, x - a, y - a, whole - x - y + a] if self.from_sizes else counts

    def finish(
        self, a: Value, b: Value, c: Value, d: Value, matches: Value, mismatches: Value
    ) -> Value:
        formula, measure = self.formula, self.formula.measure
        if measure.symmetric:  # so that swapping the rows cannot change the rounding
            b, c = minimum(b, c), maximum(b, c)
        if measure.matches_only:
            a, c = a + matches, c + mismatches
        value = replace(formula, sqrt=False)(a=a, b=b, c=c, d=d)
        of_equals = measure.similarity_of_equals if formula.similarity else 0
        if measure.zero_diagonal and not math.isnan(of_equals):
            value = where((b + c).equals(0) & known(value, value), of_equals, value)
        if not formula.similarity:
            value = maximum(0, value) + 0  # rounding may leave it just below 0, or at -0
        value = where(a + b + c + d > 0, value, math.nan)
        return sqrt(value) if formula.sqrt else value

    def patch_function(self, shape: PatchShape) -> Callable[..., Any]:
        down, across, filled, load = shape.down(), shape.across(), shape.filled(), shape.load()
        down_two, across_two = shape.down(2), shape.across(2)
        complete, finish = lanewise(self.complete), lanewise(self.finish)
        zero_counts, zero_short_counts = shape.zero_counts(64), shape.zero_counts(16)
        binaries_only = self.binaries_only

        def patch(operands: Any, row: int, column: int, extras: Any, i: int, j: int) -> Any:
            left, right, flag_weight, (weights, ends) = operands
            zero = filled(0.0)
            counts = zero, zero, zero, zero
            for group in range(len(weights)):
                found = zero_counts(), zero_counts(), zero_counts(), zero_counts()
                for k in range(ends[group, FLAGS], ends[group + 1, FLAGS]):
                    mine, theirs = down_two(left.flags, row, k), across_two(right.flags, column, k)
                    found = _count_flags(found, mine, theirs)
                counts = _add_weighted_counts(counts, found, weights[group])
            x, y = down(left.sizes, row, 0), across(right.sizes, column, 0)
            counts = complete(counts, x, y, flag_weight)
            if binaries_only:
                return finish(counts[0], counts[1], counts[2], counts[3], zero, zero)
            if len(extras):
                plane = len(extras) // 4
                a, b = load(extras, i, j), load(extras, plane + i, j)
                c, d = load(extras, 2 * plane + i, j), load(extras, 3 * plane + i, j)
                counts = _add_counts(counts, (a, b, c, d))
            matches = mismatches = zero
            for group in range(len(weights) if ends[-1, LABELS] else 0):
                equal = differing = zero_short_counts()
                for k in range(ends[group, LABELS], ends[group + 1, LABELS]):
                    p, q = down(left.labels, row, k), across(right.labels, column, k)
                    equal, differing = count_match(equal, p, q), count_mismatch(differing, p, q)
                matches = add_weighted(matches, equal, weights[group])
                mismatches = add_weighted(mismatches, differing, weights[group])
            return finish(counts[0], counts[1], counts[2], counts[3], matches, mismatches)

        return patch


@lanewise
def _count_flags(counts: list[Value], mine: Any, theirs: Any) -> list[Value]:
    cells = [x & y for x in mine for y in theirs]
    return [add_ones(count, cell) for count, cell in zip(counts, cells, strict=True)]


@lanewise
def _add_weighted_counts(counts: list[Value], found: list[Value], weight: Value) -> list[Value]:
    pairs = zip(counts, found, strict=True)
    return [add_to(count, as_float(more) * weight) for count, more in pairs]


@lanewise
def _add_counts(counts: list[Value], more: list[Value]) -> list[Value]:
    return [count + extra for count, extra in zip(counts, more, strict=True)]


# What a set adds to each count. `Sets.terms` says what the numbers are.
def _set_a(shared: Value, x: list[Value], y: list[Value], states: Value) -> Value:
    return shared


def _set_b(shared: Value, x: list[Value], y: list[Value], states: Value) -> Value:
    return where(known(x[0], y[0]), x[0] - shared, 0)


def _set_c(shared: Value, x: list[Value], y: list[Value], states: Value) -> Value:
    return _set_b(shared, y, x, states)


def _set_d(shared: Value, x: list[Value], y: list[Value], states: Value) -> Value:
    return maximum(states - (x[1] + y[1] - shared), 0)


class CountLayout:
    def __init__(self, table: EncodedTable, is_reference: bool) -> None:
        self.terms = terms = TermLayout(table, TermRules(is_reference), np.uint64)
        flags, weights = terms.flags, np.array(terms.flags.weights, np.float64)
        counted = np.bitwise_count(flags.panels)
        present, absent = (np.einsum("pkw,k->pw", counted[:, at::2], weights) for at in (0, 1))
        is_exact = (weights % 1 == 0).all() and flags.total_weight < 2**50
        self.counts_follow_sizes = bool(is_exact and (present + absent == flags.total_weight).all())
        self._sizes = np.ascontiguousarray(present[:, None])
        self.groups = WeightGroups.of(terms.label_weights, flags.weights)
        self.sets = [(block, ExtraColumns([term])) for block, term in terms.extras]

    def panels(self, many_labels: bool) -> CountPanels:
        return CountPanels(self.terms.flags.panels, self._sizes, self.terms.labels(many_labels))


class CountKernel(TileKernel):
    def __init__(self, variant: CountVariant, left: CountLayout, right: CountLayout) -> None:
        tables = left.panels(variant.many_labels), right.panels(variant.many_labels)
        super().__init__(variant, (*tables, float(right.terms.flags.total_weight), right.groups))
        self._sets = [
            (mine, theirs, overlaps)
            for (block, mine), (reference, theirs) in zip(left.sets, right.sets, strict=True)
            if (overlaps := block.pair_values(reference))
        ]

    def extras(self, window: Window, out: Floats) -> Floats:
        if not self._sets:
            return NO_EXTRAS
        counts = scratch_tile("set counts", window, planes=4)
        for index, (mine, theirs, overlaps) in enumerate(self._sets):
            shared = overlaps(window)
            for formula, plane in zip(
                (_set_a, _set_b, _set_c, _set_d), np.split(counts, 4), strict=True
            ):
                mine.add(theirs, window, plane, not index, shared, formula)
        return counts


@frozen
class CountBound(BoundFormula):
    """For a metric on matches: the fewest mismatches, with all else a match."""

    variant: CountVariant

    def finish(self, total: Value, compared: Value, whole: Value) -> Value:
        zero, mismatches = total.like(0), loosened(total)
        return self.variant.finish(zero, zero, zero, zero, whole - mismatches, mismatches)


class CountFamily(Family[CountLayout]):
    def lay_out(self, table: EncodedTable, is_reference: bool) -> CountLayout:
        return CountLayout(table, is_reference)

    def kernel_of(self, left: CountLayout, right: CountLayout) -> TileKernel:
        from_sizes = left.counts_follow_sizes and right.counts_follow_sizes
        many_labels = left.terms.has_many_labels or right.terms.has_many_labels
        binaries_only = not (right.sets or right.groups.ends[-1, LABELS])
        variant = CountVariant(self.config.formula, from_sizes, many_labels, binaries_only)
        return CountKernel(variant, left, right)

    def bounds(self, left: EncodedTable, right: EncodedTable) -> Bounds | None:
        measure = cast(Coefficient, self.config.measure)
        if not (measure.matches_only and measure.triangle) or self.layout_of(right, True).sets:
            return None
        kernel = self.kernel(left, right)
        *tables, flag_weight, groups = kernel.operands
        mine, theirs = (TermPanels(labels=table.labels, flags=table.flags) for table in tables)
        weights = TermWeights(flag_weight + float(groups.each(LABELS).sum()), groups)
        formula = CountBound(CountVariant(self.config.formula, from_sizes=False))
        return Bounds(formula, mine, theirs, weights, NO_WEIGHTS, 1, kernel)

    def explain(self, left: EncodedTable, right: EncodedTable) -> list[Explanation]:
        """A column's term is how many of its binaries differ, b + c. Its a + d and a go with it."""

        def count(name: str, x: Block, y: Block) -> float:
            family = CountFamily(MeasureConfig(name, similarity=name != "hamming"))
            return float(family.terms_of(x, y)[0, 0])

        return [
            {"term": count("hamming", x, y), "matches": count("inner_product", x, y)}
            | ({} if x.kind == "category" else {"both_present": count("intersection", x, y)})
            for x, y in zip(left.columns(), right.columns(), strict=True)
        ]

    def column_shares(self, table: EncodedTable) -> list[float]:
        mismatches = CountFamily(MeasureConfig("hamming"))
        return [c.weight * float(np.nansum(mismatches.terms_of(c))) for c in table.columns()]
