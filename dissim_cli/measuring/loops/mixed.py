"""Laying out a table for Gower and the other mixed measures, and choosing their kernel."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np

from dissim_cli.arrays import Floats, Ints, reduce_columns
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.blocks.terms import TermRules, reciprocals
from dissim_cli.compiled.panels import joined_if_short, padded, to_panels
from dissim_cli.compiled.patches import LISTED_PAIRS
from dissim_cli.compiled.tiles import Window
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.loops.bits import Packer
from dissim_cli.measuring.loops.bounds import (
    NO_WEIGHTS,
    TermPanels,
    TermWeights,
    WeightGroups,
)
from dissim_cli.measuring.loops.extra_terms import ExtraColumns
from dissim_cli.measuring.loops.family import (
    NO_EXTRAS,
    Bounds,
    Explanation,
    Family,
    TileKernel,
    tile_loop,
)
from dissim_cli.measuring.loops.layout import (
    TermLayout,
)
from dissim_cli.measuring.loops.marked import factors_for_marked, mark
from dissim_cli.measuring.loops.mixed_kernels import (
    CAREFUL,
    MARKED,
    PLAIN,
    MixedBound,
    MixedVariant,
)
from dissim_cli.measuring.mixed import Mixed

_FEW_ROWS = 2
"""For so few, choosing a quicker loop takes longer than it saves."""


class MixedLayout:
    def __init__(
        self, table: EncodedTable, rules: TermRules, is_capped: bool, bounds_only: bool = False
    ) -> None:
        self._is_capped = is_capped
        self.terms = terms = TermLayout(table, rules, np.uint16, bounds_only)
        packer, spare = Packer(table.rows, np.uint16), 0.0
        for block in table.blocks:
            columns = 0
            for part in block.coverage(rules):
                packer.add(*part)
                columns += len(part.observed)
            spare += block.weight * columns - block.whole_weight
        self._coverage, self._spare_weight = packer.packed(), spare
        self.spreads = np.concatenate([NO_WEIGHTS, *(term.spreads for term in terms.differences)])
        self._values = joined_if_short([term.values for term in terms.differences])
        # Columns with the same formula share a pass, unless each needs values for its pairs.
        alone, by_formula = [], defaultdict(list)
        for block, term in terms.extras:
            if block.pair_values(block):
                alone.append((block, ExtraColumns([term])))
            else:
                by_formula[term.formula].append(term)
        self.extras: list[tuple[Block | None, ExtraColumns]] = [*alone]
        self.extras += [(None, ExtraColumns(shared)) for shared in by_formula.values()]

    def panels(self, many_labels: bool, marked: bool = False) -> TermPanels:
        numbers = self.marked_numbers if marked else self._numbers
        assert numbers is not None
        labels, flags = self.terms.labels(many_labels), self.terms.flags.panels
        return TermPanels(numbers, labels, flags, self._coverage.panels)

    @cached_property
    def _numbers(self) -> Floats:
        return to_panels(self._values, self.terms.rows)

    @cached_property
    def marked_numbers(self) -> Floats | None:
        numbers = to_panels(self._values, self.terms.rows)
        return numbers if mark(numbers) else None

    @cached_property
    def has_missing(self) -> bool:
        return any(np.isnan(part).any() for part in self._values)

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        lows, highs = (
            np.concatenate([NO_WEIGHTS, *(reduce_columns(end, part) for part in self._values)])
            for end in (np.fmin, np.fmax)
        )
        return lows, highs

    @cached_property
    def number_weights(self) -> Floats:
        return np.array([t.weight for t in self.terms.differences for _ in t.spreads], np.float64)

    @cached_property
    def weights(self) -> TermWeights:
        coverage, terms, weights = self._coverage, self.terms, self.number_weights
        groups = WeightGroups.of(terms.label_weights, terms.flags.weights, coverage.weights)
        assert len(groups.weights), "the loop reads the first group unasked"
        whole = float(coverage.total_weight - self._spare_weight)
        if self._is_capped:
            return TermWeights(whole, groups, reciprocals(self.spreads, weights), self.spreads)
        return TermWeights(whole, groups, reciprocals(self.spreads), weights)

    @cached_property
    def marked_weights(self) -> TermWeights | None:
        factors = factors_for_marked(self.weights.factors)
        return None if factors is None else self.weights._replace(factors=factors)


def _care_for(left: MixedLayout, right: MixedLayout, is_capped: bool) -> int:
    """The quickest loop that is right for these numbers."""
    if left.terms.rows <= _FEW_ROWS:
        return CAREFUL
    if is_capped:
        (lows, highs), (their_lows, their_highs) = left.extremes, right.extremes
        with np.errstate(over="ignore"):
            if (np.fmax(highs - their_lows, their_highs - lows) > right.spreads).any():
                return CAREFUL
    if not (left.has_missing or right.has_missing):
        return PLAIN
    needed = right.marked_weights, left.marked_numbers, right.marked_numbers
    return CAREFUL if any(part is None for part in needed) else MARKED


class MixedKernel(TileKernel):
    def __init__(
        self,
        config: MeasureConfig,
        left: MixedLayout,
        right: MixedLayout,
        bounds_only: bool = False,
    ) -> None:
        many = left.terms.has_many_labels or right.terms.has_many_labels
        is_capped = config.formula.measure.is_capped
        weighted = is_capped or bool((right.number_weights != 1).any())
        self.mixed = MixedVariant(
            config.formula, config.missing_mismatches, many, bounds_only, weighted
        )
        care = _care_for(left, right, is_capped)
        weights = right.marked_weights if care == MARKED else right.weights
        panels = (side.panels(many, care == MARKED) for side in (left, right))
        super().__init__(self.mixed, (*panels, weights, care))
        self._passes = [
            (mine, theirs, block.pair_values(reference) if block and reference else None)
            for (block, mine), (reference, theirs) in zip(left.extras, right.extras, strict=True)
        ]

    def extras(self, window: Window, out: Floats) -> Floats:
        for index, (mine, theirs, pair_values) in enumerate(self._passes):
            mine.add(theirs, window, out, not index, pair_values(window) if pair_values else None)
        return out if self._passes else NO_EXTRAS


def deviations_behind_lambda(reference: EncodedTable) -> list[float]:
    return [
        float(np.std(values[observed]))
        for block in reference.of_kind(Numbers)
        if not block.ordinal
        for values, observed in zip(block.standardised(), block.observed, strict=True)
        if observed.any()
    ]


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
        deviations = deviations_behind_lambda(reference)
        # With no spread to go by, a lambda of 0 would hide every label.
        default = float(np.mean(deviations)) / 2 if any(deviations) else 1.0
        return replace(config, options={**config.options, "lambda": default})

    def lay_out(
        self, table: EncodedTable, is_reference: bool, bounds_only: bool = False
    ) -> MixedLayout:
        return MixedLayout(table, self.rules(is_reference), self.measure.is_capped, bounds_only)

    def kernel_of(self, left: MixedLayout, right: MixedLayout) -> TileKernel:
        return MixedKernel(self.config, left, right)

    def bounds(self, left: EncodedTable, right: EncodedTable) -> Bounds:
        config = self.config
        is_exact = right.derived(("has no extra terms", config), lambda: self._has_no_extras(right))
        if is_exact:
            mine, theirs = self.layout_of(left, False), self.layout_of(right, True)
        else:
            mine = self.lay_out(left, False, bounds_only=True)
            theirs = right.derived(("bounds", config), lambda: self.lay_out(right, True, True))
        kernel = MixedKernel(config, mine, theirs, bounds_only=not is_exact)
        degree = config.formula.p or self.measure.degree
        units = theirs.number_weights ** (1 / degree) / theirs.spreads
        queries, rows = (side.panels(kernel.mixed.many_labels) for side in (mine, theirs))
        return Bounds(
            MixedBound(kernel.mixed), queries, rows, theirs.weights, units, degree, kernel, is_exact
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
        tile_loop(kernel.variant, LISTED_PAIRS)(kernel.operands, out, *window, False, out)
        return np.asarray(out[0, : len(rows)])

    def _has_no_extras(self, table: EncodedTable) -> bool:
        return not TermLayout(table.take(np.arange(1)), self.rules(True), np.uint16).extras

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
