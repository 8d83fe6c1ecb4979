from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dissim_cli.analysis.checks.drift import chance


@given(st.integers(1, 3000), st.integers(1, 3000), st.floats(0, 1), st.floats(0, 1))
def test_counts_bound_the_hypergeometric_tail_closely(n, m, first, second):
    a, b = round(first * n), round(second * m)
    law = stats.hypergeom(n + m, a + b, n)
    exact = min(2 * min(law.cdf(a), law.sf(a - 1)), 1)
    (found,) = chance.of_counts(np.array([a]), np.array([b]), n, m)
    assert found >= 0.997 * exact - 1e-300
    assert exact > 0.01 or found <= 1.15 * exact + 1e-300


def deals(n, m):
    """Every way to deal the places 0, 1, 2... to DATA and to the reference."""
    return [(set(mine), set(range(n + m)) - set(mine)) for mine in combinations(range(n + m), n)]


@pytest.mark.parametrize(("n", "m"), [(5, 5), (3, 8), (7, 1)])
def test_outside_is_exact(n, m):
    counts = np.array([sum(not min(y) < x < max(y) for x in mine) for mine, y in deals(n, m)])
    for count in range(n + 1):
        assert chance.of_outside(count, n, m) == pytest.approx((counts >= count).mean())


@given(st.lists(st.integers(0, 5), min_size=10, max_size=10), st.integers(1, 9))
def test_new_labels_bound_the_exact_chance(labels, n):
    counts = np.array(
        [
            sum(labels[x] not in {labels[y] for y in theirs} for x in mine)
            for mine, theirs in deals(n, 10 - n)
        ]
    )
    for count in np.unique(counts).tolist():
        found = chance.of_new_labels(count, np.bincount(labels), n, 10 - n)
        assert found >= (counts >= count).mean() - 1e-12


def test_chi_square_bounds_scipy():
    mine, theirs = np.array([100, 160, 90, 50]), np.array([200, 210, 190, 160])
    exact = stats.chi2_contingency([mine, theirs]).pvalue
    assert exact <= chance.of_chi_square(mine, theirs) <= 1.1 * exact
