"""How good a machine is on rows that took no part in it, and what its predictions rest on."""

import warnings
from dataclasses import replace

import numpy as np

from dissim_cli.analysis import rare_labels
from dissim_cli.analysis.delta.lasso import deviances
from dissim_cli.analysis.delta.machine import Machine
from dissim_cli.analysis.distances import sample_rows
from dissim_cli.analysis.indicators import Coding
from dissim_cli.arrays import Floats, Ints
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.numbers import Angles, Numbers, TiedRanks
from dissim_cli.blocks.table import EncodedTable, group_numbers
from dissim_cli.engine.passes import Engine
from dissim_cli.measuring.config import MeasureConfig

_SAMPLE_ROWS = 2000
_SHUFFLES = 5
_MOST_VALUES = 20


def scores(probabilities: Floats, classes: Ints) -> dict[str, float]:
    """With more than two classes, the AUC is the mean of each against the rest."""
    from sklearn.metrics import roc_auc_score

    each = [roc_auc_score(classes == at, column) for at, column in enumerate(probabilities.T)]
    wrong = probabilities.argmax(axis=1) != classes
    return {"misclassification": float(wrong.mean()), "auc": float(np.mean(each))}


def logistic_probabilities(
    train: EncodedTable, classes: Ints, test: EncodedTable, config: MeasureConfig
) -> Floats:
    """Plain logistic regression on the indicator-coded columns, to compare with."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    coding = replace(Coding.of(train, config), nominal_weight=1.0)
    if not coding.width(train):
        return np.tile(np.bincount(classes) / len(classes), (test.rows, 1))
    # scikit-learn 1.10 renames the penalty's strength. Python 3.11 has only older ones.
    strength = {"alpha": 1e-6} if hasattr(LogisticRegression(), "alpha") else {"C": 1e6}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # separable classes never converge
        model = LogisticRegression(max_iter=500, **strength).fit(coding.matrix(train), classes)
    return np.asarray(model.predict_proba(coding.matrix(test, train)))


def deviance_rises(
    machine: Machine, table: EncodedTable, classes: Ints, engine: Engine, seed: int
) -> Floats:
    """Columns by rows: how much worse each row is predicted with the column shuffled."""
    random = np.random.default_rng(seed)
    rows = sample_rows(len(classes), _SAMPLE_ROWS, random)
    repeated = np.tile(rows, _SHUFFLES)
    shuffled = random.permuted(repeated.reshape(_SHUFFLES, -1), axis=1).ravel()
    sample, truth = table.take(repeated), classes[repeated]
    before = deviances(machine.probabilities(sample, engine), truth)
    rises = [
        deviances(_with_column(machine, sample, at, column.take(shuffled), engine), truth) - before
        for at, column in enumerate(table.columns())
    ]
    return np.asarray(np.nan_to_num(rises).reshape(table.width, _SHUFFLES, -1).mean(axis=1))


def importance(names: list[str], rises: Floats) -> dict[str, dict[str, float]]:
    """The mean rise for each column, from the highest, with a 95% interval over the rows."""
    means, margins = rises.mean(axis=1), 1.96 * rises.std(axis=1, ddof=1) / np.sqrt(rises.shape[1])
    return {
        names[at]: {
            "mean": float(means[at]),
            "low": float(means[at] - margins[at]),
            "high": float(means[at] + margins[at]),
        }
        for at in np.argsort(-means, kind="stable")
    }


def partial_dependence(
    machine: Machine, table: EncodedTable, at: int, engine: Engine, seed: int
) -> tuple[Ints, Floats]:
    """Rows with typical values of a column, and the mean probabilities with each in all rows."""
    column = table.column(table.names[at])
    present = np.flatnonzero(column.observed)
    if not len(present):
        return present, np.empty((0, 0))
    (groups,) = group_numbers([[column.identity()[present]]])
    _, firsts, counts = np.unique(groups, return_index=True, return_counts=True)
    if isinstance(column, Numbers) and len(counts) > _MOST_VALUES:
        chosen = np.unique(
            np.cumsum(counts).searchsorted(np.linspace(1, len(present), _MOST_VALUES))
        )
    else:
        chosen = np.sort(np.argsort(-counts, kind="stable")[:_MOST_VALUES])
    if not isinstance(column, Numbers | Angles | TiedRanks):  # a rare value may be someone's name
        chosen = chosen[counts[chosen] >= rare_labels.LEAST_ROWS]
    if not len(holders := present[firsts[chosen]]):
        return holders, np.empty((0, 0))
    rows = sample_rows(column.rows, _SAMPLE_ROWS, np.random.default_rng(seed))
    sample = table.take(np.tile(rows, len(holders)))
    found = _with_column(machine, sample, at, column.take(np.repeat(holders, len(rows))), engine)
    return holders, np.nanmean(found.reshape(len(holders), len(rows), -1), axis=1)


def _with_column(
    machine: Machine, table: EncodedTable, at: int, column: Block, engine: Engine
) -> Floats:
    columns = list(table.columns())
    return machine.probabilities(EncodedTable([*columns[:at], column, *columns[at + 1 :]]), engine)
