"""The loop for Gower and the other mixed measures."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.blocks.terms import TermRules
from dissim_cli.compiled.arithmetic import Value, add_to, maximum, ones
from dissim_cli.compiled.patches import LISTED_PAIRS, PatchShape, lanewise, padded
from dissim_cli.compiled.tiles import Window
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.loops.bits import Packer
from dissim_cli.measuring.loops.bounds import BoundFormula, TermPanels, TermWeights, loosened
from dissim_cli.measuring.loops.extra_terms import ExtraColumns
from dissim_cli.measuring.loops.family import (
    NO_EXTRAS,
    Bounds,
    Explanation,
    Family,
    TileKernel,
    Variant,
    tile_loop,
)
from dissim_cli.measuring.loops.layout import TermLayout, add_flags, add_mismatch
from dissim_cli.measuring.mixed import Mixed


@dataclass(frozen=True)
class MixedVariant(Variant):
    missing_mismatches: bool
    bounds_only: bool = False
    """Whether the terms are the blocks' lower bounds, which round in their own way."""

    def add_difference(
        self, total: Value, x: Value, y: Value, factor: Value, weight: Value
    ) -> Value:
        difference = maximum(abs(x - y) * factor, 0)  # NaN, from a missing cell, becomes 0
        return add_to(total, self.formula.measure.term(difference, self.formula.p) * weight)

    def add_coverage(self, sums: list[Value], mine: Any, theirs: Any, weight: Value) -> list[Value]:
        (total, compared), (observed, counts), (they_observe, they_count) = sums, mine, theirs
        both = observed & they_observe & (counts | they_count)
        if self.missing_mismatches:
            total = add_to(total, ones(observed ^ they_observe) * weight)
            both |= observed ^ they_observe
        return [total, add_to(compared, ones(both) * weight)]

    def finish(self, total: Value, compared: Value, whole: Value) -> Value:
        if self.bounds_only:
            total = loosened(total - compared * 1e-13)
        rescaled = total * maximum(1, whole / compared)
        return self.formula(total=total, compared=compared, rescaled=rescaled)

    def patch_function(self, shape: PatchShape) -> Callable[..., Any]:
        down, across, filled, load = shape.down(), shape.across(), shape.filled(), shape.load()
        down_two, across_two = shape.down(2), shape.across(2)
        add_difference, add_coverage = lanewise(self.add_difference), lanewise(self.add_coverage)
        finish = lanewise(self.finish)

        def patch(operands: Any, row: int, column: int, extras: Any, i: int, j: int) -> Any:
            left, right, weights = operands
            total = load(extras, i, j) if len(extras) else filled(0.0)
            for k in range(len(weights.numbers)):
                x, y = down(left.numbers, row, k), across(right.numbers, column, k)
                total = add_difference(total, x, y, weights.factors[k], weights.numbers[k])
            for k in range(len(weights.labels)):
                x, y = down(left.labels, row, k), across(right.labels, column, k)
                total = add_mismatch(total, x, y, weights.labels[k])
            for k in range(len(weights.flags)):
                mine, theirs = down_two(left.flags, row, k), across_two(right.flags, column, k)
                total = add_flags(total, mine, theirs, weights.flags[k])
            sums = total, filled(0.0)
            for k in range(len(weights.coverage)):
                mine = down_two(left.coverage, row, k)
                theirs = across_two(right.coverage, column, k)
                sums = add_coverage(sums, mine, theirs, weights.coverage[k])
            return finish(sums[0], sums[1], weights.whole)

        return patch


@dataclass(frozen=True)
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


class MixedLayout:
    def __init__(self, table: EncodedTable, rules: TermRules, bounds_only: bool = False) -> None:
        terms, packer, spare = TermLayout(table, rules, bounds_only), Packer(table.rows), 0.0
        for block in table.blocks:
            columns = 0
            for part in block.coverage(rules):
                packer.add(*part)
                columns += len(part.observed)
            spare += block.weight * columns - block.whole_weight
        coverage = packer.packed()
        self.panels = TermPanels(terms.numbers, terms.labels, terms.flags.panels, coverage.panels)
        self.weights = TermWeights(
            coverage.total_weight - spare,
            terms.factors,
            terms.number_weights,
            terms.label_weights,
            terms.flags.weights,
            coverage.weights,
        )
        # Columns with the same formula share a pass, unless each needs values for its pairs.
        alone, by_formula = [], defaultdict(list)
        for block, term in terms.extras:
            if block.pair_values(block):
                alone.append((block, ExtraColumns([term])))
            else:
                by_formula[term.formula].append(term)
        self.extras: list[tuple[Block | None, ExtraColumns]] = [*alone]
        self.extras += [(None, ExtraColumns(shared)) for shared in by_formula.values()]


class MixedKernel(TileKernel):
    def __init__(self, variant: MixedVariant, left: MixedLayout, right: MixedLayout) -> None:
        super().__init__(variant, (left.panels, right.panels, right.weights))
        self._passes = [
            (mine, theirs, block.pair_values(reference) if block and reference else None)
            for (block, mine), (reference, theirs) in zip(left.extras, right.extras, strict=True)
        ]

    def extras(self, window: Window, out: Floats) -> Floats:
        for index, (mine, theirs, pair_values) in enumerate(self._passes):
            mine.add(theirs, window, out, not index, pair_values(window) if pair_values else None)
        return out if self._passes else NO_EXTRAS


