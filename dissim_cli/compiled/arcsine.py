"""The arcsine, by way of its argument's square, which is what the haversine formula has."""

import math
from fractions import Fraction
from functools import cache

from dissim_cli.compiled.arithmetic import Value, add_to, minimum, polynomial, sqrt, where

_TERMS = 18


def asin(x: Value) -> Value:
    """For 0..1."""
    return asin_of_root(x * x)


def asin_of_root(square: Value) -> Value:
    """For 0..1. Past 1/2 it takes the complementary angle, whose sine's square is the rest of 1."""
    small = minimum(1 - square, square)
    # The even and the odd powers are summed apart, so that the two need not wait for each other.
    squared = small * small
    even, odd = (polynomial(squared, _coefficients()[first::2]) for first in (0, 1))
    angle = sqrt(small) * add_to(even, odd * small)
    return where(square > 0.5, math.pi / 2 - angle, angle)


@cache
def _coefficients() -> list[float]:
    """Of asin(sqrt(x)) / sqrt(x) on 0..1/2: its long Taylor series, shortened by taking off
    Chebyshev polynomials, which are the smallest on that range for their degree."""
    series = [Fraction(math.comb(2 * k, k), 4**k * (2 * k + 1)) for k in range(3 * _TERMS)]
    while (n := len(series) - 1) >= _TERMS:
        chebyshev = [Fraction((-8) ** k * math.comb(n + k, 2 * k), n + k) for k in range(n + 1)]
        share = series.pop() / chebyshev.pop()
        series = [term - share * part for term, part in zip(series, chebyshev, strict=True)]
    return list(map(float, series))
