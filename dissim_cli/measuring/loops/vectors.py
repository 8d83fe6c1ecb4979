"""Laying out rows of numbers for their kernels, and choosing among those."""

import inspect
from dataclasses import replace
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.features import Feature
from dissim_cli.compiled.patches import (
    WIDTH,
    padded,
    to_panels,
)
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.loops import covariance
from dissim_cli.measuring.loops.tiles import Window
from dissim_cli.measuring.loops.vector_kernels import (
    Variant,
    fold,
    fold_each_pair,
    kernel,
    own_totals,
    prepare_rows,
    unchanged,
)


class TileKernel:
    def __init__(self, method: MeasureConfig, left: list[Feature], right: list[Feature]) -> None:
        self._method = method
        measure: Any = method.measure
        degree = method.finish.p if measure.degree == "p" else measure.degree
        self._weights = _per_column(left, [feature.weight for feature in left])
        self._multipliers = self._weights
        if degree:  # subtract raw values, and only then scale
            self._multipliers = self._weights / _per_column(left, _spreads(left)) ** degree
        # Each table is a list of columns or blocks, which are joined only if a measure needs it.
        tables = [[_values(f, raw=bool(degree)) for f in table] for table in _distinct(left, right)]
        if method.origin is not None:
            unit = np.sqrt(self._weights)[:, None]
            tables = [[(np.vstack(table) - method.origin) * unit] for table in tables]
            self._multipliers = np.ones_like(self._weights)
        elif _has_norms(measure):
            tables = [[_near_one(np.vstack(table))] for table in tables]

        has_gaps = not all(f.seen.all() for table in _distinct(left, right) for f in table)
        self._every_pair = measure.prepare_pair is not None and not measure.whitened
        by_pair = measure.prepare is not None or measure.prepare_pair is not None
        self._variant = Variant(method.finish, weighted=bool((self._multipliers != 1).any()))
        self._rows = None
        if self._every_pair or (by_pair and has_gaps):
            self._rows = [np.vstack(table).T.copy() for table in tables]
        elif has_gaps:
            self._variant = replace(self._variant, masks_gaps=True, counts_weight=True)
        self._whole_weight = float(np.cumsum(self._weights)[-1])  # in the kernel's order
        panels = [self._lay_out(table) for table in tables]
        self._panels = (*panels[0], *panels[-1])

    def _lay_out(self, blocks: list[Floats]) -> tuple[Floats, Floats]:
        measure: Any = self._method.measure
        count = blocks[0].shape[-1]
        if measure.whitened:
            blocks = [_products(covariance.whitening(self._method.covariance), blocks[0])]
        if measure.prepare:
            rows = np.vstack(blocks).T.copy()
            incomplete = np.isnan(rows).any(axis=1)
            kernel(prepare_rows, self._variant)(rows, self._weights)
            rows[incomplete] = np.nan
            blocks = [rows.T]
        panels, own = to_panels(blocks, count), np.zeros((padded(count) // WIDTH, WIDTH))
        if _has_norms(measure) and not self._variant.counts_weight:
            kernel(own_totals, self._variant)(panels, self._weights, own)
        return panels, own[:, None]

    def fill(self, window: Window, out: Floats) -> bool:
        columns = self._multipliers, self._weights, self._whole_weight
        undefined = self._every_pair or kernel(fold, self._variant)(
            *self._panels, *columns, *window, out
        )
        if undefined and self._rows:
            matrix = self._method.covariance
            kernel(fold_each_pair, replace(self._variant, counts_weight=True))(
                self._rows[0],
                self._rows[-1],
                self._weights,
                self._whole_weight,
                np.empty((0, 0)) if matrix is None else matrix,
                self._every_pair,
                *window,
                out,
            )
            return bool(np.isnan(out[: window.height, : window.width]).any())
        return bool(undefined)


def _distinct(left: list[Feature], right: list[Feature]) -> list[list[Feature]]:
    return [left] if right is left else [left, right]


def _per_column(features: list[Feature], values: list[float]) -> Floats:
    counts = [len(np.atleast_2d(feature.seen)) for feature in features]
    return np.repeat(np.array(values, np.float64), counts)


def _spreads(features: list[Any]) -> list[float]:
    return [feature.spread or 1.0 for feature in features]


def _stack(features: list[Any]) -> Floats:
    """Columns by rows."""
    return np.vstack([_values(feature, raw=False) for feature in features])


def _values(feature: Any, raw: bool) -> Floats:
    unscaled = (feature.centre, feature.spread) == (0, 1)
    is_raw = unscaled or (raw and feature.spread)
    return np.asarray(feature.values if is_raw else feature.standardised())


def _has_norms(measure: Any) -> bool:
    return "norms" in inspect.signature(measure.similarity or measure.dissimilarity).parameters


def _near_one(columns: Floats) -> Floats:
    """Scale each row by a power of two, which is exact, so that its norm cannot overflow."""
    largest = np.fmax(np.fmax.reduce(columns), -np.fmin.reduce(columns))
    extreme = (largest > 1e50) | (largest < 1e-50)
    return np.ldexp(columns, -np.frexp(largest)[1] * extreme) if extreme.any() else columns


def _products(first: Floats, second: Floats) -> Floats:
    """The matrix product of first's transpose and second. BLAS would round it by batch size."""
    variant = Variant(MeasureConfig("cosine").finish, weighted=False, terms_only=True)
    return _totals(variant, first, second)


def _totals(variant: Variant, first: Floats, second: Floats) -> Floats:
    ones = np.ones(len(first))
    panels = [
        to_panels([part], part.shape[1]) for table in (first, second) for part in (table, table[:1])
    ]
    window = Window(0, 0, first.shape[1], second.shape[1])
    out = np.empty((padded(window.height), padded(window.width)))
    kernel(fold, variant)(*panels, ones, ones, 1.0, *window, out)
    return out[: window.height, : window.width]


def fit(method: MeasureConfig, reference: list[Feature]) -> MeasureConfig:
    if not getattr(method.measure, "whitened", False):
        return method
    columns = _stack(reference)
    complete = columns[:, ~np.isnan(columns).any(axis=0)]
    matrix = covariance.of_rows(complete, [feature.name for feature in reference])
    return replace(method, covariance=matrix, origin=complete[:, :1].copy())


def column_terms(
    method: MeasureConfig, left: list[Feature], right: list[Feature]
) -> list[dict[str, Any]]:
    """What each column adds to `total` before its weight, once the pair's rows are prepared."""
    measure: Any = method.measure
    x, y = _stack(left)[:, 0], _stack(right)[:, 0]
    shared = np.flatnonzero(~np.isnan(x - y))
    x, y, weights = x[shared], y[shared], np.array([left[k].weight for k in shared])
    terms = np.full(len(left), np.nan)
    if len(shared):
        with np.errstate(all="ignore"):
            for row in (x, y):
                (measure.prepare or unchanged)(row, weights)
            unit = np.sqrt(weights) if measure.whitened else 1.0
            x, y = x * unit, y * unit
            (measure.prepare_pair or unchanged)(x, y, weights, shared, method.covariance)
        variant = Variant(method.finish, weighted=False, terms_only=True)
        for k, first, second in zip(shared, x / unit, y, strict=True):
            terms[k] = _totals(variant, np.array([[first]]), np.array([[second]]))[0, 0]
    return [{"term": term} for term in terms.tolist()]
