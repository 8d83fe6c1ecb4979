"""The forms in which a block states its terms to the pair loops. Arrays are columns by rows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from dissim_cli.arrays import Floats, Ints, Mask
from dissim_cli.compiled.arithmetic import Value, maximum, minimum
from dissim_cli.frozen import frozen


@frozen
class TermRules:
    """What a measure asks of the blocks."""

    is_reference: bool = False
    missing_mismatches: bool = False
    skips_absence: bool = False
    """Whether a column does not count for two rows that both hold nothing in it."""
    ordinals_as_labels: bool = False
    label_mismatch: float = 1.0
    binary_mismatch: float = 1.0


class Differences(NamedTuple):
    """The term is a function of two values' difference over the spread. NaN is missing."""

    weight: float
    values: Floats
    spreads: Floats


class Mismatches(NamedTuple):
    """The term is 1 where two codes differ. They count from 0, and -1 is missing."""

    weight: float
    codes: Ints


class Binaries(NamedTuple):
    """The term is 1 where one row is present and the other absent. Neither is missing."""

    weight: float
    present: Mask
    absent: Mask


TermFormula = Callable[[Value, list[Value], list[Value], Value], Value]
"""A term from the block's `pair_values`, up to four numbers of each row, and a factor."""


class ExtraTerm(NamedTuple):
    """One column with a formula of its own, which must be a top-level function."""

    weight: float
    formula: TermFormula
    numbers: Sequence[Floats]
    factor: float


Term: TypeAlias = Differences | Mismatches | Binaries | ExtraTerm


class Coverage(NamedTuple):
    """A column counts for a pair where both rows are `observed` and either `counts`."""

    weight: float
    observed: Mask
    counts: Mask


def size_bound(weight: float, sizes: Floats) -> Differences:
    """A lower bound for a term that is at least 1 - smaller size / larger size.

    With t the difference of the sizes' logarithms, that is 1 - exp(-t), which never falls below
    (1 - 1/e) * min(t, 1). A size of 0 has no logarithm, and so bounds nothing.
    """
    logarithms = np.log(np.where(sizes > 0, sizes, np.nan))
    return Differences(weight * (1 - 1 / np.e), logarithms[None], np.ones(1))


def straight_line_bound(weight: float, coordinates: Floats, spread: float) -> Differences:
    """A lower bound on the distance between points, over the spread and capped at 1.

    In n dimensions, that distance is at least root n times the mean difference of coordinates.
    """
    count = len(coordinates)
    return Differences(weight / count, coordinates, np.full(count, spread / count**0.5))


def reciprocals(spreads: Floats, weights: Floats | float = 1.0) -> Floats:
    """What differences are multiplied by, since dividing is slow.

    Each is rounded so that the whole spread reaches the weight, which 49 * (1/49) does not. For a
    constant column it is infinite, so that any difference reaches 1.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        factors = weights / spreads
        return np.where(factors * spreads < weights, np.nextafter(factors, np.inf), factors)


def reciprocal(spread: float) -> float:
    return float(reciprocals(np.array([spread], np.float64))[0])


def capped(term: Value) -> Value:
    """From 0 to 1. NaN, which a missing cell gives, becomes 0."""
    return minimum(maximum(term, 0), 1)
