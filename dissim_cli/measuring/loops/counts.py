"""The loop that counts a, b, c and d for every coefficient."""

import math
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.features import Categories, Feature, Sets
from dissim_cli.compiled.arithmetic import Value, add_to, known, maximum, minimum, ones, sqrt, where
from dissim_cli.compiled.kernel import (
    OPEN,
    Kernel,
    Matrix2D,
    OutMatrix2D,
    Panels,
    Vector,
    WordPanels,
)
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
)
from dissim_cli.measuring.config import KernelFormula, MeasureConfig
from dissim_cli.measuring.loops.bits import Packed, flag_bits, pack
from dissim_cli.measuring.loops.extra_terms import ExtraTerm, Overlaps
from dissim_cli.measuring.loops.labels import add_match, add_mismatch, label_panels
from dissim_cli.measuring.loops.tiles import Window, for_both, one_value, scratch_tile

add_flags = complete_counts = finish = OPEN


def _count(
    left_flags: WordPanels, right_flags: WordPanels, flag_weights: Vector,
    left_sizes: Panels, right_sizes: Panels, whole_weight: float,
    left_labels: Panels, right_labels: Panels, label_weights: Vector,
    sets_a: Matrix2D, sets_b: Matrix2D, sets_c: Matrix2D, sets_d: Matrix2D, has_sets: bool,
    top: int, start: int, height: int, width: int, out: OutMatrix2D,
) -> bool:  # fmt: skip
    undefined, zero = False, patch_of(0.0)
    for j in range(0, width, WIDTH):
        for i in range(0, height, HEIGHT):
            row, column = top + i, start + j
            counts = zero, zero, zero, zero
            for k in range(len(flag_weights)):
                mine, theirs = down_two(left_flags, row, k), across_two(right_flags, column, k)
                counts = add_flags(counts, mine, theirs, flag_weights[k])
            x, y = down(left_sizes, row, 0), across(right_sizes, column, 0)
            counts = complete_counts(counts, x, y, whole_weight)
            if has_sets:
                a, b = load(sets_a, i, j), load(sets_b, i, j)
                counts = _add_counts(counts, (a, b, load(sets_c, i, j), load(sets_d, i, j)))
            matches = mismatches = zero
            for k in range(len(label_weights)):
                x, y = down(left_labels, row, k), across(right_labels, column, k)
                matches = add_match(matches, x, y, label_weights[k])
                mismatches = add_mismatch(mismatches, x, y, label_weights[k])
            values = finish(counts[0], counts[1], counts[2], counts[3], matches, mismatches)
            undefined |= any_nan(values)
            store(out, i, j, values)
    return undefined


@lanewise
def _add_counts(counts: list[Value], more: list[Value]) -> list[Value]:
    return [count + extra for count, extra in zip(counts, more, strict=True)]


@cache
def _kernel(formula: KernelFormula, from_sizes: bool) -> Kernel:
    """With no gaps and whole weights, b, c and d follow exactly from a and the rows' sizes."""
    measure = formula.measure

    def add_flags(counts: list[Value], mine: Any, theirs: Any, weight: Value) -> list[Value]:
        cells = [x & y for x in mine for y in theirs]
        return [
            add_to(count, ones(cell) * weight) for count, cell in zip(counts, cells, strict=True)
        ]

    def complete_counts(counts: list[Value], x: Value, y: Value, whole: Value) -> list[Value]:
        a = counts[0]  # the compiler drops the counting of whatever goes unused
        return [a, x - a, y - a, whole - x - y + a] if from_sizes else counts

    def finish(a: Value, b: Value, c: Value, d: Value, matches: Value, mismatches: Value) -> Value:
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

    parts = {part.__name__: lanewise(part) for part in (add_flags, complete_counts, finish)}
    return Kernel(_count, f"{formula} {from_sizes}", **parts)


# A set adds to each count. A row's two numbers are its size and how many of its items the
# reference has, both NaN where the cell is missing. The factor is the reference's count of items.
def _set_a(shared: Value, x: list[Value], y: list[Value], states: Value) -> Value:
    return shared


