"""The delta-machine: held-out misclassification, and active representatives"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import NUMBERS
from benchmarks.harness import Table
from dissim_cli.analysis.delta import MEASURES
from dissim_cli.analysis.delta.fitting import Fitting
from dissim_cli.analysis.delta.machine import Recipe
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs

_HEART = (
    os.environ.get("DISSIM_REAL_DATA") and Path(os.environ["DISSIM_REAL_DATA"], "heart").resolve()
)
_RECIPES = {
    "all rows": Recipe("all"),
    "PAM": Recipe("pam"),
    **{
        f"K-means ({way}), {share}": Recipe(f"kmeans-{way}", explained=share)
        for way in "ab"
        for share in (0.5, 0.9)
    },
}


def run():
    random = np.random.default_rng(0)
    points = pd.DataFrame(random.uniform(-2, 2, (400, 2)), columns=["a", "b"])
    problems = {
        "Four blocks": (points.assign(y=points["a"] * points["b"] > 0), NUMBERS, "y"),
        "Gaussian ordination": (
            points.assign(y=random.random(400) < np.exp(-(points**2).sum(axis=1) / 2)),
            NUMBERS,
            "y",
        ),
    }
    if _HEART:
        problems["Heart"] = _HEART / "heart.dat", _HEART / "schema.yaml", "Class"
    table = Table("Measure", "Representatives", *problems)
    for measure in MEASURES:
        for name, recipe in _RECIPES.items():
            scores = [
                Fitting(
                    Inputs(source, schema, measure=measure), target, recipe, Engine(), Notes()
                ).run()["scores"]
                for source, schema, target in problems.values()
            ]
            machines = [score["delta_machine"] for score in scores]
            table.add(
                measure, name, *(f"{m['misclassification']:.1%} ({m['active']})" for m in machines)
            )
    table.add(
        "logistic regression",
        "",
        *(f"{s['logistic_regression']['misclassification']:.1%}" for s in scores),
    )
