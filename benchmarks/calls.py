"""Wide tables, small tables and single rows, in Python"""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist, pdist

import dissim_cli as dissim
from benchmarks import baseline, data, real
from benchmarks.harness import Race, Timing, call
from benchmarks.measures import packed_jaccard


def repeated(function, times):
    """For a call too short to time alone."""
    function()  # compiles

    def run_all():
        for _ in range(times):
            function()

    timing = call(run_all)
    return Timing(timing.seconds / times, timing.memory)


def both_forms(frame):
    return {"a DataFrame": frame, "an array": np.ascontiguousarray(frame)}.items()


def run():
    race = Race()
    for rows, columns, times, target in ((200, 20_000, 2, 2), (300, 40, 200, 0.7)):
        frame = data.numbers(rows, columns)
        peers = {"pdist": repeated(partial(pdist, np.ascontiguousarray(frame)), times)}
        for form, table in both_forms(frame):
            job = partial(dissim.matrix, table, measure="euclidean", layout="condensed")
            race.add(
                f"Euclidean, {rows} x {columns:,}, {form}", repeated(job, times), peers, target
            )

    frame = data.flags(3000, 2000)
    peers = {"SimSIMD, on packed bits": packed_jaccard(frame)}
    for form, table in both_forms(frame):
        job = partial(dissim.matrix, table, measure="jaccard", layout="condensed")
        race.add(f"Jaccard, 3,000 x 2,000, {form}", repeated(job, 3), peers, 2)

    frame = data.numbers(10**6, 20)
    values = np.ascontiguousarray(frame)
    peers = {"cdist": repeated(partial(cdist, values[:1], values), 5)}
    for form, table in both_forms(frame):
        job = partial(dissim.fit(table, measure="euclidean").matrix, table[:1])
        race.add(f"One row against a fitted million x 20, {form}", repeated(job, 5), peers, 1)

    if real.FOLDER:
        frame, schema = real.load("adult")
        unfitted = baseline.call("neighbors", frame[:1], schema, 10, frame, runs=20)
        reference = dissim.fit(frame, schema)
        forms = {
            "a Series": lambda at: frame.iloc[at],
            "a DataFrame": lambda at: frame[at : at + 1],
        }
        for form, row_at in forms.items():
            rows = iter([row_at(at) for at in range(501)])  # no row is asked for twice
            timing = repeated(lambda rows=rows: reference.neighbors(next(rows)), 100)
            race.add(
                f"One row's neighbours in a fitted Adult, {form}",
                timing,
                {baseline.NAME: unfitted},
                20,
            )
