"""The clustering methods. Each is set up once, and then gives a partition for any k."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from dissim_cli.analysis.distances import MOST_WHOLE_ROWS, FiniteDistances, sample_rows
from dissim_cli.analysis.indicators import as_numbers, centres, to_table
from dissim_cli.arrays import Floats, Ints
from dissim_cli.engine.bands import in_memory
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.wording import argument

CLARA_SAMPLES, CLARA_ROWS = 5, 3000
_MOST_ROUNDS = 100


@dataclass(frozen=True)
class Partition:
    labels: Ints
    """From 0, with none unused."""
    medoids: Ints | None = None


Partitioner = Callable[[int], Partition]


def _tidy(labels: Ints) -> Partition:
    return Partition(np.unique(labels, return_inverse=True)[1])


def _starts(rows: int) -> int:
    """Small tables have more local optima, and can afford more tries."""
    return 10 if rows <= 1500 else 3 if rows <= 4000 else 1


def pam(space: FiniteDistances, seed: int) -> Partitioner:
    if space.rows > MOST_WHOLE_ROWS:
        return partial(_clara, space, seed)
    values = space.matrix()

    def partition(k: int) -> Partition:
        medoids = _medoids(values, k, seed, _starts(space.rows))
        return _around(medoids, values[medoids].T)

    return partition


def _medoids(values: Floats, k: int, seed: int, starts: int, first: Ints | None = None) -> Ints:
    import kmedoids

    random = np.random.default_rng(seed)
    begins = [random.choice(len(values), k, replace=False) for _ in range(starts)]
    # One thread, since the library's parallel sums depend on their order.
    runs = [
        kmedoids.fasterpam(values, begin, n_cpu=1)
        for begin in (begins if first is None else [first, *begins[1:]])
    ]
    return np.sort(min(runs, key=lambda run: run.loss).medoids).astype(np.int64)


def _around(medoids: Ints, to_medoids: Floats) -> Partition:
    labels = to_medoids.argmin(axis=1)
    labels[medoids] = np.arange(len(medoids))  # also where two medoids are equal rows
    return Partition(labels, medoids)


def _clara(space: FiniteDistances, seed: int, k: int) -> Partition:
    """PAM on samples, judged on every row. Each holds the best medoids so far, and the rows
    farthest from them, which a small distinct group would otherwise need luck to be among."""
    farthest = np.empty(0, np.int64)
    random, least = np.random.default_rng(seed), np.inf
    best = Partition(np.empty(0, np.int64), np.empty(0, np.int64))
    for _ in range(CLARA_SAMPLES):
        assert best.medoids is not None
        rows = np.union1d(sample_rows(space.rows, max(CLARA_ROWS, 3 * k), random), best.medoids)
        rows = np.union1d(rows, farthest)
        first = rows.searchsorted(best.medoids) if len(best.medoids) else None
        medoids = rows[_medoids(space.part(rows).matrix(), k, seed, 1, first)]
        to_medoids = space.to_rows(medoids)
        if (cost := to_medoids.min(axis=1).sum()) < least:
            least, best = cost, _around(medoids, to_medoids)
            farthest = np.argsort(to_medoids.min(axis=1), kind="stable")[-k:]
    return best


def hierarchical(linkage: str, space: FiniteDistances, seed: int) -> Partitioner:
    from scipy.cluster import hierarchy

    tree = hierarchy.linkage(
        space.matrix(True, 2, f"{argument('method', 'pam')}, which samples"), linkage
    )
    # Cut by the order of merging, since tied heights would not give exactly k clusters.
    order = np.arange(len(tree), dtype=np.float64)
    return lambda k: _tidy(hierarchy.fcluster(tree, len(tree) - k, "monocrit", monocrit=order))


def fit_k_means(table: Floats, k: int, seed: int) -> Any:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1), warnings.catch_warnings():  # parallel sums depend on their order
        warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct rows than k
        return KMeans(k, n_init=max(_starts(len(table)), 3), random_state=seed).fit(table)


def k_means(space: FiniteDistances, seed: int) -> Partitioner:
    table = to_table(
        as_numbers(space.computed.left, space.computed.config.option("nominal_weight"))
    )
    return lambda k: _tidy(fit_k_means(table, k, seed).labels_)


def k_prototypes(space: FiniteDistances, seed: int) -> Partitioner:
    """Huang's algorithm: assign by his measure, then move each centre to its means and modes."""

    def distances(prototypes: Any) -> Floats:
        values = in_memory(
            PairwiseMatrix(space.computed.config, space.computed.left, prototypes), space.engine
        )
        return np.where(np.isnan(values), np.inf, values)

    def descend(k: int, random: np.random.Generator) -> tuple[float, Ints]:
        rows = [int(random.integers(space.rows))]
        nearest = space.to_rows(np.array(rows))[:, 0]
        while len(rows) < k and nearest.any():  # spread the first centres, as k-means++ does
            rows.append(int(random.choice(space.rows, p=nearest / nearest.sum())))
            nearest = np.minimum(nearest, space.to_rows(np.array(rows[-1:]))[:, 0])
        prototypes, labels = space.computed.left.take(np.array(rows)), np.empty(0, np.int64)
        for _ in range(_MOST_ROUNDS):
            values, before = distances(prototypes), labels
            labels = _tidy(values.argmin(axis=1)).labels
            if np.array_equal(labels, before):
                break
            prototypes = centres(space.computed.left, labels, ordinals="mode")
        return float(values.min(axis=1).sum()), labels

    def partition(k: int) -> Partition:
        random = np.random.default_rng(seed)
        runs = (descend(k, random) for _ in range(max(_starts(space.rows), 3)))
        return Partition(min(runs, key=lambda run: run[0])[1])

    return partition


def partitioner(method: str, space: FiniteDistances, seed: int) -> Partitioner:
    own = {"pam": pam, "kmeans": k_means, "kprototypes": k_prototypes}
    return own[method](space, seed) if method in own else hierarchical(method, space, seed)
