"""Laying out rows of numbers for their kernels, and choosing among those."""

from dataclasses import replace
from functools import cached_property, partial
from typing import cast

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.compiled.arithmetic import Value, minimum, where
from dissim_cli.compiled.panels import PATCH_ROWS, WIDTH, padded, to_panels
from dissim_cli.compiled.patches import PatchShape
from dissim_cli.compiled.tiles import Window
from dissim_cli.frozen import frozen
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.loops import covariance
from dissim_cli.measuring.loops.bounds import BoundFormula, TermPanels, TermWeights, loosened
from dissim_cli.measuring.loops.family import Bounds, Explanation, Family, TileKernel
from dissim_cli.measuring.loops.pair_kernels import pair_by_pair, row_preparer
from dissim_cli.measuring.loops.vector_kernels import (
    CentredVariant,
    VectorPanels,
    VectorVariant,
    VectorWeights,
    own_totals,
)
from dissim_cli.measuring.row_functions import centre, unchanged
from dissim_cli.measuring.vectors import VectorMeasure


class VectorLayout:
    def __init__(self, family: "VectorFamily", table: EncodedTable, panel_width: int) -> None:
        self._config, self._measure = config, measure = family.config, family.measure
        self.is_complete, self._rows = table.is_complete, table.rows
        if config.origin is not None:
            values, owners, counted = covariance.variables(table, config.label_counts)
            weights = table.weights[owners]
            self._blocks = [(values - config.origin) * np.sqrt(weights)[:, None]]
            self.weights = VectorWeights.of(weights * counted, np.ones_like(weights))
        else:
            self._blocks = [family.cells_of(block) for block in table.of_kind(Numbers)]
            self.weights = family.weights_of(table)
        if measure.uses_norms:
            values = _joined(self._blocks)
            largest = np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values))
            powers = powers_towards_one(largest)
            self._blocks = [np.ldexp(values, powers) if powers.any() else values]
        weighted = bool((self.weights.multipliers != 1).any())
        self.variant = VectorVariant(config.formula, weighted, panel_width=panel_width)

    @cached_property
    def unprepared(self) -> VectorPanels:
        return _without_norms(self._blocks, self._rows, self.variant.panel_width)

    @cached_property
    def by_row(self) -> Floats:
        return np.ascontiguousarray(_joined(self._blocks).T)

    @cached_property
    def panels(self) -> VectorPanels:
        """With norms of 0, for a loop that needs none or adds them up for each pair."""
        blocks = self._blocks
        if self._measure.whitened:
            blocks = [_products(covariance.whitening(self._config.covariance), blocks[0])]
        if self._measure.prepare:
            rows = _joined(blocks).T.copy()
            incomplete = np.isnan(rows).any(axis=1)
            row_preparer(self._config.formula)(rows, self.weights.weights)
            rows[incomplete] = np.nan
            blocks = [rows.T]
        return _without_norms(blocks, self._rows, self.variant.panel_width)

    @cached_property
    def panels_with_norms(self) -> VectorPanels:
        if not self._measure.uses_norms:
            return self.panels
        own = np.zeros_like(self.panels.own)
        own_totals(self.variant)(self.panels.values, self.weights.weights, own.reshape(-1, WIDTH))
        return VectorPanels(self.panels.values, own)


class PairByPairKernel(TileKernel):
    """Takes complete pairs in patches, if the measure allows, and the others one at a time."""

    def __init__(self, family: "VectorFamily", left: VectorLayout, right: VectorLayout) -> None:
        operands = left.panels_with_norms, right.panels_with_norms, right.weights
        super().__init__(right.variant, operands)
        self._every_pair, matrix = family.prepares_every_pair, family.config.covariance
        self._fill_pairs = pair_by_pair(replace(right.variant, counts_weight=True))
        self._arguments = (
            *(left.by_row, right.by_row, right.weights),
            np.empty((0, 0)) if matrix is None else matrix,
            self._every_pair,
        )

    def fill(self, window: Window, out: Floats) -> bool:
        if not (self._every_pair or super().fill(window, out)):
            return False
        self._fill_pairs(*self._arguments, *window, out)
        return bool(np.isnan(out[: window.height, : window.width]).any())


