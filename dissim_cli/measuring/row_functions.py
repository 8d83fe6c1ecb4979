"""Functions that change rows in place before a measure takes their terms. Numba compiles them."""

from math import inf, nan
from typing import Any

from dissim_cli.compiled.callees import allocating, inlined


@inlined
def unchanged(*arguments: Any) -> None:
    pass


@inlined
def centre(row: Any, weights: Any) -> None:
    first, total, weight = row[0], 0.0, 0.0
    for k in range(len(row)):
        row[k] -= first  # leaves a constant row exactly zero
        total += weights[k] * row[k]
        weight += weights[k]
    mean = total / weight
    for k in range(len(row)):
        row[k] -= mean


@allocating
def centre_ranks(row: Any, weights: Any) -> None:
    order, start = row.argsort(), 0
    while start < len(row):
        stop = start + 1
        while stop < len(row) and row[order[stop]] == row[order[start]]:
            stop += 1
        for k in range(start, stop):
            row[order[k]] = (start + stop + 1) / 2
        start = stop
    centre(row, weights)


@inlined
def shares(row: Any, weights: Any) -> None:
    total = 0.0
    for k in range(len(row)):
        total += row[k]
    for k in range(len(row)):
        row[k] /= total


@inlined
def root_shares(row: Any, weights: Any) -> None:
    shares(row, weights)
    for k in range(len(row)):
        row[k] **= 0.5


@inlined
def unit_length(row: Any, weights: Any) -> None:
    largest, squares = 0.0, 0.0
    for k in range(len(row)):
        largest = max(largest, abs(row[k]))
    for k in range(len(row)):
        row[k] /= largest  # so that no square overflows
        squares += weights[k] * row[k] * row[k]
    length = squares**0.5
    for k in range(len(row)):
        row[k] /= length


@allocating
def whiten_difference(x: Any, y: Any, weights: Any, columns: Any, covariance: Any) -> None:
    """Solve by the Cholesky factor of the shared columns' covariance."""
    factor = covariance.copy()
    for i in range(len(x)):
        x[i] -= y[i]
        y[i] = 0.0
        for j in range(i + 1):
            rest = covariance[columns[i], columns[j]]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if j < i:
                factor[i, j] = rest / factor[j, j]
                x[i] -= factor[i, j] * x[j]
            else:
                factor[i, i] = rest**0.5
                x[i] /= factor[i, i]


@allocating
def probability_terms(x: Any, y: Any, weights: Any, columns: Any, covariance: Any) -> None:
    """Leave each position's term in x.

    In order of x/y, a term's denominator is (x from here on)/x + (y before here)/y.
    """
    first, second, ratios = x, y, x.copy()
    for k in range(len(x)):
        if x[k] != y[k]:
            if x[k] > y[k]:  # one order for both (x, y) and (y, x), so that they round alike
                first, second = y, x
            break
    for k in range(len(x)):
        ratios[k] = first[k] / second[k] if second[k] > 0 else inf
    order, rest, after = ratios.argsort(), x.copy(), 0.0
    for k in order[::-1]:
        after += weights[k] * first[k]
        rest[k] = after
    before, lowest, highest = 0.0, inf, 0.0
    for k in order:
        u, v = first[k], second[k]
        if u > 0 or v > 0:
            lowest, highest = min(lowest, ratios[k]), max(highest, ratios[k])
        x[k] = 1 / (rest[k] / u + before / v) if u > 0 and v > 0 else 0.0
        before += weights[k] * v
    if after == 0 and before == 0:
        x[0] = nan
    elif after > 0 and before > 0 and lowest == highest:
        x[0] = inf  # proportional rows must give exactly 1, to which the sum is capped
