"""Gower's terms for the types that only Gower takes. A gap gives NaN, which `_capped` makes 0."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from dissim_cli.arrays import Array
from dissim_cli.attributes.features import EARTH_RADIUS_KM, Angles, Feature, Places, Sets, TiedRanks
from dissim_cli.compiled.arithmetic import Value, asin, maximum, minimum, sqrt
from dissim_cli.measuring.loops.extra_terms import ExtraTerm, Overlaps, Term


def reciprocal(spread: float) -> float:
    """What a gap is multiplied by, dividing being slow. The whole spread must reach 1, though
    49 * (1/49) does not. For a constant column it is infinite, so that any gap reaches 1."""
    if spread == 0:
        return math.inf
    factor = 1 / spread
    return factor if factor * spread >= 1 else math.nextafter(factor, math.inf)


def _capped(term: Value) -> Value:
    return minimum(maximum(term, 0), 1)


def _way_round(given: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    gap, period = abs(x[0] - y[0]), x[1]
    return _capped(minimum(gap, period - gap) * factor)


def _between_ties(given: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    return _capped(maximum(x[0] - y[1], y[0] - x[1]) * factor)


def _straight(given: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    return _capped(_chord(x, y) * factor)


def _great_circle(given: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    return _capped(_kilometres(x, y) * factor)


def _with_height(given: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    return _capped(sqrt(_kilometres(x, y) ** 2 + (x[3] - y[3]) ** 2) * factor)


def _chord(x: list[Value], y: list[Value]) -> Value:
    return sqrt((x[0] - y[0]) ** 2 + (x[1] - y[1]) ** 2 + (x[2] - y[2]) ** 2)


def _kilometres(x: list[Value], y: list[Value]) -> Value:
    """Half the chord of a unit sphere is the root of the haversine."""
    return asin(minimum(1, _chord(x, y) * 0.5)) * (2 * EARTH_RADIUS_KM)


def _jaccard(shared: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    either = x[0] + y[0] - shared
    return _capped((either - shared) / either)


def _term_of(mine: Feature) -> Term | None:
    if isinstance(mine, Places):
        if not mine.on_globe:
            return _straight
        return _with_height if mine.has_height else _great_circle
    return {Angles: _way_round, TiedRanks: _between_ties}.get(type(mine))


def _numbers(feature: Feature) -> tuple[Sequence[Array], float]:
    """What a term knows of each row, and the gap that scores 1."""
    if isinstance(feature, Angles):
        return (feature.values, np.full_like(feature.values, feature.period)), feature.period / 2
    if isinstance(feature, TiedRanks):
        return (feature.first, feature.last), feature.spread
    if isinstance(feature, Places):
        return list(feature.coordinates), feature.spread
    assert isinstance(feature, Sets)
    return [np.where(feature.seen, feature.bags.total(feature.bags.counts), np.nan)], 1


def _addend(term: Term, pairs: list[tuple[Feature, Feature]]) -> ExtraTerm:
    mine, theirs = ([_numbers(feature) for feature in side] for side in zip(*pairs, strict=True))
    factors, weights = [reciprocal(spread) for _, spread in mine], [x.weight for x, _ in pairs]
    return ExtraTerm(
        term, [rows for rows, _ in mine], [rows for rows, _ in theirs], factors, weights
    )


def addends(left: list[Feature], right: list[Feature]) -> list[tuple[ExtraTerm, Overlaps | None]]:
    """Columns with the same term share a pass. A set has its own, as it needs its overlaps."""
    by_term, passes = defaultdict(list), list[tuple[ExtraTerm, Overlaps | None]]()
    for mine, theirs in zip(left, right, strict=True):
        if isinstance(mine, Sets) and isinstance(theirs, Sets):
            passes.append((_addend(_jaccard, [(mine, theirs)]), Overlaps(mine.bags, theirs.bags)))
        elif term := _term_of(mine):
            by_term[term].append((mine, theirs))
    return passes + [(_addend(term, pairs), None) for term, pairs in by_term.items()]
