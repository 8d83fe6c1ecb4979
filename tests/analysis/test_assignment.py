"""The matching itself, on stored costs, against SciPy's dense solver."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from dissim_cli.analysis.matching.graph import Edges
from dissim_cli.analysis.matching.limits import Calipers
from dissim_cli.analysis.matching.optimum import SPARE_CANDIDATES, best_matches
from dissim_cli.engine.passes import Engine, Threads
from dissim_cli.measuring.tile_source import Meaning
from dissim_cli.search.finding import search_all
from dissim_cli.search.request import Search
from dissim_cli.stored_matrices.source import StoredMatrix


def best_possible(costs, k=1):
    """The count and the total. A pair that is not finite is ruled out."""
    costs = costs.repeat(k, axis=0)
    allowed = np.isfinite(costs)
    penalty = 1 + 2 * np.abs(costs[allowed]).max(initial=0) * min(costs.shape)
    chosen = linear_sum_assignment(np.where(allowed, costs, penalty))
    return allowed[chosen].sum(), pytest.approx(costs[chosen][allowed[chosen]].sum(), abs=1e-9)


def solve(costs, k=1, bound=None, numbers=None, threads=1):
    rows, columns = costs.shape
    picks = np.arange(rows), np.arange(columns)
    matrix = StoredMatrix(costs, Meaning("costs", zero_diagonal=False), picks=picks)
    engine = Engine(Threads(threads))
    nearest = Edges(*search_all(matrix, Search(k + SPARE_CANDIDATES, bound), engine))
    numbers = numbers or (np.zeros((rows, 1)), np.zeros((columns, 1)))
    matches = best_matches(
        matrix,
        nearest,
        k,
        picks[1],
        Search(k, bound).limit(1),
        Calipers(*numbers, np.ones(1)),
        engine,
    )
    assert len(set(matches.columns)) == len(matches.columns)
    assert np.bincount(matches.rows).max(initial=0) <= k
    assert (matches.values == costs[matches.rows, matches.columns]).all()
    return matches


@given(st.data(), st.integers(1, 25), st.integers(1, 40), st.integers(1, 3))
def test_any_costs_and_limits(data, rows, columns, k):
    cells = data.draw(
        st.sampled_from(
            [st.floats(-1, 9), st.integers(0, 3), st.sampled_from([0.1, 0.2, 0.3, np.nan, np.inf])]
        )
    )
    costs = data.draw(arrays(float, (rows, columns), elements=cells))
    costs += data.draw(arrays(float, columns, elements=st.integers(0, 5)))  # columns that all want
    bound = data.draw(st.none() | st.floats(0, 9))
    ages = st.sampled_from([0, 1, 2, 3, np.nan])
    left, right = (data.draw(arrays(float, (count, 1), elements=ages)) for count in costs.shape)
    allowed = (np.abs(left - right.T) <= 1) & (costs <= (np.inf if bound is None else bound))
    matches = solve(costs, k, bound, (left, right))
    assert allowed[matches.rows, matches.columns].all()
    expected = best_possible(np.where(allowed, costs, np.nan), k)
    assert (len(matches.rows), matches.values.sum()) == expected


@pytest.mark.parametrize(
    ("rows", "columns", "k", "decimals", "bound"),
    [
        (600, 1500, 1, 9, None),
        (400, 400, 1, 9, None),
        (900, 200, 1, 9, None),
        (200, 900, 3, 9, 1),
        (700, 900, 1, 0, None),
        (700, 900, 1, 1, 0.35),
    ],
)
def test_crowds_that_want_the_same_rows(rows, columns, k, decimals, bound):
    random = np.random.default_rng(rows)
    left, right = random.normal(1.5, 0.5, (rows, 2)), random.normal(size=(columns, 2))
    costs = cdist(left.round(decimals), right.round(decimals), "cityblock")
    matches = solve(costs, k, bound)
    expected = best_possible(np.where(costs <= (bound or np.inf), costs, np.nan), k)
    assert (len(matches.rows), matches.values.sum()) == expected
    assert np.array_equal(matches, solve(costs, k, bound, threads=3))


def test_one_more_match_is_worth_any_cost():
    """Row i is free on column i + 1, but all are matched only if each takes column i."""
    costs = np.full((50, 50), np.nan)
    costs[range(50), range(50)], costs[range(49), range(1, 50)] = 1e6, 0
    assert solve(costs).columns.tolist() == list(range(50))
