"""Lasso logistic regression, with the penalty chosen by cross-validation."""

from collections.abc import Iterable, Iterator

import numpy as np

from dissim_cli.analysis.delta.path import LassoPath
from dissim_cli.arrays import Floats, Ints
from dissim_cli.frozen import frozen

_FOLDS = 10
_PENALTIES = 25
_PATIENCE = 3  # weaker penalties that fail to improve before the search stops


@frozen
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
    from threadpoolctl import threadpool_limits

    means, deviations = predictors.mean(axis=0), predictors.std(axis=0)
    deviations[deviations <= 1e-12 * np.abs(means)] = np.inf
    standard = (predictors - means) / deviations
    with threadpool_limits(1):  # parallel sums depend on their order
        penalties = _penalties(standard, classes)
        penalty = penalty or _choose_penalty(standard, classes, penalties, seed)
        *_, fitted = _fits(standard, classes, [*penalties[penalties > penalty].tolist(), penalty])
    coefficients = fitted.coefficients / deviations
    return Linear(fitted.intercepts - (coefficients * means).sum(axis=1), coefficients, penalty)


def _targets(classes: Ints) -> Floats:
    each = np.eye(classes.max() + 1)[classes].T
    return each[1:] if len(each) == 2 else each


def _penalties(standard: Floats, classes: Ints) -> Floats:
    """Down from the weakest that leaves every coefficient at 0."""
    strongest = float(np.abs(_targets(classes) @ standard).max()) / len(classes) or 1.0
    weakest = strongest * (1e-2 if standard.shape[1] > len(classes) / 2 else 1e-4)
    return np.geomspace(strongest, weakest, _PENALTIES)


def _fits(standard: Floats, classes: Ints, penalties: Iterable[float]) -> Iterator[Linear]:
    columns = np.asfortranarray(standard)
    paths = [LassoPath(columns, target) for target in _targets(classes)]
    for penalty in penalties:
        for path in paths:
            path.move_to(penalty)
        intercepts = np.array([path.intercept for path in paths])
        yield Linear(intercepts, np.array([path.coefficients for path in paths]), penalty)


def _choose_penalty(standard: Floats, classes: Ints, penalties: Floats, seed: int) -> float:
    """The strongest whose deviance is within one standard error of the best."""

    def held_out_deviances(train: Ints, test: Ints) -> Iterator[float]:
        held_out = standard[test]
        for linear in _fits(standard[train], classes[train], penalties.tolist()):
            yield float(deviances(linear.probabilities(held_out), classes[test]).mean())

    folds = [held_out_deviances(*fold) for fold in stratified_folds(classes, _FOLDS, seed)]
    means, errors = [], []
    for losses in zip(*folds, strict=True):
        means.append(float(np.mean(losses)))
        errors.append(float(np.std(losses, ddof=1)) / len(losses) ** 0.5)
        # Go on through a flat start: some boundaries need several representatives before any helps.
        has_learnt = min(means) < means[0] - errors[0]
        if (
            has_learnt
            and len(means) > _PATIENCE
            and min(means) > min(means[:-_PATIENCE]) - errors[-1] / 4
        ):
            break
    best = int(np.argmin(means))
    return float(penalties[np.argmax(np.array(means) <= means[best] + errors[best])])
