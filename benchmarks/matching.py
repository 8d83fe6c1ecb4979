"""`match` of 10,000 rows to 100,000, beside `neighbors` of the same tables, as whole processes"""

import numpy as np
import pandas as pd

from benchmarks import data, real
from benchmarks.harness import Table, dissim, save
from dissim_cli.text import size

ROWS, REFERENCE_ROWS = 10_000, 100_000


def _like_adult():
    (rows, schema), reference = (
        real.like("adult", 50_000, seed=1),
        real.like("adult", REFERENCE_ROWS)[0],
    )
    yield "Like Adult", rows[:ROWS], reference, schema, []
    yield "The same, `-k 3`", rows[:ROWS], reference, schema, ["-k", 3]
    limits = ["--by", "sex,race", "--caliper", "age=1"]
    yield f"The same, `{' '.join(limits)}`", rows[:ROWS], reference, schema, limits
    earners = rows[rows["income"] == ">50K"][:ROWS]
    others = {key: entry for key, entry in schema["columns"].items() if key != "income"}
    yield (
        "High earners, by their other columns",
        earners,
        reference,
        schema | {"columns": others},
        [],
    )
    labels = dict.fromkeys(["sex", "race", "marital-status"], "nominal")
    yield "Three labels alone, so nearly all ties", earners, reference, {"columns": labels}, []


def _cases():
    if real.FOLDER:
        yield from _like_adult()
    random = np.random.default_rng(0)
    shifted, usual = (
        pd.DataFrame(random.normal(mean, 1, (rows, 3)))
        for mean, rows in ((1, ROWS), (0, REFERENCE_ROWS))
    )
    yield (
        "Three numbers, each a deviation higher, so too few good matches",
        shifted,
        usual,
        data.NUMBERS,
        [],
    )


def run():
    table = Table("Tables", "`match`", "Memory", "`neighbors`", "Times as long")
    for name, rows, reference, schema, options in _cases():
        files = *save(rows, schema), "--against", save(reference, {}, "reference")[0]
        matched = dissim("match", *files, *options, out="m.csv", most=2)
        searched = dissim("neighbors", *files, out="n.csv", most=2)
        table.add(
            name,
            matched,
            size(matched.memory),
            searched,
            f"{matched.seconds / searched.seconds:.1f}",
        )
