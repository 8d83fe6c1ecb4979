"""The loop for Gower and the other mixed measures."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.features import Categories, Feature, Indicators, Numbers
from dissim_cli.compiled.arithmetic import Value, add_to, maximum, ones
from dissim_cli.compiled.kernel import OPEN, Kernel, OutMatrix2D, Panels, Vector, WordPanels
from dissim_cli.compiled.patches import (
    HEIGHT,
    WIDTH,
    across,
    across_two,
    any_nan,
    down,
    down_two,
    lanewise,
    load,
    patch_of,
    store,
    to_panels,
)
from dissim_cli.measuring.config import KernelFormula, MeasureConfig
from dissim_cli.measuring.loops.bits import Bit, binaries, flag_bits, pack
from dissim_cli.measuring.loops.gower_terms import addends, reciprocal
from dissim_cli.measuring.loops.labels import add_mismatch, label_panels
from dissim_cli.measuring.loops.tiles import Window, one_value

add_gap = add_coverage = finish = OPEN


def _mixed(
    left_numbers: Panels, left_labels: Panels, left_flags: WordPanels, left_cover: WordPanels,
    right_numbers: Panels, right_labels: Panels, right_flags: WordPanels, right_cover: WordPanels,
    factors: Vector, number_weights: Vector, label_weights: Vector, flag_weights: Vector,
    cover_weights: Vector, whole_weight: float, fresh: bool,
    top: int, start: int, height: int, width: int, out: OutMatrix2D,
) -> bool:  # fmt: skip
    undefined = False
    for j in range(0, width, WIDTH):
        for i in range(0, height, HEIGHT):
            row, column = top + i, start + j
            total = patch_of(0.0) if fresh else load(out, i, j)
            for k in range(len(number_weights)):
                x, y = down(left_numbers, row, k), across(right_numbers, column, k)
                total = add_gap(total, x, y, factors[k], number_weights[k])
            for k in range(len(label_weights)):
                x, y = down(left_labels, row, k), across(right_labels, column, k)
                total = add_mismatch(total, x, y, label_weights[k])
            for k in range(len(flag_weights)):
                mine, theirs = down_two(left_flags, row, k), across_two(right_flags, column, k)
                total = _add_flags(total, mine, theirs, flag_weights[k])
            sums = total, patch_of(0.0)
            for k in range(len(cover_weights)):
                mine, theirs = down_two(left_cover, row, k), across_two(right_cover, column, k)
                sums = add_coverage(sums, mine, theirs, cover_weights[k])
            values = finish(sums[0], sums[1], whole_weight)
            undefined |= any_nan(values)
            store(out, i, j, values)
    return undefined


@lanewise
def _add_flags(total: Value, mine: list[Value], theirs: list[Value], weight: Value) -> Value:
    (present, absent), (their_present, their_absent) = mine, theirs
    return add_to(total, ones(present & their_absent | absent & their_present) * weight)


@cache
def _kernel(formula: KernelFormula, gaps_mismatch: bool) -> Kernel:
    def add_gap(total: Value, x: Value, y: Value, factor: Value, weight: Value) -> Value:
        gap = maximum(abs(x - y) * factor, 0)  # NaN, from a missing cell, becomes 0
        return add_to(total, formula.measure.term(gap, formula.p) * weight)

    def add_coverage(sums: list[Value], mine: Any, theirs: Any, weight: Value) -> list[Value]:
        (total, compared), (seen, counts), (they_see, they_count) = sums, mine, theirs
        both = seen & they_see & (counts | they_count)
        if gaps_mismatch:
            total = add_to(total, ones(seen ^ they_see) * weight)
            both |= seen ^ they_see
        return [total, add_to(compared, ones(both) * weight)]

    def finish(total: Value, compared: Value, whole: Value) -> Value:
        return formula(
            total=total, compared=compared, rescaled=total * maximum(1, whole / compared)
        )

    parts = {part.__name__: lanewise(part) for part in (add_gap, add_coverage, finish)}
    return Kernel(_mixed, f"{formula} {gaps_mismatch}", **parts)


class TileKernel:
    def __init__(self, method: MeasureConfig, left: list[Feature], right: list[Feature]) -> None:
        self._variant = method.finish, method.gaps_mismatch and method.is_gower
        mine = _Layout(method, left, is_reference=False)
        theirs = mine if right is left else _Layout(method, right, is_reference=True)
        self._arguments = (*mine.panels, *theirs.panels, *mine.columns)
        self._addends = addends(left, right)

    def fill(self, window: Window, out: Floats) -> bool:
        for index, (addend, given) in enumerate(self._addends):
            addend.add(window, out, not index, given.fill(window) if given else None)
        return bool(_kernel(*self._variant)(*self._arguments, not self._addends, *window, out))


class _Layout:
    """One table as the kernel takes it."""

    def __init__(self, method: MeasureConfig, features: list[Feature], is_reference: bool) -> None:
        measure: Any = method.measure
        rows = len(features[0].seen)
        mismatch = method.option(measure.mismatch_option) if measure.mismatch_option else 1.0
        numbers, labels, label_weights = list[Numbers](), list[Feature](), list[float]()
        for feature in features:
            if isinstance(feature, Numbers):
                as_label = feature.ordinal and measure.ordinals_as_labels
                if feature.spread and not as_label:
                    numbers.append(feature)
                else:  # a column that is constant in the reference also scores 0 or 1
                    labels.append(feature)
                    label_weights.append(feature.weight * (mismatch if as_label else 1))
            elif type(feature) is Categories:
                labels.append(feature)
                label_weights.append(feature.weight * mismatch)
        factor = mismatch if measure.binaries_as_labels else 1
        flags = pack(flag_bits(features, is_reference, method.gaps_mismatch, factor), rows)
        cover = pack(_coverage(method, features, is_reference), rows)
        spare_states = sum(f.weight for f in features if isinstance(f, Indicators))
        self.panels = (
            to_panels([feature.values for feature in numbers], rows),
            label_panels(labels, rows),
            flags.panels,
            cover.panels,
        )
        self.columns = (
            np.array([reciprocal(feature.spread) for feature in numbers], np.float64),
            np.array([feature.weight for feature in numbers], np.float64),
            np.array(label_weights, np.float64),
            flags.weights,
            cover.weights,
            cover.total_weight - spare_states,
        )


def _coverage(method: MeasureConfig, features: list[Feature], is_reference: bool) -> Iterator[Bit]:
    """Where a column is seen, and where it counts even if the other row's cell is absent."""
    skips = method.is_gower
    for feature in features:
        if isinstance(feature, Indicators):
            for present, seen in binaries(feature, is_reference, method.gaps_mismatch):
                yield Bit(feature.weight, seen, present if skips else seen)
        elif skips and feature.absent is not None:
            yield Bit(feature.weight, feature.seen, ~feature.absent)
        else:
            yield Bit(feature.weight, feature.seen, feature.seen)


