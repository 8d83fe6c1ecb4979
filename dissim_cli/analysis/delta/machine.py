"""Training one machine on some rows, and applying it to others."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from dissim_cli.analysis.clustering.choosing import quick_medoid_count
from dissim_cli.analysis.clustering.members import members_of
from dissim_cli.analysis.clustering.methods import fit_k_means, pam
from dissim_cli.analysis.delta.lasso import Linear, fit_lasso
from dissim_cli.analysis.distances import FiniteDistances
from dissim_cli.analysis.indicators import Coding, centres
from dissim_cli.analysis.prototypes import Prototypes
from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.statistics import filled_columns, means_and_deviations
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.dataset import Dataset

MOST_CENTRES = 100
"""In one class, where their number is not given."""


@frozen
class Recipe:
    representatives: str = "pam"
    k: int | None = None
    """Representatives in each class. By default silhouette or explained variance decides."""
    explained: float = 0.5
    penalty: float | None = None
    seed: int = 0
    min_compared: float | None = None

    @property
    def uses_k_means(self) -> bool:
        return self.representatives.startswith("kmeans")


Refuse = Callable[[int], Exception]
"""The error for a row that has nothing to compare with a representative."""


@frozen
class Machine:
    representatives: Prototypes
    linear: Linear

    def probabilities(
        self, table: EncodedTable, engine: Engine, refuse: Refuse | None = None
    ) -> Floats:
        """With no `refuse`, a row that has nothing to compare gets NaN."""
        if not self.linear.coefficients.size:
            return self.linear.probabilities(np.empty((table.rows, 0)))
        return self.linear.probabilities(_predictors(self.representatives, table, engine, refuse))


@frozen
class Trained:
    machine: Machine
    """With the active representatives only."""
    members: list[Ints]
    """The training rows behind each of those."""
    candidates: list[Ints]
    """The same for every representative that was tried."""


def train(
    distances: FiniteDistances, classes: Ints, eligible: Ints, recipe: Recipe, refuse: Refuse
) -> Trained:
    """Representatives come from the `eligible` rows, and the lasso learns from every row."""
    choose = _centres if recipe.uses_k_means else _exemplars
    by_class = [rows for rows in members_of(classes[eligible]) if len(rows)]
    candidates, groups = choose(distances.part(eligible), by_class, recipe)
    members = [eligible[group] for group in groups]
    predictors = _predictors(candidates, distances.computed.left, distances.engine, refuse)
    linear = fit_lasso(predictors, classes, recipe.seed, recipe.penalty)
    active = np.flatnonzero(linear.coefficients.any(axis=0))
    linear = replace(linear, coefficients=linear.coefficients[:, active])
    machine = Machine(candidates.take(active), linear)
    return Trained(machine, [members[at] for at in active], members)


def _exemplars(
    distances: FiniteDistances, by_class: list[Ints], recipe: Recipe
) -> tuple[Prototypes, list[Ints]]:
    rows, matrix = np.arange(distances.rows), distances.computed
    if recipe.representatives == "pam":
        rows = np.concatenate([part[_medoids(distances.part(part), recipe)] for part in by_class])
    return Prototypes(matrix.config, matrix.left.take(rows)), list(rows[:, None])


def _medoids(distances: FiniteDistances, recipe: Recipe) -> Ints:
    if distances.rows <= (recipe.k or 2):
        return np.arange(distances.rows)
    k = recipe.k or quick_medoid_count(distances, recipe.seed)
    medoids = pam(distances, recipe.seed)(k).medoids
    assert medoids is not None
    return medoids


def _centres(
    distances: FiniteDistances, by_class: list[Ints], recipe: Recipe
) -> tuple[Prototypes, list[Ints]]:
    config, table = distances.computed.config, distances.computed.left
    coding = Coding.of(table, config)
    # K-means works on adjusted Euclidean distance, also where the machine then uses Gower.
    numbers = coding.matrix(
        EncodedTable(map(_z_scored, table.blocks)) if config.is_gower else table
    )
    members = [rows[group] for rows in by_class for group in _k_means(numbers[rows], recipe)]
    groups = np.empty(table.rows, np.int64)
    groups[np.concatenate(members)] = np.repeat(np.arange(len(members)), list(map(len, members)))
    if recipe.representatives == "kmeans-b":
        return Prototypes(config, coding.means(table, groups), coding), members
    return Prototypes(
        config, centres(coding.without_other_labels(table), groups, "nearest")
    ), members


def _k_means(numbers: Any, recipe: Recipe) -> list[Ints]:
    """The groups under the smallest k that explains enough of the variance."""
    fit, rows = cache(lambda k: fit_k_means(numbers, k, recipe.seed)), numbers.shape[0]

    def is_enough(k: int) -> bool:
        return bool(fit(k).inertia_ <= (1 - recipe.explained) * fit(1).inertia_)

    k = recipe.k or 1 + bisect_left(range(1, min(MOST_CENTRES, rows)), True, key=is_enough)
    return [group for group in members_of(fit(min(k, rows)).labels_) if len(group)]


def _z_scored(block: Block) -> Block:
    if not isinstance(block, Numbers) or block.ordinal:
        return block
    spreads = block.spreads.copy()
    for columns, cells, _ in filled_columns(block.values):
        spreads[columns] = means_and_deviations(cells)[1]
    return replace(block, spreads=spreads)


def _predictors(
    representatives: Prototypes, table: EncodedTable, engine: Engine, refuse: Refuse | None
) -> Floats:
    values = representatives.distances(table, engine)
    if refuse and not (defined := np.isfinite(values).all(axis=1)).all():
        raise refuse(int(np.argmin(defined)))
    return values


def nothing_to_compare(dataset: Dataset, rows: Ints | None = None) -> Refuse:
    """`rows` gives each encoded row's place in the dataset."""
    return lambda row: refusal(
        "this row's dissimilarity to a representative is undefined: they have nothing to compare.",
        "fill in or drop the row",
        where=dataset.table.source.where(row if rows is None else int(rows[row])),
    )
