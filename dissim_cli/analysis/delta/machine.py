"""Training one machine on some rows, and applying it to others."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from dissim_cli.analysis.clustering.choosing import partition_rows
from dissim_cli.analysis.clustering.methods import CLARA_ROWS, fit_k_means
from dissim_cli.analysis.clustering.silhouette import members_of
from dissim_cli.analysis.delta.lasso import Linear, fit_lasso
from dissim_cli.analysis.distances import FiniteDistances
from dissim_cli.analysis.indicators import as_numbers, centres, to_table
from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.statistics import filled_columns, means_and_deviations
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.engine.bands import in_memory
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import refusal
from dissim_cli.jobs.dataset import Dataset
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.pairwise import PairwiseMatrix

MOST_CENTRES = 100
"""In one class."""


@dataclass(frozen=True)
class Recipe:
    representatives: str = "pam"
    k: int | None = None
    """Representatives in each class. By default silhouette or explained variance decides."""
    explained: float = 0.5
    penalty: float | None = None
    seed: int = 0


Refuse = Callable[[int], Exception]
"""The error for a row that has nothing to compare with a representative."""


@dataclass(frozen=True)
class Machine:
    method: MeasureConfig
    representatives: EncodedTable
    averaged: bool
    """Whether the representatives hold shares of labels, so that rows must become indicators."""
    linear: Linear

    def probabilities(
        self, features: EncodedTable, engine: Engine, refuse: Refuse | None = None
    ) -> Floats:
        """With no `refuse`, a row that has nothing to compare gets NaN."""
        if not self.linear.coefficients.size:
            return self.linear.probabilities(np.empty((features.rows, 0)))
        rows = _numbers(features, self.method) if self.averaged else features
        return self.linear.probabilities(
            _distances(self.method, rows, self.representatives, engine, refuse)
        )


@dataclass(frozen=True)
class Trained:
    machine: Machine
    """With the active representatives only."""
    members: list[Ints]
    """The training rows behind each of those."""
    candidates: list[Ints]
    """The same for every representative that was tried."""


def train(space: FiniteDistances, classes: Ints, recipe: Recipe, refuse: Refuse) -> Trained:
    rows, averaged = space.computed.left, recipe.representatives == "kmeans-b"
    if recipe.representatives.startswith("kmeans"):
        table = _z_scored_table(space)
        members = [
            part[group] for part in members_of(classes) for group in _k_means(table[part], recipe)
        ]
        groups = np.empty(space.rows, np.int64)
        groups[np.concatenate(members)] = np.repeat(
            np.arange(len(members)), list(map(len, members))
        )
        rows = _numbers(rows, space.computed.config) if averaged else rows
        candidates = centres(rows, groups, "mean" if averaged else "nearest")
    else:
        exemplars = np.arange(space.rows)
        if recipe.representatives == "pam":
            exemplars = np.concatenate(
                [part[_medoids(space.part(part), recipe)] for part in members_of(classes)]
            )
        members, candidates = list(exemplars[:, None]), rows.take(exemplars)
    distances = _distances(space.computed.config, rows, candidates, space.engine, refuse)
    linear = fit_lasso(distances, classes, recipe.seed, recipe.penalty)
    active = np.flatnonzero(linear.coefficients.any(axis=0))
    linear = replace(linear, coefficients=linear.coefficients[:, active])
    machine = Machine(space.computed.config, candidates.take(active), averaged, linear)
    return Trained(machine, [members[at] for at in active], members)


def _medoids(space: FiniteDistances, recipe: Recipe) -> Ints:
    if space.rows <= (recipe.k or 2):
        return np.arange(space.rows)
    medoids = partition_rows(space, "pam", recipe.k, recipe.seed, CLARA_ROWS)[0].medoids
    assert medoids is not None
    return medoids


def _k_means(table: Floats, recipe: Recipe) -> list[Ints]:
    """The groups under the smallest k that explains enough of the variance."""
    allowed = (1 - recipe.explained) * float(((table - table.mean(axis=0)) ** 2).sum())
    fit = cache(lambda k: fit_k_means(table, k, recipe.seed))
    most = min(MOST_CENTRES, len(table))
    k = recipe.k or 1 + bisect_left(
        range(1, most), True, key=lambda k: bool(fit(k).inertia_ <= allowed)
    )
    return [group for group in members_of(fit(min(k, len(table))).labels_) if len(group)]


def _z_scored_table(space: FiniteDistances) -> Floats:
    """K-means works on adjusted Euclidean distance, also where the machine then uses Gower."""
    config, table = space.computed.config, space.computed.left
    if config.is_gower:
        table = EncodedTable(map(_z_scored, table.blocks))
    return to_table(as_numbers(table, nominal_weight(config)))


def _z_scored(block: Block) -> Block:
    if not isinstance(block, Numbers) or block.ordinal:
        return block
    spreads = block.spreads.copy()
    for columns, cells, _ in filled_columns(block.values):
        spreads[columns] = means_and_deviations(cells)[1]
    return replace(block, spreads=spreads)


def nominal_weight(method: MeasureConfig) -> float:
    return 1.0 if method.is_gower else method.option("nominal_weight")


def _numbers(features: EncodedTable, method: MeasureConfig) -> EncodedTable:
    return as_numbers(features, nominal_weight(method))


def _distances(
    method: MeasureConfig,
    rows: EncodedTable,
    others: EncodedTable,
    engine: Engine,
    refuse: Refuse | None,
) -> Floats:
    values: Floats = in_memory(PairwiseMatrix(method, rows, others), engine)
    if refuse and not (defined := np.isfinite(values).all(axis=1)).all():
        raise refuse(int(np.argmin(defined)))
    return values


def nothing_to_compare(dataset: Dataset, rows: Ints | None = None) -> Refuse:
    """`rows` are the table's rows that the features were taken from."""
    return lambda row: refusal(
        "this row's dissimilarity to a representative is undefined: they have nothing to compare.",
        "fill in or drop the row",
        where=dataset.table.source.where(row if rows is None else int(rows[row])),
    )