def _set_b(shared: Value, x: list[Value], y: list[Value], states: Value) -> Value:
    return where(known(x[0], y[0]), x[0] - shared, 0)


def _set_c(shared: Value, x: list[Value], y: list[Value], states: Value) -> Value:
    return _set_b(shared, y, x, states)


def _set_d(shared: Value, x: list[Value], y: list[Value], states: Value) -> Value:
    return maximum(states - (x[1] + y[1] - shared), 0)


def _set_counts(left: Sets, right: Sets) -> list[ExtraTerm]:
    def sizes(sets: Sets) -> list[Floats]:
        entries = sets.bags.counts, sets.bags.items < sets.states
        return [np.where(sets.seen, sets.bags.total(entry), np.nan) for entry in entries]

    numbers = [sizes(left)], [sizes(right)], [left.states], [left.weight]
    return [ExtraTerm(term, *numbers) for term in (_set_a, _set_b, _set_c, _set_d)]


class TileKernel:
    def __init__(self, method: MeasureConfig, left: list[Feature], right: list[Feature]) -> None:
        mine = pack(flag_bits(left, is_reference=False), left[0].seen.shape[-1])
        theirs = mine if right is left else pack(flag_bits(right, True), right[0].seen.shape[-1])
        labels = for_both(
            lambda table: label_panels(_labels(table), table[0].seen.shape[-1]), left, right
        )
        sizes, complete = zip(*map(_sizes, (mine, theirs)), strict=True)
        self._variant = method.finish, all(complete)
        label_weights = np.array([feature.weight for feature in _labels(left)], np.float64)
        self._arguments = (
            mine.panels,
            theirs.panels,
            mine.weights,
            *sizes,
            mine.total_weight,
            *labels,
            label_weights,
        )
        self._sets = [
            (Overlaps(x.bags, y.bags), _set_counts(x, y))
            for x, y in zip(left, right, strict=True)
            if isinstance(x, Sets) and isinstance(y, Sets)
        ]

    def fill(self, window: Window, out: Floats) -> bool:
        counts = [scratch_tile(count, window) if self._sets else out for count in "abcd"]
        for index, (overlaps, addends) in enumerate(self._sets):
            shared = overlaps.fill(window)
            for addend, count in zip(addends, counts, strict=True):
                addend.add(window, count, not index, shared)
        kernel = _kernel(*self._variant)
        return bool(kernel(*self._arguments, *counts, bool(self._sets), *window, out))


def _sizes(flags: Packed) -> tuple[Floats, bool]:
    """The weight present in each row, and whether the other counts follow exactly from that."""
    weighed = np.bitwise_count(flags.panels) * np.repeat(flags.weights, 2)[:, None]
    is_exact = (flags.weights % 1 == 0).all() and flags.total_weight < 2**50
    is_complete = (weighed.sum(axis=1) == flags.total_weight).all()
    return weighed[:, ::2].sum(axis=1, keepdims=True), bool(is_exact and is_complete)


def _labels(features: list[Feature]) -> list[Feature]:
    return [feature for feature in features if type(feature) is Categories]


def fit(method: MeasureConfig, reference: list[Feature]) -> MeasureConfig:
    return method


def column_terms(
    method: MeasureConfig, left: list[Feature], right: list[Feature]
) -> list[dict[str, Any]]:
    """A column's term is how many of its binaries differ, b + c. It has its own a and a + d too."""

    def count(name: str, similarity: bool, x: Feature, y: Feature) -> float:
        alone = [replace(x, weight=1.0)], [replace(y, weight=1.0)]
        return one_value(TileKernel(MeasureConfig(name, similarity=similarity), *alone))

    return [
        {"term": count("hamming", False, x, y), "matches": count("inner_product", True, x, y)}
        | ({} if type(x) is Categories else {"both_present": count("intersection", True, x, y)})
        for x, y in zip(left, right, strict=True)
    ]
