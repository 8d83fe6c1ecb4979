"""Tables that are mostly 0"""

from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics.pairwise import cosine_distances, manhattan_distances

from benchmarks import data
from benchmarks.harness import Race, call, dissim, save
from dissim_cli import matrix


def counts(rows, columns, filled):
    random = np.random.default_rng(0)
    table = sparse.random_array((rows, columns), density=filled, format="csr", rng=random)
    table.data = random.geometric(0.3, table.nnz).astype(float)
    return table


def run():
    race, table, shape = Race(), counts(4000, 20_000, 0.01), "4,000 x 20,000, 1% filled"
    cosine = {"scikit-learn": call(partial(cosine_distances, table))}
    manhattan = {"scikit-learn's Manhattan": call(partial(manhattan_distances, table), 1)}
    for name, peer, target in (
        ("cosine", cosine, 2),
        ("bray_curtis", manhattan, 50),
        ("manhattan", manhattan, 50),
    ):
        matrix(table[:400], measure=name)  # compiles
        timing = call(partial(matrix, table, measure=name))
        race.add(f"{name}, {shape}", timing, peer, target, 8 * 4000**2)
    timing = call(partial(matrix, table.toarray(), measure="bray_curtis"), 2)
    race.add(f"bray_curtis, {shape}, as a dense array", timing)

    cells = counts(20_000, 200_000, 0.001).tocoo()
    lines = pd.DataFrame({"site": cells.row, "species": cells.col, "count": cells.data.astype(int)})
    schema = {"id": "site", "long": {"column": "species", "value": "count"}} | data.NUMBERS
    files = save(lines, schema | {"measure": "bray_curtis"})
    race.add(
        "bray_curtis, 20,000 x 200,000, 0.1% filled, a long CSV to a file, whole process",
        dissim("compute", *files, "--layout", "condensed", out="m.npy", most=2),
        written=8 * data.pairs(20_000),
    )
