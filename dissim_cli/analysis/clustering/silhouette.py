"""How well each row sits in its cluster."""

from dataclasses import dataclass

import numpy as np

from dissim_cli.analysis.distances import FiniteDistances, sample_rows
from dissim_cli.arrays import Floats, Ints

MOST_MEMBERS = 20_000
"""Beyond so many rows, a row's mean distance to a cluster is taken to a sample of its members."""


@dataclass(frozen=True)
class Fit:
    silhouettes: Floats
    to_own: Floats
    """Each row's mean dissimilarity to the other rows of its cluster."""


def members_of(labels: Ints) -> list[Ints]:
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def measure_fit(space: FiniteDistances, labels: Ints, seed: int, most: int = MOST_MEMBERS) -> Fit:
    """Labels run from 0, and none is unused."""
    random, share = np.random.default_rng(seed), min(most / space.rows, 1)
    members = [
        rows[sample_rows(len(rows), max(round(share * len(rows)), 100), random)]
        for rows in members_of(labels)
    ]
    sizes, columns = np.array([len(rows) for rows in members]), np.concatenate(members)
    starts = np.cumsum(sizes) - sizes
    sums = space.to_rows(columns, lambda values: np.add.reduceat(values, starts, axis=1))

    own = np.arange(space.rows), labels
    others = sizes[labels] - np.isin(own[0], columns)
    to_own = sums[own] / np.maximum(others, 1)
    sums /= sizes
    sums[own] = np.inf
    to_next = sums.min(axis=1)
    larger = np.maximum(to_own, to_next)
    defined = (others > 0) & (larger > 0) & (larger < np.inf)
    return Fit(np.divide(to_next - to_own, larger, out=np.zeros(space.rows), where=defined), to_own)
