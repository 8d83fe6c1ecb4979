"""Choosing the number of clusters."""

import numpy as np

from dissim_cli.analysis.clustering import LINKAGES
from dissim_cli.analysis.clustering.methods import (
    CLARA_ROWS,
    Partition,
    Partitioner,
    pam,
    partitioner,
)
from dissim_cli.analysis.clustering.silhouette import silhouettes
from dissim_cli.analysis.distances import MOST_WHOLE_ROWS, FiniteDistances, sample_rows

ALWAYS_TRIED, MOST_CHOSEN = 10, 100
_RECENT = 2  # so that one poor local optimum does not end the search
_LEAST_RISE = 0.002
_QUICK_STARTS = 2


def partition_rows(
    distances: FiniteDistances, method: str, k: int | None, seed: int
) -> tuple[Partition, dict[int, float]]:
    """With no k, the one with the best mean silhouette, and each k's mean silhouette."""
    if k is not None:
        return partitioner(method, distances, seed)(k), {}
    if distances.rows <= MOST_WHOLE_ROWS or method in LINKAGES:
        return _search(partitioner(method, distances, seed), distances, seed, MOST_CHOSEN)
    sample = _sample(distances, seed)
    best, scores = _search(partitioner(method, sample, seed), sample, seed, MOST_CHOSEN)
    return partitioner(method, distances, seed)(max(best.count, 2)), scores


def quick_medoid_count(distances: FiniteDistances, seed: int) -> int:
    """From 2 to 10, by a cheaper search, for a caller that repeats it in every class and fold."""
    sample = _sample(distances, seed)
    return _search(pam(sample, seed, _QUICK_STARTS), sample, seed, ALWAYS_TRIED)[0].count


def _sample(distances: FiniteDistances, seed: int) -> FiniteDistances:
    return distances.part(sample_rows(distances.rows, CLARA_ROWS, np.random.default_rng(seed)))


def _search(
    partition_into: Partitioner, distances: FiniteDistances, seed: int, most: int
) -> tuple[Partition, dict[int, float]]:
    best: Partition | None = None
    scores: dict[int, float] = {}
    for count in range(2, min(most, distances.rows - 1) + 1):
        if count > ALWAYS_TRIED and not _is_rising(list(scores.values())):
            break
        if (partition := partition_into(count)).count < count:
            break
        score = float(silhouettes(distances, partition.labels, seed).mean())
        if score > max(scores.values(), default=-np.inf):
            best = partition
        scores[count] = score
    return best or partition_into(1), scores


def _is_rising(scores: list[float]) -> bool:
    return max(scores[-_RECENT:]) > max(scores[-2 * _RECENT : -_RECENT]) + _LEAST_RISE
