"""The speed of checks, whole process"""

from benchmarks import data, real
from benchmarks.harness import Table, dissim, save


def _drift(frames, schema):
    """Beside `rows`, which only reads both tables."""
    files = save(frames[0], schema | {"checks": ["drift", {"rows": {"min": 1}}]})
    against = "--against", save(frames[1], {}, "reference")[0]
    drift, reading = (
        dissim("check", *files, *against, "--only", kind, most=2) for kind in ("drift", "rows")
    )
    return drift, reading, f"{drift.seconds / reading.seconds:.2g}"


def run():
    table = Table("`drift`", "Check", "Reading alone", "Ratio")
    if real.FOLDER:
        (first, schema), (second, _) = (real.like("adult", 10**6, seed) for seed in (0, 1))
        extra = [frame.assign(extra=frame["fnlwgt"][::-1].to_numpy()) for frame in (first, second)]
        wider = schema | {"columns": schema["columns"] | {"extra": "numeric"}}
        table.add("1,000,000 rows like Adult against as many, 15 columns", *_drift(extra, wider))
    for columns in (250, 1000, 4000):
        frames = [data.mixed(2000, columns, seed=seed) for seed in (0, 1)]
        table.add(f"2,000 rows against 2,000, {columns:,} columns", *_drift(frames, data.MIXED))

    table = Table("`duplicates` in 200,000 rows", "Time")
    frame = data.mixed(200_000)
    jobs = {
        "All different": (frame, data.MIXED, 0),
        "All equal": (frame.iloc[[0] * 200_000], data.MIXED, 0),
    }
    if real.FOLDER:
        jobs["Like Adult, `within: 0.002`"] = (*real.like("adult", 200_000), 0.002)
    for title, (frame, schema, within) in jobs.items():
        files = save(frame, schema | {"checks": [{"duplicates": {"within": within}}]})
        table.add(title, dissim("check", *files, most=3))
