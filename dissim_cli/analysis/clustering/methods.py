"""The clustering methods. Each is set up once, and then gives a partition for any k."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from dissim_cli.analysis.clustering.tree import Tree
from dissim_cli.analysis.distances import MOST_WHOLE_ROWS, FiniteDistances, sample_rows
from dissim_cli.analysis.indicators import Coding, centres
from dissim_cli.analysis.prototypes import Prototypes
from dissim_cli.arrays import Floats, Ints
from dissim_cli.frozen import frozen

CLARA_SAMPLES, CLARA_ROWS = 5, 3000
_MOST_ROUNDS = 100


@frozen
class Partition:
    labels: Ints
    """From 0, with none unused."""
    medoids: Ints | None = None
    centres: Prototypes | None = None
    tree: Tree | None = None

    @property
    def count(self) -> int:
        """Fewer than were asked for, where more would part rows that do not differ."""
        return int(self.labels.max()) + 1


Partitioner = Callable[[int], Partition]


def _renumbered(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1]


def _starts(rows: int) -> int:
    """Small tables have more local optima, and can afford more tries."""
    return 10 if rows <= 1500 else 3 if rows <= 4000 else 1


def pam(distances: FiniteDistances, seed: int, starts: int | None = None) -> Partitioner:
    if distances.rows > MOST_WHOLE_ROWS:
        return partial(_clara, distances, seed)
    values = distances.matrix()

    def partition(k: int) -> Partition:
        medoids = _medoids(values, k, seed, starts or _starts(distances.rows))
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
    """Of two medoids that are equally far from every row, the second is dropped."""
    first_at_zero = to_medoids[medoids].argmin(axis=1)
    distinct = [
        at
        for at, twin in enumerate(first_at_zero.tolist())
        if twin == at or not np.array_equal(to_medoids[:, at], to_medoids[:, twin])
    ]
    medoids, labels = medoids[distinct], to_medoids[:, distinct].argmin(axis=1)
    labels[medoids] = np.arange(len(medoids))  # missing cells can put it at 0 from another
    return Partition(labels, medoids)


def _clara(distances: FiniteDistances, seed: int, k: int) -> Partition:
    """PAM on samples, judged on every row.

    Each sample also holds the best medoids so far and the rows farthest from them, so that a small
    group far from the rest is not missed.
    """
    farthest = np.empty(0, np.int64)
    random, least = np.random.default_rng(seed), np.inf
    best = Partition(np.empty(0, np.int64), np.empty(0, np.int64))
    for _ in range(CLARA_SAMPLES):
        assert best.medoids is not None
        rows = np.union1d(sample_rows(distances.rows, max(CLARA_ROWS, 3 * k), random), best.medoids)
        rows = np.union1d(rows, farthest)
        first = rows.searchsorted(best.medoids) if len(best.medoids) == k else None
        medoids = rows[_medoids(distances.part(rows).matrix(), k, seed, 1, first)]
        to_medoids = distances.to_rows(medoids)
        if (cost := to_medoids.min(axis=1).sum()) < least:
            least, best = cost, _around(medoids, to_medoids)
            farthest = np.argsort(to_medoids.min(axis=1), kind="stable")[-k:]
    return best


def hierarchical(linkage: str, distances: FiniteDistances) -> Partitioner:
    tree = Tree.of(distances, linkage)
    return lambda k: Partition(tree.cut_into(k), tree=tree)


def fit_k_means(numbers: Any, k: int, seed: int) -> Any:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1), warnings.catch_warnings():  # parallel sums depend on their order
        warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct rows than k
        return KMeans(k, n_init=max(_starts(numbers.shape[0]), 3), random_state=seed).fit(numbers)


def k_means(distances: FiniteDistances, seed: int) -> Partitioner:
    config, table = distances.computed.config, distances.computed.left
    coding = Coding.of(table, config)
    numbers = coding.matrix(table)

    def partition(k: int) -> Partition:
        labels = _renumbered(fit_k_means(numbers, k, seed).labels_)
        return Partition(labels, centres=Prototypes(config, coding.means(table, labels), coding))

    return partition


def k_prototypes(distances: FiniteDistances, seed: int) -> Partitioner:
    """Huang's algorithm: assign by his measure, then move each centre to its means and modes."""
    config, table = distances.computed.config, distances.computed.left

    def spread_out(k: int, random: np.random.Generator) -> Ints:
        """The first centres, as k-means++ picks them."""
        rows = [int(random.integers(distances.rows))]
        nearest = distances.to_rows(np.array(rows))[:, 0]
        while len(rows) < k and nearest.any():
            rows.append(int(random.choice(distances.rows, p=nearest / nearest.sum())))
            nearest = np.minimum(nearest, distances.to_rows(np.array(rows[-1:]))[:, 0])
        return np.array(rows)

    def descend(first_rows: Ints) -> tuple[float, Partition]:
        prototypes, labels = Prototypes(config, table.take(first_rows)), np.empty(0, np.int64)
        for _ in range(_MOST_ROUNDS):
            values = np.nan_to_num(prototypes.distances(table, distances.engine), nan=np.inf)
            before, labels = labels, _renumbered(values.argmin(axis=1))
            if np.array_equal(labels, before):
                break
            prototypes = Prototypes(config, centres(table, labels, ordinals="mode"))
        return float(values.min(axis=1).sum()), Partition(labels, centres=prototypes)

    def partition(k: int) -> Partition:
        random, starts = np.random.default_rng(seed), max(_starts(distances.rows), 3)
        runs = (descend(spread_out(k, random)) for _ in range(starts))
        return min(runs, key=lambda run: run[0])[1]

    return partition


def partitioner(method: str, distances: FiniteDistances, seed: int) -> Partitioner:
    own = {"pam": pam, "kmeans": k_means, "kprototypes": k_prototypes}
    return own[method](distances, seed) if method in own else hierarchical(method, distances)
