"""Beside the last release, which DISSIM_BASELINE names"""

from pathlib import Path

from benchmarks import baseline, data, real
from benchmarks.harness import Race, dissim, remove

_TABLES = (
    "adult/adult-test.csv",
    "airports/airports.csv",
    "airquality/AirQualityUCI.csv",
    "bank/bank.csv",
    "heart/heart.dat",
    "mushroom/agaricus-lepiota.data",
    "penguins/penguins_raw.csv",
    "telco/Telco-Customer-Churn.csv",
)
_MEASURES = (
    *("euclidean", "manhattan", "chebyshev", "mahalanobis", "canberra", "bray_curtis", "cosine"),
    *("pearson", "jensen_shannon"),
)


def commands(race):
    """With --no-sync, since the last release does not sync."""
    for path in (Path(real.FOLDER, name) for name in _TABLES):
        job = "compute", path, "-s", path.with_name("schema.yaml"), "--layout", "condensed"
        before = baseline.command(*job, "-o", "m.npy", before=lambda: remove("m.npy"))
        now = dissim(*job, "--no-sync", out="m.npy")
        race.add(f"`compute`, {path.parent.name}", now, {baseline.NAME: before}, 1)


def calls(race):
    def add(job, name, *arguments, **options):
        now, before = baseline.calls_in_turn(name, *arguments, **options)
        race.add(job, now, {baseline.NAME: before}, 1)

    def condensed(job, frame, schema, measure):
        shape = f"{len(frame):,} x {frame.shape[1]:,}"
        add(
            f"{measure}, {shape}{job}", "matrix", frame, schema, measure=measure, layout="condensed"
        )

    for measure in _MEASURES:
        condensed("", data.numbers(4000, 100), data.NUMBERS, measure)
    condensed(" with missing cells", data.numbers(4000, 100, 0.1), data.NUMBERS, "euclidean")
    condensed("", data.numbers(20_000, 40), data.NUMBERS, "euclidean")
    condensed("", data.flags(6000, 700), data.FLAGS, "jaccard")
    for measure in ("gower", "adjusted_euclidean", "huang"):
        condensed(" mixed", data.mixed(8000), data.MIXED, measure)
    condensed(" mixed", data.mixed(3000, 2000), data.MIXED, "gower")
    add("Ten neighbours, 20,000 x 20 mixed", "neighbors", data.mixed(20_000), data.MIXED)
    frame = data.mixed(10**6)
    add("One row against a million x 20 mixed", "matrix", frame[:1], data.MIXED, frame)
    frame = data.numbers(10**6, 20)
    add("The same, Euclidean", "matrix", frame[:1], data.NUMBERS, frame, measure="euclidean")


def run():
    race = Race()
    if baseline.FOLDER and real.FOLDER:
        commands(race)
    calls(race)