@frozen
class VectorBound(BoundFormula):
    """For a sum of powers of differences. Missing cells only scale a value up, so add nothing."""

    variant: VectorVariant

    def add_difference(
        self, total: Value, x: Value, y: Value, factor: Value, weight: Value
    ) -> Value:
        sums: list[Value] = replace(self.variant, masks_missing=True).step(
            [total] * 5, x, y, factor, weight
        )
        return sums[0]

    def finish(self, total: Value, compared: Value, whole: Value) -> Value:
        if self.variant.formula.measure.is_norm:  # past these, the kernel takes other steps
            total = where(total < 1e-270, 0, minimum(total, 1e270))
        total = loosened(total) if self.variant.scales_first else total
        return self.variant.finish(total, total, total, total, whole, whole)


class CentredKernel(TileKernel):
    """Takes the rows as centred whole, and then redoes the patches that have an incomplete pair."""

    def __init__(self, left: VectorLayout, right: VectorLayout) -> None:
        whole = right.variant
        variant = CentredVariant(
            whole.formula,
            whole.weighted,
            masks_missing=True,
            counts_weight=True,
            panel_width=whole.panel_width,
        )
        super().__init__(variant, (left.unprepared, right.unprepared, right.weights))
        operands = left.panels_with_norms, right.panels_with_norms, right.weights
        self._whole_rows = TileKernel(whole, operands)

    def extras(self, window: Window, out: Floats) -> Floats:
        self._whole_rows.fill(window, out)
        return out


class VectorFamily(Family[VectorLayout]):
    @property
    def measure(self) -> VectorMeasure:
        return cast(VectorMeasure, self.config.measure)

    @property
    def degree(self) -> float | None:
        degree = self.measure.degree
        return self.config.formula.p if isinstance(degree, str) else degree

    @property
    def prepares_every_pair(self) -> bool:
        return self.measure.prepare_pair is not None and not self.measure.whitened

    def fitted(self, reference: EncodedTable) -> MeasureConfig:
        if self.measure.whitened:
            counts = covariance.count_labels(reference)
            matrix, origin = covariance.of_rows(reference, counts)
            return replace(self.config, covariance=matrix, origin=origin, label_counts=counts)
        if self.measure.over_masses:
            totals = np.concatenate([block.totals() for block in reference.of_kind(Numbers)])
            return replace(self.config, masses=totals / (totals.sum() or 1))
        return self.config

    def cells_of(self, block: Numbers) -> Floats:
        """With a `degree`, raw values are subtracted and only then scaled."""
        return block.raw() if self.degree else self._transformed(block.standardised())

    def weights_of(self, table: EncodedTable) -> VectorWeights:
        weights = table.weights
        if not (degree := self.degree):
            return VectorWeights.of(weights, self._over_masses(weights))
        blocks = table.of_kind(Numbers)
        spreads = np.concatenate([np.where(b.spreads == 0, 1, b.spreads) for b in blocks])
        units = weights ** (1 / degree) / spreads
        scales_first = VectorVariant(self.config.formula, weighted=True).scales_first
        return VectorWeights.of(
            weights, units if scales_first else weights / spreads**degree, units
        )

    def _transformed(self, values: Floats) -> Floats:
        if not self.measure.of_logarithms:
            return values
        # This is short of log(x + pseudocount) by a constant, which centring removes. 0 stays 0.
        pseudocount = self.config.option("pseudocount")
        return np.log1p(values / pseudocount) if pseudocount else np.log(values)

    def _over_masses(self, per_column: Floats) -> Floats:
        """A column that holds nothing in the reference adds nothing."""
        masses = self.config.masses
        return per_column if masses is None else per_column / np.where(masses > 0, masses, np.inf)

    def lay_out(self, table: EncodedTable, is_reference: bool) -> VectorLayout:
        # In wider panels a patch would skip cache lines, and a wide table take half as long again.
        return VectorLayout(self, table, PatchShape.holding(1).width)

    def kernel_of(self, left: VectorLayout, right: VectorLayout) -> TileKernel:
        if left.is_complete and right.is_complete and not self.prepares_every_pair:
            operands = left.panels_with_norms, right.panels_with_norms, right.weights
            return TileKernel(right.variant, operands)
        if self.measure.prepare is centre:
            return CentredKernel(left, right)
        if self.measure.prepare or self.measure.prepare_pair:
            return PairByPairKernel(self, left, right)
        variant = replace(right.variant, masks_missing=True, counts_weight=True)
        return TileKernel(variant, (left.panels, right.panels, right.weights))

    def bounds(self, left: EncodedTable, right: EncodedTable) -> Bounds | None:
        if not (degree := self.degree):
            return None
        queries, rows = (  # the tree reads whole strips
            table.derived(("tree layout", self.config), partial(VectorLayout, self, table, WIDTH))
            for table in (left, right)
        )
        kernel = self.kernel_of(queries, rows)
        mine, theirs, own = kernel.operands
        weights = TermWeights(own.whole, factors=own.multipliers, numbers=own.weights)
        formula = VectorBound(VectorVariant(self.config.formula, rows.variant.weighted))
        panels = TermPanels(mine.values), TermPanels(theirs.values)
        return Bounds(formula, *panels, weights, own.units, degree, kernel)

    def of_squares(self, left: EncodedTable, right: EncodedTable) -> MeasureConfig | None:
        if not self.measure.squared_as or self.config.sqrt:
            return None
        are_safe = (
            table.derived(("safe squares", self.config), partial(self._has_safe_squares, table))
            for table in (left, right)
        )
        return replace(self.config, name=self.measure.squared_as) if all(are_safe) else None

    def _has_safe_squares(self, table: EncodedTable) -> bool:
        """Whether no sum of squared differences can underflow or overflow."""
        parts = [self.weights_of(table).multipliers, *map(self.cells_of, table.of_kind(Numbers))]
        return all(
            not ((sizes > 1e50) | ((sizes < 1e-50) & (sizes > 0))).any()
            for sizes in map(abs, parts)
        )

    def explain(self, left: EncodedTable, right: EncodedTable) -> list[Explanation]:
        """What each column adds to `total` before its weight, once the pair's rows are prepared."""
        measure, config = self.measure, self.config
        (x, owners, _), (y, _, _) = (
            covariance.variables(row, config.label_counts) for row in (left, right)
        )
        x, y = self._transformed(x[:, 0]), self._transformed(y[:, 0])
        shared = np.flatnonzero(~np.isnan(x - y))
        x, y, owners = x[shared], y[shared], owners[shared]
        terms, weights = np.full(left.width, np.nan), left.weights[owners]
        if len(shared):
            with np.errstate(all="ignore"):
                for row in (x, y):
                    (measure.prepare or unchanged)(row, weights)
                unit = np.sqrt(weights) if measure.whitened else 1.0
                x, y = x * unit, y * unit
                (measure.prepare_pair or unchanged)(x, y, weights, shared, config.covariance)
            terms[owners] = 0
            for k, first, second in zip(owners, x / unit, y, strict=True):
                terms[k] += _totals(config, np.array([[first]]), np.array([[second]]))[0, 0]
        return [{"term": term} for term in self._over_masses(terms).tolist()]

    def column_shares(self, table: EncodedTable) -> list[float] | None:
        if not (degree := self.degree) or self.measure.largest:
            return None
        differences = VectorFamily(MeasureConfig("manhattan"))
        return [
            column.weight * float(np.nansum(differences.terms_of(column) ** degree))
            for column in table.columns()
        ]


