"""How often `memorization` fails, for 10,000 real rows and a generator that copies some"""

import numpy as np
import pandas as pd

import dissim_cli as dissim
from benchmarks import real
from benchmarks.harness import Table

REAL_ROWS, GENERATED_ROWS = 10_000, 5000
HEALTHY_RUNS, COPYING_RUNS = 100, 10


def fails(frame, schema, trained, copied, seed):
    """What is not copied is real rows that are in neither table, as from a perfect generator."""
    rows = frame.sample(REAL_ROWS + GENERATED_ROWS, random_state=np.random.default_rng(seed))
    reference, holdout, fresh = rows[:trained], rows[trained:REAL_ROWS], rows[REAL_ROWS:]
    count = round(copied * GENERATED_ROWS)
    generated = pd.concat([reference[:count], fresh[count:]])
    return not dissim.check(generated, schema, reference, holdout=holdout).passed


def run():
    if not real.FOLDER:
        print("\nSet DISSIM_REAL_DATA to run these.")
        return
    frame, schema = real.load("adult")
    schema |= {"checks": ["memorization"]}
    runs = {0: HEALTHY_RUNS, 0.3: COPYING_RUNS, 1: COPYING_RUNS}
    table = Table("Reference and holdout", *(f"{copied:.0%} copied" for copied in runs))
    for trained in (5000, 8000, 9500):
        cells = (
            f"{sum(fails(frame, schema, trained, copied, seed) for seed in range(count))} of {count}"
            for copied, count in runs.items()
        )
        table.add(f"{trained:,} and {REAL_ROWS - trained:,}", *cells)
