"""Choosing the number of clusters."""

import numpy as np

from dissim_cli.analysis.clustering import LINKAGES
from dissim_cli.analysis.clustering.methods import CLARA_ROWS, Partition, partitioner
from dissim_cli.analysis.clustering.silhouette import measure_fit
from dissim_cli.analysis.distances import MOST_WHOLE_ROWS, FiniteDistances, sample_rows

MOST_CHOSEN = 10


def partition_rows(
    space: FiniteDistances,
    method: str,
    k: int | None,
    seed: int,
    whole_up_to: int = MOST_WHOLE_ROWS,
) -> tuple[Partition, dict[int, float]]:
    """With no k, the one with the best mean silhouette, and each k's mean silhouette.

    Past `whole_up_to` rows, k is chosen on a sample.
    """
    if k is not None:
        return partitioner(method, space, seed)(k), {}
    trial = space
    if space.rows > whole_up_to and method not in LINKAGES:
        trial = space.part(sample_rows(space.rows, CLARA_ROWS, np.random.default_rng(seed)))
    partition_by = partitioner(method, trial, seed)
    partitions = {k: partition_by(k) for k in range(2, min(MOST_CHOSEN, trial.rows - 1) + 1)}
    scores = {
        k: float(measure_fit(trial, partition.labels, seed).silhouettes.mean())
        for k, partition in partitions.items()
    }
    best = max(scores, key=scores.__getitem__)
    return partitions[best] if trial is space else partitioner(method, space, seed)(best), scores
