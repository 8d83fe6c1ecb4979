"""The jobs that lean most on the processor's vectors"""

from functools import partial

import numpy as np
from sklearn.metrics import pairwise_distances

from benchmarks import baseline, data
from benchmarks.harness import Race, call
from benchmarks.measures import ours, packed_jaccard
from benchmarks.neighbors import brute_force
from dissim_cli import matrix, neighbors


def gower(race):
    frame = data.mixed(6000).drop(columns=["x9", "c7", "c8", "c9"])
    frame = frame.join(data.flags(6000, 4).add_prefix("b").astype(float).mask(frame.x1.isna()))
    schema = {"columns": data.MIXED["columns"] | {"b*": "asymmetric_binary"}}
    options = {"layout": "condensed", "threads": 1}
    race.add(
        "Gower, 6,000 x 20 with missing cells, one thread",
        call(partial(matrix, frame, schema, **options), 20),
        {baseline.NAME: baseline.call("matrix", frame, schema, runs=20, **options)},
        2,
    )


def euclidean(race):
    for rows, columns in ((4500, 400), (3000, 2000)):
        frame = data.numbers(rows, columns)
        race.add(
            f"Euclidean, {rows:,} x {columns:,}",
            ours(frame, data.NUMBERS, "euclidean"),
            {"scikit-learn": call(partial(pairwise_distances, np.ascontiguousarray(frame)))},
            1,
        )


def jaccard(race):
    frame = data.flags(9000, 700)
    peer = {"SimSIMD": packed_jaccard(frame)}
    race.add("Jaccard, 9,000 x 700", ours(frame, data.FLAGS, "jaccard"), peer, 8)


def nearest(race):
    frame = data.numbers(9000, 37)
    race.add(
        "Ten Euclidean neighbours, 9,000 x 37",
        call(partial(neighbors, frame, data.NUMBERS, measure="euclidean")),
        {"scikit-learn": call(partial(brute_force, np.ascontiguousarray(frame), "euclidean"))},
        2,
    )


def run():
    race = Race()
    for job in (gower, euclidean, jaccard, nearest):
        job(race)
