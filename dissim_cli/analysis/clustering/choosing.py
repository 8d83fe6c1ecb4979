"""Choosing the number of clusters."""

import numpy as np

from dissim_cli.analysis.clustering import LINKAGES
from dissim_cli.analysis.clustering.methods import CLARA_ROWS, Partition, partitioner
from dissim_cli.analysis.clustering.silhouette import silhouettes
from dissim_cli.analysis.distances import MOST_WHOLE_ROWS, FiniteDistances, sample_rows

ALWAYS_TRIED, MOST_CHOSEN = 10, 100
_RECENT = 2  # so that one poor local optimum does not end the search
_LEAST_RISE = 0.002


def partition_rows(
    distances: FiniteDistances,
    method: str,
    k: int | None,
    seed: int,
    whole_up_to: int = MOST_WHOLE_ROWS,
    most: int = MOST_CHOSEN,
) -> tuple[Partition, dict[int, float]]:
    """With no k, the one with the best mean silhouette, and each k's mean silhouette.

    Past `whole_up_to` rows, k is chosen on a sample.
    """
    if k is not None:
        return partitioner(method, distances, seed)(k), {}
    trial = distances
    if distances.rows > whole_up_to and method not in LINKAGES:
        trial = distances.part(sample_rows(distances.rows, CLARA_ROWS, np.random.default_rng(seed)))
    partition_into, scores = partitioner(method, trial, seed), dict[int, float]()
    best: Partition | None = None
    for count in range(2, min(most, trial.rows - 1) + 1):
        if count > ALWAYS_TRIED and not _is_rising(list(scores.values())):
            break
        if (partition := partition_into(count)).count < count:
            break
        score = float(silhouettes(trial, partition.labels, seed).mean())
        if score > max(scores.values(), default=-np.inf):
            best = partition
        scores[count] = score
    if trial is not distances:
        return partitioner(method, distances, seed)(best.count if best else 2), scores
    return best or partition_into(1), scores


def _is_rising(scores: list[float]) -> bool:
    return max(scores[-_RECENT:]) > max(scores[-2 * _RECENT : -_RECENT]) + _LEAST_RISE
