"""Lasso logistic regression, with the penalty chosen by cross-validation."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints

_FOLDS = 10
_PENALTIES = 25
_PATIENCE = 3  # weaker penalties that fail to improve before the search stops


@dataclass(frozen=True)
class Linear:
    """One logit for the second of two classes, or else one for each class against the rest."""

    intercepts: Floats
    coefficients: Floats
    """Logits by predictors, in the predictors' own units."""
    penalty: float

    def probabilities(self, predictors: Floats) -> Floats:
        logits = np.tile(self.intercepts, (len(predictors), 1))
        # No matrix product, whose rounding would depend on the size of the batch.
        for at in np.flatnonzero(self.coefficients.any(axis=0)):
            logits += predictors[:, at, None] * self.coefficients[:, at]
        if len(self.intercepts) == 1:
            logits = np.hstack([-logits, logits])
        with np.errstate(invalid="ignore"):
            logs = -np.logaddexp(0, -logits)
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.asarray(odds / np.cumsum(odds, axis=1)[:, -1:])


def deviances(probabilities: Floats, classes: Ints) -> Floats:
    return np.asarray(
        -2 * np.log(np.maximum(probabilities[np.arange(len(classes)), classes], 1e-15))
    )


def stratified_folds(classes: Ints, count: int, seed: int) -> list[tuple[Ints, Ints]]:
    from sklearn.model_selection import StratifiedKFold

    folds = StratifiedKFold(
        min(count, int(np.bincount(classes).min())), shuffle=True, random_state=seed
    )
    return list(folds.split(classes, classes))


def fit_lasso(predictors: Floats, classes: Ints, seed: int, penalty: float | None = None) -> Linear:
    """The penalty is on standardised predictors, beside the mean log-loss, as in glmnet."""
    means, deviations = predictors.mean(axis=0), predictors.std(axis=0)
    deviations[deviations <= 1e-12 * np.abs(means)] = np.inf
    standard = (predictors - means) / deviations
    fitted = _fit(standard, classes, penalty or _choose_penalty(standard, classes, seed))
    coefficients = fitted.coefficients / deviations
    return Linear(
        fitted.intercepts - (coefficients * means).sum(axis=1), coefficients, fitted.penalty
    )


def _targets(classes: Ints) -> Floats:
    each = np.eye(classes.max() + 1)[classes].T
    return each[1:] if len(each) == 2 else each


def fit_logistic(table: Floats, target: Array, strength: float, is_lasso: bool) -> Any:
    """`strength` multiplies the penalty, beside the sum of the log-losses."""
    import sklearn
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    # scikit-learn 1.10 renames the strength and retires liblinear. Python 3.11 has only older ones.
    if hasattr(LogisticRegression(), "alpha"):
        settings, lasso = {"alpha": strength}, {"solver": "newton-cd", "l1_ratio": 1}
    else:  # liblinear penalises its intercept too, unless the constant's column is large
        settings = {"C": 1 / strength}
        lasso = {"solver": "liblinear", "l1_ratio": 1, "intercept_scaling": 100}
    model = LogisticRegression(
        random_state=0, **settings, **lasso if is_lasso else {"max_iter": 500}
    )
    with warnings.catch_warnings(), sklearn.config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)  # separable classes never converge
        return model.fit(table, target)


def _fit(standard: Floats, classes: Ints, penalty: float) -> Linear:
    strength = penalty * len(classes)
    models = [fit_logistic(standard, target, strength, True) for target in _targets(classes)]
    intercepts = np.concatenate([np.ravel(model.intercept_) for model in models])
    return Linear(intercepts, np.vstack([model.coef_ for model in models]), penalty)


def _choose_penalty(standard: Floats, classes: Ints, seed: int) -> float:
    """The strongest whose deviance is within one standard error of the best."""
    strongest = float(np.abs(_targets(classes) @ standard).max()) / len(classes) or 1.0
    weakest = strongest * (1e-2 if standard.shape[1] > len(classes) / 2 else 1e-4)
    folds = stratified_folds(classes, _FOLDS, seed)
    penalties = np.geomspace(strongest, weakest, _PENALTIES)
    means, errors = [], []
    for penalty in penalties:
        losses = [
            deviances(
                _fit(standard[train], classes[train], penalty).probabilities(standard[test]),
                classes[test],
            ).mean()
            for train, test in folds
        ]
        means.append(float(np.mean(losses)))
        errors.append(float(np.std(losses, ddof=1)) / len(losses) ** 0.5)
        # A flat start is no end: some boundaries need several representatives before any helps.
        has_learnt = min(means) < means[0] - errors[0]
        if (
            has_learnt
            and len(means) > _PATIENCE
            and min(means) > min(means[:-_PATIENCE]) - errors[-1] / 4
        ):
            break
    best = int(np.argmin(means))
    return float(penalties[np.argmax(np.array(means) <= means[best] + errors[best])])
