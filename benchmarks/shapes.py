"""Other shapes, in Python from a DataFrame, condensed"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import pairwise_distances

from benchmarks import data
from benchmarks.harness import Race, Timing, call
from benchmarks.measures import ours, packed_jaccard
from dissim_cli import matrix


def run():
    race = Race()

    def gower(job, frame, schema=data.MIXED, weights=None, also=None):
        # Where the peers would take many minutes, their time on some rows is scaled up by pairs.
        rows = min(
            len(frame), int((1e9 / frame.shape[1]) ** 0.5), 12_000 if len(frame) < 20_000 else 5000
        )
        part, growth = frame.filter(regex="^[xc]")[:rows], data.pairs(len(frame)) / data.pairs(rows)
        timings = {
            "daisy": data.daisy(part, weights),
            "gower-exp": data.gower_exp(part, weights=weights),
        }
        remark = f", scaled up from {rows:,} rows" * (growth > 1)
        peers = {
            name + remark: timing and Timing(timing.seconds * growth)
            for name, timing in timings.items()
        } | (also or {})
        race.add(
            f"gower, {job}",
            ours(frame, schema, "gower"),
            peers,
            2 if len(frame) >= 3000 else None,
            8 * data.pairs(len(frame)),
        )

    for rows, columns in (
        (300, 40),
        (3000, 2),
        (3000, 40),
        (3000, 2000),
        (50_000, 2),
        (50_000, 40),
    ):
        shape, frame = f"{rows:,} x {columns:,}", data.numbers(rows, columns)
        gower(f"{shape} mixed", data.mixed(rows, columns))
        values, timing = np.ascontiguousarray(frame), ours(frame, data.NUMBERS, "euclidean")
        target = 2 if rows >= 3000 else None
        race.add(
            f"euclidean, {shape}",
            timing,
            {"pdist": call(partial(pdist, values), 3)},
            target,
            8 * data.pairs(rows),
        )
        if rows == 3000:
            race.add(
                f"euclidean, {shape}",
                timing,
                {"scikit-learn": call(partial(pairwise_distances, values))},
                1,
            )

    labels = data.mixed(3000, 80, missing=0).filter(like="c")
    coded = np.column_stack([pd.factorize(column)[0] for _, column in labels.items()]) * 1.0
    gower(
        "3,000 x 40, all nominal",
        labels,
        {"columns": {"*": "nominal"}},
        also={"pdist, on codes": call(partial(pdist, coded, "hamming"))},
    )
    for columns in (40, 2000):
        frame = data.flags(3000, columns)
        peers = {
            "SimSIMD": packed_jaccard(frame),
            "pdist": call(partial(pdist, np.ascontiguousarray(frame), "jaccard"), 2),
        }
        race.add(
            f"jaccard, 3,000 x {columns:,}, all binary",
            ours(frame, data.FLAGS, "jaccard"),
            peers,
            2,
        )
    gower("3,000 x 40, half the cells missing", data.mixed(3000, 40, missing=0.5))
    gower("12,000 x 4, 10,000 distinct labels", data.mixed(12_000, 4, labels=10_000))
    frame, weights = data.mixed(3000, 40), np.random.default_rng(0).uniform(0.5, 2, 40).tolist()
    types = {
        name: {"type": "numeric" if "x" in name else "nominal", "weight": w}
        for name, w in zip(frame, weights, strict=True)
    }
    gower("3,000 x 40, uneven weights", frame, {"columns": types}, weights)
    gower(
        "3,000 x 40, IDs of 200 characters",
        frame.assign(name=[f"{at:0200}" for at in range(3000)]),
        data.MIXED | {"id": "name"},
    )

    frame = data.mixed(10**6)
    timing = call(lambda: matrix(frame[:1], data.MIXED, against=frame))
    race.add(
        "gower, one row against a million x 20",
        timing,
        {"gower-exp": data.gower_exp(frame[:1], frame)},
        2,
    )
    frame = data.numbers(10**6, 20)
    timing, values = (
        call(lambda: matrix(frame[:1], data.NUMBERS, against=frame, measure="euclidean")),
        np.ascontiguousarray(frame),
    )
    race.add(
        "euclidean, one row against a million x 20",
        timing,
        {"cdist": call(partial(cdist, values[:1], values))},
        2,
    )
