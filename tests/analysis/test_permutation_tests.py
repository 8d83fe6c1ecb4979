"""The passes behind PERMANOVA and Mantel's test, against their definitions."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist, squareform
from scipy.stats import f_oneway

from dissim_cli.analysis.significance.correlation import correlate, standardised
from dissim_cli.analysis.significance.permutations import holm, shuffles
from dissim_cli.analysis.significance.variance import partition_variance
from dissim_cli.engine.passes import Engine, Threads
from dissim_cli.stored_matrices.opening import open_matrix

ONE_THREAD = Engine(Threads(1))


def permuted(values, count, seed=0, strata=None):
    return np.concatenate(
        [batch[1:] for batch in shuffles(values.astype(np.uint16), count, seed, strata)]
    )


def within_by_definition(square, groups):
    members = (groups == group for group in set(groups))
    return sum((square[np.ix_(rows, rows)] ** 2).sum() / 2 / rows.sum() for rows in members)


@given(st.data(), st.integers(4, 24))
def test_permanova_is_its_definition(data, rows):
    values = data.draw(
        arrays(float, rows * (rows - 1) // 2, elements=st.integers(1, 4), fill=st.nothing())
    )
    groups, strata = (
        np.unique(
            data.draw(st.lists(st.integers(0, 2), min_size=rows, max_size=rows)),
            return_inverse=True,
        )[1]
        for _ in range(2)
    )
    assume(groups.max())
    square, count = squareform(values), groups.max() + 1
    total, within = (values**2).sum() / rows, within_by_definition(square, groups)
    as_large = sum(
        within_by_definition(square, other) <= within + 1e-9
        for other in permuted(groups, 30, 0, strata)
    )
    found = partition_variance(open_matrix(values).matrix, groups, strata, 30, 0, ONE_THREAD)
    assert found.f == pytest.approx((total - within) / (count - 1) / (within / (rows - count)))
    assert (found.r2, found.p) == pytest.approx((1 - within / total, (1 + as_large) / 31))


def test_many_tiles_and_groups_on_any_number_of_threads():
    random = np.random.default_rng(0)
    points, groups = random.normal(size=(4300, 2)), np.arange(4300) % 300
    matrix = open_matrix(pdist(points)).matrix
    one, three = (
        partition_variance(matrix, groups, None, 19, 0, Engine(Threads(t))) for t in (1, 3)
    )
    assert (one.f, one.p, one.dispersion) == (three.f, three.p, three.dispersion)
    centred = [points[groups == g] - points[groups == g].mean(axis=0) for g in range(300)]
    within = sum((part**2).sum() for part in centred)
    assert one.r2 == pytest.approx(1 - within / (points.var(axis=0).sum() * 4300), rel=1e-11)
    spread = f_oneway(*(np.linalg.norm(part, axis=1) for part in centred))
    assert one.dispersion.f == pytest.approx(spread.statistic, rel=1e-9)


@given(st.data(), st.integers(3, 14))
def test_mantel_is_its_definition(data, rows):
    cells = arrays(float, rows * (rows - 1) // 2, elements=st.integers(0, 3), fill=st.nothing())
    first, second = data.draw(cells.filter(np.ptp)), data.draw(cells.filter(np.ptp))
    r, square = np.corrcoef(first, second)[0, 1], squareform(first)
    as_large = sum(
        np.corrcoef(squareform(square[np.ix_(order, order)]), second)[0, 1] >= r - 1e-9
        for order in permuted(np.arange(rows), 30)
    )
    found = correlate(
        standardised(first, False), standardised(second, False), rows, 30, 0, ONE_THREAD
    )
    assert found == pytest.approx((r, (1 + as_large) / 31))


def test_shuffles_are_uniform_within_strata():
    strata = np.array([0, 1, 0, 2, 1, 0, 3, 3])
    orders = permuted(np.arange(8), 2400, strata=strata)
    assert len(orders) == 2400 and (strata[orders] == strata).all()
    counts = np.unique(orders, axis=0, return_counts=True)[1]
    assert len(counts) == 6 * 2 * 2 and counts.min() > 65


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])
    assert holm([0.6, 0.7]) == [1, 1]
