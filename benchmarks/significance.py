"""PERMANOVA and Mantel's test, with 999 permutations"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from skbio import DistanceMatrix
from skbio.stats import distance as peer

from benchmarks import data
from benchmarks.harness import Race, call, dissim, save
from dissim_cli import mantel, permanova

ROWS = 5000


def _square(seed):
    return squareform(pdist(np.random.default_rng(seed).random((ROWS, 5))))


def _engines(test, *arguments, most):
    """scikit-bio is handed a matrix that it has checked already."""
    timings = {}
    for engine in ("numba", "cython"):
        test(*arguments, permutations=1, engine=engine)  # compiles
        timings[f"scikit-bio, {engine}"] = call(partial(test, *arguments, engine=engine), most)
    return timings


def groups(race):
    square = _square(0)
    for count in (2, 4, 20):
        labels = np.random.default_rng(0).integers(count, size=ROWS)
        ours = partial(permanova, matrix=square, group="g", metadata=pd.DataFrame({"g": labels}))
        peers = _engines(peer.permanova, DistanceMatrix(square), labels, most=3)
        race.add(f"PERMANOVA and dispersion, {ROWS:,} rows in {count} groups", call(ours), peers, 2)


def correlation(race):
    squares = _square(0), _square(1)
    peers = _engines(peer.mantel, *map(DistanceMatrix, squares), most=1)
    race.add(f"Mantel, {ROWS:,} rows", call(partial(mantel, *squares), 2), peers, 2)


def without_a_matrix(race):
    files = save(data.mixed(50_000).assign(g=np.arange(50_000) % 4), data.MIXED)
    timing = dissim("permanova", *files, "--group", "g", most=1)
    race.add("`permanova` of a table, 50,000 x 20, whole process", timing)


def run():
    race = Race()
    for part in (groups, correlation, without_a_matrix):
        part(race)
