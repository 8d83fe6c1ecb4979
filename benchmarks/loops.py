"""The jobs that lean most on the processor's vectors"""

import math
from functools import partial

import numpy as np
from sklearn.metrics import pairwise_distances

from benchmarks import baseline, data
from benchmarks.harness import Race, call
from benchmarks.measures import ours, packed_jaccard
from benchmarks.neighbors import brute_force
from dissim_cli import neighbors

_TILE = 96, 4096
_TILES = """
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs, prepare
frame, schema, (height, width) = arguments
prepared = prepare(Inputs(frame, schema), Notes())
source = getattr(prepared, "matrix", None) or prepared.comparison
job = lambda: [source.tile(range(top, top + height), range(width)) for top in range(0, 10 * height, height)]
"""


def gower(race):
    frame = data.mixed(6000).drop(columns=["x9", "c7", "c8", "c9"])
    frame = frame.join(data.flags(6000, 4).add_prefix("b").astype(float).mask(frame.x1.isna()))
    schema = {"columns": data.MIXED["columns"] | {"b*": "asymmetric_binary"}}
    now, before = baseline.in_turn(_TILES, (frame, schema, _TILE), runs=40, turns=3)
    each = now.seconds / (10 * math.prod(_TILE)) * 1e9
    job = f"The Gower loop alone, 20 columns with missing cells, one thread: {each:.2f} ns a pair"
    race.add(job, now, {baseline.NAME: before}, 2)
    now, before = baseline.calls_in_turn(
        "matrix", frame, schema, layout="condensed", threads=1, runs=20
    )
    race.add("The whole call on 6,000 such rows", now, {baseline.NAME: before})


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
