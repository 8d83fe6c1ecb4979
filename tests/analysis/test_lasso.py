import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit

from dissim_cli.analysis.delta.lasso import fit_lasso

ROWS = st.lists(st.tuples(*[st.integers(-4, 4)] * 3, st.integers(0, 1)), min_size=4, max_size=25)


@settings(max_examples=25)
@given(ROWS, st.sampled_from([0.3, 0.05, 0.004]))
def test_the_path_ends_at_the_optimum(rows, penalty):
    table = np.array([(0, 1, 2, 0), (1, 2, 0, 1), *rows], float)
    predictors, classes = table[:, [0, 1, 2, 2]], table[:, 3].astype(int)  # two are equal
    standard = (predictors - predictors.mean(axis=0)) / predictors.std(axis=0)

    def loss(logits, sizes):
        return np.mean(np.logaddexp(0, logits) - classes * logits) + penalty * sizes.sum()

    # With each coefficient as a positive part less a negative part, the problem is smooth.
    best = minimize(
        lambda p: loss(p[0] + standard @ (p[1:5] - p[5:]), p[1:]),
        np.zeros(9),
        bounds=[(None, None)] + [(0, None)] * 8,
        tol=1e-12,
    )
    found = fit_lasso(predictors, classes, 0, penalty)
    logits = found.intercepts[0] + predictors @ found.coefficients[0]
    assert loss(logits, np.abs(found.coefficients[0]) * predictors.std(axis=0)) <= best.fun + 1e-5
    assert_allclose(found.probabilities(predictors)[:, 1], expit(logits))
