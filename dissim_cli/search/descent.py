"""The loop that takes queries down the tree: depth first, and the nearest child first."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from dissim_cli.compiled.arithmetic import (
    Value,
    add_to,
    as_float,
    has_bit,
    known,
    maximum,
    minimum,
    ones,
    where,
)
from dissim_cli.compiled.callees import inlined
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutIndices, OutMatrix2D
from dissim_cli.compiled.panels import WIDTH
from dissim_cli.compiled.patches import (
    PatchShape,
    fold_lanes,
    lane_numbers,
    lanes_where,
    lanewise,
    lowest_lane,
    store,
    strip,
)
from dissim_cli.measuring.loops.bounds import COVERAGE, FLAGS, LABELS, BoundFormula
from dissim_cli.measuring.loops.family import Variant
from dissim_cli.measuring.loops.layout import differing_flags
from dissim_cli.search.eligibility import GROUP, IF_UNDEFINED, ROW, across, down, eligible
from dissim_cli.search.keeping import beats, offer_strip

_STRIPS = PatchShape(1)
_down_two, _filled = _STRIPS.down(2), _STRIPS.filled()
_across_two, _across_four = _STRIPS.across(2), _STRIPS.across(4)


def _bound_function(formula: BoundFormula) -> Callable[..., Any]:
    """A function for Numba that gives the nearest value that each child of a node can hold."""

    @lanewise
    def add_difference(total: Value, x: Value, box: Any, factor: Value, weight: Value) -> Value:
        return formula.add_difference(total, x, minimum(box[1], maximum(box[0], x)), factor, weight)

    @lanewise
    def count_coverage(counts: list[Value], mine: Any, box: Any) -> list[Value]:
        (differing, compared), (observed, counted) = counts, mine
        all_observe, some_observe, _, some_count = box
        possible = observed & some_observe & (counted | some_count)
        if formula.missing_mismatches:
            differing += ones(observed & ~some_observe | ~observed & all_observe)
            possible |= observed & ~all_observe | ~observed & some_observe
        return [differing, compared + ones(possible)]

    finish = lanewise(formula.finish)

    def bound(operands: Any, row: int, node: int) -> Any:
        mine, boxes, (whole, (weights, ends), factors, settings) = operands
        zero, at = _filled(0.0), node * WIDTH
        total = compared = zero
        for k in range(len(factors)):
            x, box = down(mine.numbers, row, k), _across_two(boxes.numbers, at, k)
            total = add_difference(total, x, box, factors[k], settings[k])
        for group in range(len(weights)):
            differing = zero
            for k in range(ends[group, LABELS], ends[group + 1, LABELS]):
                box, bins = _across_two(boxes.labels, at, k), across(boxes.label_bins, at, k)
                differing = _count_label(differing, down(mine.labels, row, k), box, bins)
            for k in range(ends[group, FLAGS], ends[group + 1, FLAGS]):
                own, words = _down_two(mine.flags, row, k), _across_four(boxes.flags, at, k)
                differing = _count_flags(differing, own, words)
            counts = differing, zero
            for k in range(ends[group, COVERAGE], ends[group + 1, COVERAGE]):
                cells = _down_two(mine.coverage, row, k)
                counts = count_coverage(counts, cells, _across_four(boxes.coverage, at, k))
            total = _add_weighted(total, counts[0], weights[group])
            compared = _add_weighted(compared, counts[1], weights[group])
        return finish(total, compared, whole)

    return bound


@lanewise
def _count_label(count: Value, code: Value, box: list[Value], bins: Value) -> Value:
    x = as_float(code)
    is_lacking = (x >= 0) & ((x < box[0]) | (x > box[1]) | ~has_bit(bins, x))
    return where(is_lacking, count + 1, count)


@lanewise
def _count_flags(count: Value, mine: list[Value], box: list[Value]) -> Value:
    all_present, _, all_absent, _ = box
    return count + ones(differing_flags(mine, [all_present, all_absent]))


_add_weighted = lanewise(lambda total, count, weight: add_to(total, count * weight))


@lanewise
def _signed(values: Value, mine: Value, theirs: Value, of_equals: Value, sign: Value) -> Value:
    """Under these measures, two complete rows with nothing to compare are equal rows."""
    return where(known(values, values), values, mine + theirs + of_equals) * sign


@lanewise
def _if_group_can_fit(bounds: Value, group: Value, box: list[Value], apart: Value) -> Value:
    low, high = box
    holds_own, holds_other = (low <= group) & (group <= high), (low < group) | (group < high)
    fits = (apart > 0) & holds_other | apart.equals(0) & holds_own
    return where(fits, bounds, math.nan)


_without = lanewise(lambda bounds, lanes, lane: where(lanes.equals(lane), math.nan, bounds))
_or_infinite = lanewise(lambda bounds: minimum(bounds, math.inf))
_least = fold_lanes(minimum)
_equal_lanes = lanes_where(lambda bounds, value: bounds.equals(value))


@cache
def descent(variant: Variant, formula: BoundFormula) -> Kernel:
    """Leaves go through the measure's own loop, so values and ties are those of the matrix."""
    patch, bound = inlined(variant.patch_function(_STRIPS)), inlined(_bound_function(formula))

    def descend(
        operands: Any, bound_operands: Any, nodes: Any, node_facts: Any, marks: Any, kept: Any,
        of_equals: float, first: int, stop: int, no_extras: Matrix2D,
        bounds: OutMatrix2D, path: OutIndices, work: OutIndices,
    ) -> int:  # fmt: skip
        """Returns the query at which it stopped for want of room for links."""
        mine, theirs, rules = marks
        worst, needed = kept.thresholds, 0 if kept.values.shape[1] else len(theirs.facts) * WIDTH
        for row in range(first, stop):
            if kept.link_count[0] + needed > len(kept.links):
                return row
            own = down(mine.facts, row, IF_UNDEFINED)
            depth, node, strips = -1, 0, 0
            while True:
                if node >= 0:  # open it
                    depth += 1
                    near = _signed(
                        bound(bound_operands, row, node), own, 0.0, of_equals, rules.sign
                    )
                    groups = _across_two(node_facts, node * WIDTH, GROUP)
                    apart = 1.0 if rules.apart else 0.0
                    near = _if_group_can_fit(near, down(mine.facts, row, GROUP), groups, apart)
                    path[depth], strips = node, strips + 2
                else:
                    near = strip(bounds, depth, 0)
                parent, node = path[depth], -1
                earliest = across(node_facts, parent * WIDTH, 2 * ROW)
                hopeful = beats(near, earliest, worst[0, row], worst[1, row])
                if not hopeful:
                    depth -= 1
                    if depth < 0:
                        break
                    continue
                child = lowest_lane(hopeful & _equal_lanes(near, _least(_or_infinite(near))))
                store(bounds, depth, 0, _without(near, lane_numbers(), child))
                if nodes.children[parent, child]:
                    node = nodes.children[parent, child]
                    continue
                start = nodes.first_panels[parent, child] * WIDTH
                for at in range(start, start + nodes.panel_counts[parent, child] * WIDTH, WIDTH):
                    values, strips = patch(operands, row, at, no_extras, 0, 0), strips + 1
                    other = across(theirs.facts, at, IF_UNDEFINED)
                    values = _signed(values, own, other, of_equals, rules.sign)
                    numbers = across(theirs.facts, at, ROW)
                    if beats(values, numbers, worst[0, row], worst[1, row]):
                        values = eligible(values, mine, row, theirs, at, rules, False)
                        offer_strip(kept, row, values, numbers)
            work[0] += strips * WIDTH
        return stop

    return Kernel(descend, f"{variant} {formula}")
