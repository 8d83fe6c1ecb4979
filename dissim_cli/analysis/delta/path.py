"""One lasso logistic regression, followed from a strong penalty to weaker ones.

Each fit starts from the last, as in glmnet. scikit-learn has such a path for least squares only,
so each Newton step is handed to that.
"""

import warnings

import numpy as np

from dissim_cli.arrays import Floats, Ints

_MOST_STEPS = 100
_MOST_NEWCOMERS = 20  # predictors that may become active in one step
_TOLERANCE = 1e-3  # how far a gradient may be from its optimum, as a share of the penalty


class LassoPath:
    """Minimises the mean log-loss, plus the penalty times the sum of the coefficients' sizes."""

    def __init__(self, predictors: Floats, target: Floats) -> None:
        """The target is 0 or 1, and holds both."""
        self._predictors, self._target = np.ascontiguousarray(predictors.T), target
        self.intercept = float(np.log(target.mean() / (1 - target.mean())))
        self.coefficients = np.zeros(predictors.shape[1])
        self._logits = np.full(len(target), self.intercept)

    def move_to(self, penalty: float) -> None:
        for _ in range(_MOST_STEPS):
            residuals = self._target - (np.tanh(self._logits / 2) + 1) / 2
            slopes = self._predictors @ residuals / len(residuals)
            active = self.coefficients != 0
            excess = np.abs(slopes - penalty * np.sign(self.coefficients)) - penalty * ~active
            if max(excess.max(), abs(residuals.mean())) <= _TOLERANCE * penalty:
                return
            newcomers = np.argsort(-excess, kind="stable")[:_MOST_NEWCOMERS]
            active[newcomers[excess[newcomers] > 0]] = True
            if not self._step(np.flatnonzero(active), residuals, penalty):
                return

    def _step(self, working: Ints, residuals: Floats, penalty: float) -> bool:
        """A Newton step in some of the predictors. False if it brings no gain."""
        predictors, before = self._predictors[working], self.coefficients[working]
        weights = np.maximum(np.abs(residuals) * (1 - np.abs(residuals)), 1e-9) / len(residuals)
        means = predictors @ weights / weights.sum()
        predictors -= means[:, None]  # which separates the intercept from the coefficients
        hessian, slopes = (predictors * weights) @ predictors.T, predictors @ residuals
        change = _quadratic_lasso(hessian, slopes / len(residuals), before, penalty) - before
        shift = residuals.mean() / weights.sum()
        loss = self._loss(self._logits) + penalty * np.abs(before).sum()
        for length in 0.5 ** np.arange(20):
            after = before + length * change
            logits = self._logits + length * (shift + change @ predictors)
            if self._loss(logits) + penalty * np.abs(after).sum() < loss:
                self.intercept += float(length * (shift - change @ means))
                self.coefficients[working], self._logits = after, logits
                return True
        return False

    def _loss(self, logits: Floats) -> float:
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        return float(softplus.sum() - self._target @ logits) / len(logits)


def _quadratic_lasso(hessian: Floats, slopes: Floats, start: Floats, penalty: float) -> Floats:
    """The coefficients that minimise the penalty plus the loss's quadratic model at `start`."""
    from scipy.linalg import solve_triangular
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lasso_path

    if not (count := len(start)):
        return start
    # Least squares on the Hessian's factor is the same problem, with one row for each predictor.
    ridge = 1e-9 * hessian.diagonal().max() + 1e-30  # since two predictors may be equal
    lower = np.linalg.cholesky(hessian + ridge * np.eye(count))
    response = lower.T @ start + solve_triangular(lower, slopes, lower=True, check_finite=False)
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)  # the next step goes on from here
        _, found, _ = lasso_path(
            np.asfortranarray(lower.T),
            response,
            alphas=np.array([penalty / count]),
            coef_init=start.copy(),
            precompute=False,
            check_input=False,
            tol=1e-6,
        )
    return np.asarray(found[:, 0])
