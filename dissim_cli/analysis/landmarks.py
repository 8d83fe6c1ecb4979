"""Samples of a large table that stand for all of it, its far-off rows included."""

import numpy as np

from dissim_cli.analysis.distances import FiniteDistances, sample_rows
from dissim_cli.arrays import Floats, Ints
from dissim_cli.frozen import frozen

_PILOT_ROWS = 128


@frozen(eq=False)
class Sample:
    rows: Ints
    weights: Floats
    """How many of the table's rows each one stands for."""

    @classmethod
    def of_all(cls, rows: int) -> "Sample":
        return cls(np.arange(rows), np.ones(rows))


def two_samples(distances: FiniteDistances, size: int, seed: int) -> tuple[Sample, Sample]:
    """One to build a map on, and one to judge it by.

    A row's chance grows with its share of the variance, since a uniform sample would miss the few
    far rows that may hold most of it. Only a row whose chance is over a half can be in both.
    """
    random = np.random.default_rng(seed)
    pilot = sample_rows(distances.rows, _PILOT_ROWS, random)
    remoteness = distances.to_rows(pilot, lambda block: np.square(block).mean(axis=1))
    chances = _chances(remoteness + (remoteness.mean() or 1), size)
    # The rows lie end to end in random order, each as long as its chance. A sample takes those
    # under a comb with teeth 1 apart, and the second comb is half a step from the first.
    order = random.permutation(distances.rows)
    ends, start = np.cumsum(chances[order]), random.random()
    combs = (np.arange(size) + offset % 1 for offset in (start, start + 0.5))
    first, second = (np.unique(order[ends[:-1].searchsorted(teeth, "right")]) for teeth in combs)
    return Sample(first, 1 / chances[first]), Sample(second, 1 / chances[second])


def _chances(importance: Floats, size: int) -> Floats:
    """In proportion to the importance, but none over 1, and adding up to `size`."""
    certain = np.zeros(len(importance), bool)
    while True:
        share = (size - certain.sum()) / importance[~certain].sum()
        chances = np.where(certain, 1, importance * share)
        if chances.max() <= 1:
            return chances
        certain = chances >= 1