class MixedFamily(Family[MixedLayout]):
    @property
    def measure(self) -> Mixed:
        return cast(Mixed, self.config.measure)

    def rules(self, is_reference: bool) -> TermRules:
        config, measure = self.config, self.measure
        mismatch = config.option(measure.mismatch_option) if measure.mismatch_option else 1.0
        return TermRules(
            is_reference=is_reference,
            missing_mismatches=config.missing_mismatches,
            skips_absence=config.is_gower,
            ordinals_as_labels=measure.ordinals_as_labels,
            label_mismatch=mismatch,
            binary_mismatch=mismatch if measure.binaries_as_labels else 1.0,
        )

    def fitted(self, reference: EncodedTable) -> MeasureConfig:
        config = self.config
        if "lambda" not in config.measure.options or "lambda" in config.options:
            return config
        deviations = [
            np.std(values[observed])
            for block in reference.of_kind(Numbers)
            if not block.ordinal
            for values, observed in zip(block.standardised(), block.observed, strict=True)
            if observed.any()
        ]
        # With no spread to go by, a lambda of 0 would hide every label.
        default = float(np.mean(deviations)) / 2 if any(deviations) else 1.0
        return replace(config, options={**config.options, "lambda": default})

    def lay_out(self, table: EncodedTable, is_reference: bool) -> MixedLayout:
        return MixedLayout(table, self.rules(is_reference))

    def kernel_of(self, left: MixedLayout, right: MixedLayout) -> TileKernel:
        variant = MixedVariant(self.config.formula, self.config.missing_mismatches)
        return MixedKernel(variant, left, right)

    def bounds(self, left: EncodedTable, right: EncodedTable) -> Bounds:
        config = self.config
        is_exact = right.derived(("has no extra terms", config), lambda: self._has_no_extras(right))
        if is_exact:
            mine, theirs = self.layout_of(left, False), self.layout_of(right, True)
        else:
            mine = MixedLayout(left, self.rules(False), bounds_only=True)
            theirs = right.derived(
                ("bounds", config), lambda: MixedLayout(right, self.rules(True), True)
            )
        variant = MixedVariant(config.formula, config.missing_mismatches, not is_exact)
        weights, degree = theirs.weights, config.formula.p or self.measure.degree
        units = weights.factors * weights.numbers ** (1 / degree)
        kernel = MixedKernel(variant, mine, theirs)
        return Bounds(
            MixedBound(variant),
            mine.panels,
            theirs.panels,
            weights,
            units,
            degree,
            kernel,
            is_exact,
        )

    def listed_values(
        self, left: EncodedTable, right: EncodedTable, rows: Ints, columns: Ints
    ) -> Floats:
        mine, theirs = self.lay_out(left.take(rows), False), self.lay_out(right.take(columns), True)
        kernel, window = self.kernel_of(mine, theirs), Window(0, 0, 1, len(rows))
        out, given = np.zeros((2, 1, padded(len(rows))))
        for (block, own), (_, other) in zip(mine.extras, theirs.extras, strict=True):
            if block:
                name = block.name
                given[0, : len(rows)] = left.column(name).listed_pair_values(
                    right.column(name), rows, columns
                )
            own.add(other, window, out, False, given, shape=LISTED_PAIRS)
        tile_loop(kernel.variant, LISTED_PAIRS)(kernel.operands, out, *window, out)
        return np.asarray(out[0, : len(rows)])

    def _has_no_extras(self, table: EncodedTable) -> bool:
        return not TermLayout(table.take(np.arange(1)), self.rules(True)).extras

    def explain(self, left: EncodedTable, right: EncodedTable) -> list[Explanation]:
        entries = []
        for x, y in zip(left.columns(), right.columns(), strict=True):
            entries.append({"term": float(self._unweighted_terms(x, y)[0, 0])})
            if self.config.is_gower:  # a one_hot column counts for each state that is compared
                entries[-1]["weight"] = float(self._weights_compared(x, y)[0, 0])
        return entries

    def column_shares(self, table: EncodedTable) -> list[float]:
        if not self.config.is_gower:
            return [c.weight * float(np.nansum(self._unweighted_terms(c))) for c in table.columns()]
        compared = sum(self._weights_compared(column, column) for column in table.columns())
        divisors = np.where(compared, compared, 1)
        return [
            float(np.nansum(self._unweighted_terms(c) * self._weights_compared(c, c) / divisors))
            for c in table.columns()
        ]

    def _unweighted_terms(self, left: Block, right: Block | None = None) -> Floats:
        plain = MixedFamily(replace(self.config, similarity=False, sqrt=False))
        return plain.terms_of(left, right) ** (self.config.formula.p or 1)

    def _weights_compared(self, left: Block, right: Block) -> Floats:
        """What one column adds to the denominator of each pair. For a few rows."""
        planes = []
        for block, is_reference in ((left, False), (right, True)):
            parts = list(block.coverage(self.rules(is_reference)))
            observed = np.concatenate([part.observed for part in parts])
            counts = np.concatenate([part.counts for part in parts])
            planes.append((observed * 1.0, (observed & ~counts) * 1.0))
        (observed, empty), (they_observe, theirs_empty) = planes
        times = observed.T @ they_observe - empty.T @ theirs_empty
        if self.config.missing_mismatches:
            times += observed.T @ (1 - they_observe) + (1 - observed).T @ they_observe
        return np.asarray(left.weight * times)