def fit(method: MeasureConfig, reference: list[Feature]) -> MeasureConfig:
    if "lambda" not in method.measure.options or "lambda" in method.options:
        return method
    deviations = [
        np.std(feature.standardised()[feature.seen])
        for feature in reference
        if isinstance(feature, Numbers) and not feature.ordinal and feature.seen.any()
    ]
    # With no spread to go by, a lambda of 0 would hide every label.
    default = float(np.mean(deviations)) / 2 if any(deviations) else 1.0
    return replace(method, options={**method.options, "lambda": default})


def column_terms(
    method: MeasureConfig, left: list[Feature], right: list[Feature]
) -> list[dict[str, Any]]:
    alone, power = replace(method, similarity=False, sqrt=False), method.finish.p or 1
    entries = []
    for x, y in zip(left, right, strict=True):
        comparer = TileKernel(alone, [replace(x, weight=1.0)], [replace(y, weight=1.0)])
        entries.append({"term": one_value(comparer) ** power})
        if method.is_gower:  # a one_hot column counts once for each of its states that is compared
            entries[-1]["weight"] = float(weights_compared(method, x, y)[0, 0])
    return entries


def weights_compared(method: MeasureConfig, left: Feature, right: Feature) -> Floats:
    """What one column adds to the denominator of each pair. For a few rows, to explain them."""
    planes = []
    for feature, is_reference in ((left, False), (right, True)):
        _, seen, counts = map(
            np.array, zip(*_coverage(method, [feature], is_reference), strict=True)
        )
        planes.append((seen * 1.0, (seen & ~counts) * 1.0))
    (seen, empty), (they_see, theirs_empty) = planes
    times = seen.T @ they_see - empty.T @ theirs_empty
    if method.gaps_mismatch:
        times += seen.T @ (1 - they_see) + (1 - seen).T @ they_see
    return np.asarray(left.weight * times)
