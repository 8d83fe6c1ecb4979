"""How likely a difference is if the rows of both tables were dealt from one pile at random.

`n` and `m` are the tables' rows. Each result is a p-value, or a close bound above it.
"""

import math

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints


def of_counts(mine: Ints, theirs: Ints, n: int, m: int) -> Floats:
    """Fisher's exact test that a class is as frequent in both tables, with its tail doubled."""
    swap = mine * m < theirs * n
    a, b = np.where(swap, theirs, mine), np.where(swap, mine, theirs)
    rest_a, rest_b = np.where(swap, m, n) - a, np.where(swap, n, m) - b
    margins = _log_factorials(np.array([a + rest_a, b + rest_b, a + b, rest_a + rest_b]))
    cells = _log_factorials(np.array([a, b, rest_a, rest_b]))
    first_term = np.exp((margins - cells).sum(axis=0) - math.lgamma(n + m + 1))
    # Each further term of the tail falls by this ratio or more, so a geometric series bounds it.
    ratio = (b / (a + 1)) * (rest_a / (rest_b + 1))
    return np.asarray(np.minimum(2 * first_term / (1 - ratio), 1))


def of_kolmogorov_smirnov(distance: float, n: int, m: int) -> float:
    return min(2 * math.exp(-2 * n * m / (n + m) * distance**2), 1)


def of_chi_square(mine: Ints, theirs: Ints) -> float:
    """Pearson's test of three classes or more together."""
    n, m = int(mine.sum()), int(theirs.sum())
    x = float(((mine / n - theirs / m) ** 2 / (mine + theirs)).sum()) * n * m / 2
    shape = (len(mine) - 1) / 2
    if x <= shape:
        return 1.0
    # Half the statistic has a gamma distribution, whose tail falls at least as fast as it starts.
    density = math.exp((shape - 1) * math.log(x) - x - math.lgamma(shape))
    return min(density / (1 - (shape - 1) / x), 1)


def of_outside(count: int, n: int, m: int) -> float:
    """That `count` values or more lie outside the reference's range."""
    # They can be split between the two ends in count + 1 ways, and neighbouring ways overlap.
    all_mine = math.exp(_log_all_mine(np.array([count]), n, m)[0])
    return min(all_mine * (count + 1 - count * (n - count) / (n + m - count)), 1)


def of_new_labels(count: int, totals: Ints, n: int, m: int) -> float:
    """That `count` rows or more have labels that the reference lacks, by Chernoff's bound.

    `totals` has each label's rows in both tables. A label is new if all of them fall to DATA,
    which is likely for a rare one alone.
    """
    if not count:
        return 1.0
    sizes, labels = np.unique(totals[(totals > 0) & (totals <= n)], return_counts=True)
    log_new = _log_all_mine(sizes, n, m)
    tilts = np.geomspace(1e-3, 30, 100)
    gains = tilts[:, None] * np.minimum(sizes, count)
    log_moments = np.logaddexp(np.log1p(-np.exp(log_new)), log_new + gains) @ labels
    return math.exp(min((log_moments - tilts * count).min(), 0))


def _log_all_mine(sizes: Ints, n: int, m: int) -> Floats:
    """Of the chance that so many given rows all fall to DATA."""
    steps = np.arange(sizes.max())
    return np.concatenate([[0], np.cumsum(np.log((n - steps) / (n + m - steps)))])[sizes]


def _log_factorials(counts: Array) -> Floats:
    """By Stirling's series, which is within 0.0006 even at 0."""
    x = counts + 1.0
    series = math.log(2 * math.pi) / 2 + 1 / (12 * x) - 1 / (360 * x**3)
    return np.asarray((x - 0.5) * np.log(x) - x + series)
