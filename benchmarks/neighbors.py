"""Ten nearest rows"""

from functools import partial

import numpy as np
from sklearn.neighbors import NearestNeighbors

from benchmarks import data
from benchmarks.harness import CORES, Race, call, dissim, r_process, save
from dissim_cli import neighbors


def _topn(threads, rows=20_000):
    return r_process(
        f"{data.READ_IN_R}; x <- x[1:{rows}, ]; n <- gower::gower_topn(x, x, n = 11, nthread = "
        f"{threads})",
        most=1,
    )


def brute_force(values, metric):
    return (
        NearestNeighbors(n_neighbors=10, algorithm="brute", metric=metric, n_jobs=-1)
        .fit(values)
        .kneighbors()
    )


def run():
    race, files = Race(), save(data.mixed(20_000), data.MIXED)
    small, peer = dissim("neighbors", *files, out="n.csv"), None
    if _topn(1, 100):
        peer = _topn(min({1, CORES}, key=lambda threads: _topn(threads, 3000).seconds))
    race.add(
        f"Gower, 20,000 x 20, whole process: {small.seconds / 0.4:.2f} ns a pair",
        small,
        {"gower_topn": peer},
        20,
    )
    large = dissim("neighbors", *save(data.mixed(200_000), data.MIXED), out="n.csv", most=1)
    race.add(f"Gower, 200,000 x 20, whole process: {large.seconds / 40:.2f} ns a pair", large)
    for rows, columns, metric, target in (
        (10_000, 20, "manhattan", 3),
        (10_000, 20, "euclidean", 1),
        (5000, 300, "euclidean", 1),
    ):
        frame = data.numbers(rows, columns)
        theirs = call(partial(brute_force, np.ascontiguousarray(frame), metric))
        ours = call(partial(neighbors, frame, data.NUMBERS, measure=metric))
        race.add(
            f"{metric}, {rows:,} x {columns}, in Python", ours, {"scikit-learn": theirs}, target
        )
