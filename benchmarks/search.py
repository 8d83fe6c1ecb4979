"""Ten exact neighbours in large tables, with the tree's building included"""

from functools import partial

import numpy as np
from scipy.spatial import cKDTree

from benchmarks import baseline, data, real
from benchmarks.harness import CORES, Race, call, dissim, save
from dissim_cli import neighbors

ROWS = 200_000


def ours(frame, schema, **options):
    neighbors(frame[:5000], schema, **options)  # compiles
    return call(partial(neighbors, frame, schema, **options), 3)


def nearly_exact(frame):
    from pynndescent import NNDescent

    def search(values):
        return NNDescent(values, metric="manhattan", n_neighbors=11, n_jobs=CORES).neighbor_graph

    values = real.one_hot(frame)
    search(values[:5000])  # compiles
    return {"pynndescent, approximate": call(partial(search, values), 1)}


def real_tables(race):
    for name in ("adult", "telco", "mushroom"):
        frame, schema = real.like(name, ROWS)
        race.add(
            f"Gower, 200,000 rows like {name.title()}", ours(frame, schema), nearly_exact(frame), 2
        )


def variations(race):
    frame, schema = real.like("adult", ROWS)
    lacking = np.random.default_rng(0).random(frame.shape) < 0.05
    lacking &= frame.columns.isin(["age", "workclass", "occupation", "hours-per-week"])
    race.add("Gower, 200,000 rows like Adult", ours(frame, schema))
    race.add("The same, with 5% missing in four columns", ours(frame.mask(lacking), schema))
    checked = save(frame, schema | {"checks": [{"duplicates": {"within": 0.002}}]})
    race.add(
        "`duplicates` within 0.002 among those, whole process",
        dissim("check", *checked, "-q", most=3),
    )
    for rows in (ROWS, 10**6):
        files = save(*real.like("adult", rows))
        race.add(
            f"{rows:,} rows like Adult, whole process",
            dissim("neighbors", *files, out="n.csv", most=2),
        )


def uniform_tables(race):
    frame = data.numbers(ROWS, 3)
    values = np.ascontiguousarray(frame)
    peers = {"cKDTree": call(lambda: cKDTree(values).query(values, 11, workers=CORES))}
    race.add("Euclidean, 200,000 x 3", ours(frame, None, measure="euclidean"), peers, 1)
    frame = data.numbers(20_000, 50)
    for measure in ("gower", "euclidean"):
        peers = {
            baseline.NAME: baseline.call("neighbors", frame, data.NUMBERS, measure=measure, runs=3)
        }
        timing = ours(frame, data.NUMBERS, measure=measure)
        race.add(
            f"{measure.title()}, 20,000 x 50 uniform, which cannot be pruned", timing, peers, 1
        )


def run():
    race = Race()
    uniform_tables(race)
    if real.FOLDER:
        real_tables(race)
        variations(race)
