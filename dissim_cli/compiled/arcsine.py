"""The arcsine of a root, as the haversine formula needs it, with just one root taken."""

import math
from fractions import Fraction
from functools import cache

from dissim_cli.compiled.arithmetic import Value, add_to, minimum, sqrt, where

_TERMS = 20


def asin_of_root(square: Value) -> Value:
    """For 0..1. Past 1/2 it takes the complementary angle, whose sine's square is the rest of 1."""
    small = minimum(1 - square, square)
    angle = sqrt(small) * _by_pairs(small, [small.like(c) for c in _coefficients()])
    return where(square > 0.5, math.pi / 2 - angle, angle)


def _by_pairs(x: Value, coefficients: list[Value]) -> Value:
    """A polynomial by Estrin's scheme, whose steps need not wait for each other as Horner's do."""
    while len(coefficients) > 1:
        pairs = zip(coefficients[::2], coefficients[1::2], strict=False)
        odd_one = coefficients[len(coefficients) // 2 * 2 :]
        coefficients, x = [add_to(low, high * x) for low, high in pairs] + odd_one, x * x
    return coefficients[0]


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