def _joined(blocks: list[Floats]) -> Floats:
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


def _without_norms(blocks: list[Floats], rows: int, width: int = WIDTH) -> VectorPanels:
    own = np.zeros((padded(rows) // width, 1, width))
    return VectorPanels(to_panels(blocks, rows, width=width), own)


def powers_towards_one(largest: Floats) -> Ints:
    """Given each row's largest magnitude: a power of two that keeps its norm from overflowing."""
    return np.asarray(-np.frexp(largest)[1] * ((largest > 1e50) | (largest < 1e-50)))


def _products(first: Floats, second: Floats) -> Floats:
    """The matrix product of first's transpose and second. BLAS would round it by batch size."""
    return _totals(MeasureConfig("cosine"), first, second)


def _totals(config: MeasureConfig, first: Floats, second: Floats) -> Floats:
    """The unweighted sums of a measure's terms, between two arrays of columns by rows."""
    ones = np.ones(len(first))
    left, right = (_without_norms([table], table.shape[1]) for table in (first, second))
    window = Window(0, 0, first.shape[1], second.shape[1])
    out = np.empty((window.height + PATCH_ROWS, padded(window.width)))
    variant = VectorVariant(config.formula, weighted=False, terms_only=True)
    TileKernel(variant, (left, right, VectorWeights(ones, ones, ones, 1.0))).fill(window, out)
    return out[: window.height, : window.width]
