"""Groups, models and many labels, whole process"""

import numpy as np
import pandas as pd

from benchmarks import baseline, data, real
from benchmarks.harness import Race, dissim, save


def groups(race, bounds=(0, 0.002, 0.02)):
    files = save(*real.like("adult", 1_000_000))
    search = {"`neighbors`": dissim("neighbors", *files, out="n.parquet", most=1)}
    for within in bounds:
        ours = dissim("cluster", *files, "--within", within, out="c.parquet", most=1)
        race.add(f"`cluster --within {within}`, a million rows like Adult", ours, search)


def models(race):
    old = save(*real.like("adult", 5000), "old")
    dissim("cluster", *old, "-k", 8, "--model", "model.json", out="c.csv", most=1)
    new = save(*real.like("adult", 200_000, seed=1), "new")[0]
    race.add(
        "`assign`, 200,000 rows to 8 clusters",
        dissim("assign", new, "--model", "model.json", out="a.parquet", most=2),
    )
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(40_000, 3)), columns=["x0", "x1", "x2"])
    frame["code"] = [f"c{code}" for code in random.permutation(40_000) // 2]
    files = save(frame, {"columns": {"x*": "numeric", "code": "nominal"}})
    race.add(
        "`cluster -k 5 --method kmeans`, 40,000 rows with 20,000 labels",
        dissim("cluster", *files, "-k", 5, "--method", "kmeans", out="c.csv", most=2),
    )


def lasso(race):
    frame = data.mixed(2000)
    fit = "delta", "fit", *save(frame.assign(y=frame["x0"] > 0), data.MIXED), "--target", "y"
    dissim(*fit, "--penalty", 1, out="model.json", most=1)  # which compiles the loops
    old = baseline.command(*fit, "-o", "old.json", most=2)
    race.add(
        "`delta fit`, 2,000 rows", dissim(*fit, out="model.json", most=2), {baseline.NAME: old}
    )


def run():
    race = Race()
    if real.FOLDER:
        groups(race)
        models(race)
    lasso(race)
