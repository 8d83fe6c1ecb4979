"""Measures, in Python from a DataFrame, condensed"""

from functools import partial

import numpy as np
import simsimd
from scipy.spatial.distance import pdist
from sklearn.metrics import pairwise_distances

from benchmarks import data
from benchmarks.harness import CORES, Race, Timing, call
from dissim_cli import matrix
from dissim_cli.compiled.processor import PROCESSOR

_SCIPY = [
    "euclidean",
    "sqeuclidean",
    "cityblock",
    "minkowski",
    "chebyshev",
    "mahalanobis",
    "canberra",
    "braycurtis",
    "cosine",
    "correlation",
    "jensenshannon",
]
_SLOW_PEER_ROWS = 1000


def ours(frame, schema, name, **options):
    job = partial(
        matrix, schema=schema | {"measure": {"name": name, **options}}, layout="condensed"
    )
    job(frame[:400])  # compiles
    return call(lambda: job(frame), 9)


def packed_jaccard(frame):
    if PROCESSOR.vector_floats < 8:  # as dissim is held to AVX2
        for capability in ("skylake", "ice", "genoa", "sapphire", "turin"):
            simsimd.disable_capability(capability)
    packed = np.ascontiguousarray(np.packbits(frame.to_numpy(), axis=1))
    return call(
        lambda: simsimd.cdist(packed, packed, metric="jaccard", dtype="bin8", threads=CORES)
    )


def run():
    race = Race()
    for rows, columns in ((10_000, 20), (5000, 300)):
        frame, shape = data.numbers(rows, columns), f"{rows:,} x {columns}"
        values, filled = np.ascontiguousarray(frame), 8 * data.pairs(rows)
        for name in _SCIPY:
            options = {"p": 3} if name == "minkowski" else {}
            timing = ours(frame, data.NUMBERS, name, **options)
            if name == "mahalanobis" and columns > 100:  # SciPy would take many minutes
                part = call(partial(pdist, values[:_SLOW_PEER_ROWS], name), 1)
                peer = {
                    f"pdist, scaled up from {_SLOW_PEER_ROWS:,} rows": Timing(
                        part.seconds * data.pairs(rows) / data.pairs(_SLOW_PEER_ROWS)
                    )
                }
            else:
                peer = {"pdist": call(partial(pdist, values, name, **options), 2)}
            race.add(f"{name}, {shape}", timing, peer, 3, filled)
            if name in ("euclidean", "cosine") and columns > 100:
                product = call(partial(pairwise_distances, values, metric=name))
                race.add(f"{name}, {shape}", timing, {"scikit-learn": product}, 1, filled)

    frame = data.flags(10_000, 512)
    race.add(
        "jaccard, 10,000 x 512",
        ours(frame, data.FLAGS, "jaccard"),
        {"SimSIMD": packed_jaccard(frame)},
        5,
        8 * data.pairs(10_000),
    )

    frame, gappy, mixed = (
        data.numbers(3000, 40),
        data.numbers(3000, 40, missing=0.1),
        data.mixed(10_000),
    )
    for name in ("pearson", "spearman"):
        for rows, table in (("3,000 x 40", frame), ("3,000 x 40 with missing cells", gappy)):
            race.add(
                f"{name}, {rows}",
                ours(table, data.NUMBERS, name),
                {"pandas": call(partial(table.T.corr, name), 2)},
                2,
            )
    race.add(
        "euclidean, 3,000 x 40 with missing cells",
        ours(gappy, data.NUMBERS, "euclidean"),
        {
            "scikit-learn": call(
                partial(pairwise_distances, gappy.to_numpy(), metric="nan_euclidean")
            )
        },
        1,
    )
    race.add("probability_jaccard, 3,000 x 40", ours(frame, data.NUMBERS, "probability_jaccard"))
    for name in ("adjusted_euclidean", "huang"):
        race.add(
            f"{name}, 10,000 x 20 mixed",
            ours(mixed, data.MIXED, name),
            filled=8 * data.pairs(10_000),
        )
