"""Gower's terms for the types that only Gower takes. A gap gives NaN, which `_capped` makes 0."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from dissim_cli.attributes.features import Angles, Feature, Places, Sets, TiedRanks
from dissim_cli.compiled.arithmetic import Value, maximum, minimum, sqrt
from dissim_cli.measures.loops.addends import Addend, Distances, Overlaps, PairValues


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


def _with_height(flat: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    return _capped(sqrt(flat * flat + (x[0] - y[0]) ** 2) * factor)


def _flat(flat: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    return _capped(flat * factor)


def _jaccard(shared: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    either = x[0] + y[0] - shared
    return _capped((either - shared) / either)


def addends(
    left: list[Feature], right: list[Feature]
) -> Iterator[tuple[Addend, PairValues | None]]:
    def addend(term: Any, pairs: list[Any], numbers: Any, spread: Any) -> Addend:
        return Addend(
            term,
            [row for mine, _ in pairs for row in numbers(mine)],
            [row for _, theirs in pairs for row in numbers(theirs)],
            [reciprocal(spread(mine)) for mine, _ in pairs],
            [mine.weight for mine, _ in pairs],
        )

    def of_kind(kind: type[Feature]) -> list[Any]:
        return [pair for pair in zip(left, right, strict=True) if isinstance(pair[0], kind)]

    if pairs := of_kind(Angles):
        numbers: Any = lambda f: (f.values, np.full_like(f.values, f.period))
        yield addend(_way_round, pairs, numbers, lambda f: f.period / 2), None
    if pairs := of_kind(TiedRanks):
        yield addend(_between_ties, pairs, lambda f: (f.first, f.last), lambda f: f.spread), None
    for pair in of_kind(Places):
        # The root of a square is the number itself, so the two terms agree on level ground.
        term = (
            _with_height
            if any(np.any(f.coordinates[3] != 0, where=f.seen) for f in pair)
            else _flat
        )
        heights = addend(term, [pair], lambda f: [f.coordinates[3]] * 2, lambda f: f.spread)
        yield heights, Distances(*pair)
    for pair in of_kind(Sets):
        numbers = lambda f: [np.where(f.seen, f.bags.total(f.bags.counts), np.nan)] * 2
        yield addend(_jaccard, [pair], numbers, lambda f: 1), Overlaps(pair[0].bags, pair[1].bags)
