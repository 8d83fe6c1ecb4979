"""Attribute types under Gower"""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks import baseline, data
from benchmarks.harness import Race, Table, call, dissim, save
from dissim_cli import matrix

ROWS, COPIES = 8000, 32
ONE_THREAD = {"layout": "condensed", "threads": 1}


def baskets(rows, items, random):
    return [
        ",".join(map(str, random.integers(items, size=size)))
        for size in random.integers(5, 16, rows)
    ]


def run():
    random = np.random.default_rng(0)
    labels, places = (
        random.choice(list("abcdef"), ROWS),
        {"type": "geo", "lat": "lat", "lon": "lon"},
    )
    kinds = {
        "numeric": ("numeric", random.random(ROWS)),
        "nominal": ("nominal", labels),
        "nominal, one_hot": ({"type": "nominal", "encode": "one_hot"}, labels),
        "asymmetric_binary": ("asymmetric_binary", random.random(ROWS) < 0.3),
        "ordinal, podani": ({"type": "ordinal", "scale": "podani"}, random.integers(9, size=ROWS)),
        "datetime": ("datetime", pd.to_datetime(random.integers(10**9, size=ROWS), unit="s")),
        "circular": ({"type": "circular", "period": 1}, random.random(ROWS)),
        "point": ({"type": "point", "coordinates": ["lat", "lon"]}, 0),
        "geo": (places, 0),
        "set of 10 from 1,000": ("set", baskets(ROWS, 1000, random)),
        "multiset of 10 from 1,000": ("multiset", baskets(ROWS, 1000, random)),
    }
    base = pd.DataFrame(
        {
            "x": random.random(ROWS),
            "lat": random.uniform(-80, 80, ROWS),
            "lon": random.uniform(-180, 180, ROWS),
        }
    )

    def job(declaration, cells, copies):
        frame = base.assign(**{f"v{at}": cells for at in range(copies)})
        schema = {"columns": {"x": "numeric"} | {f"v{at}": declaration for at in range(copies)}}
        return frame, schema

    def seconds(*column):
        return call(partial(matrix, *job(*column), **ONE_THREAD), 3).seconds

    table, alone, numeric = (
        Table(
            "One more column", "ns a pair on one thread, reading included", "Times a numeric one"
        ),
        seconds(None, 0, 0),
        None,
    )
    for name, (declaration, cells) in kinds.items():
        cost = (seconds(declaration, cells, COPIES) - alone) / COPIES / data.pairs(ROWS) * 1e9
        numeric = numeric or cost
        table.add(name, f"{cost:.3f}", f"{cost / numeric:.1f}")

    race = Race()
    for name in ("geo", "set of 10 from 1,000"):
        tables = job(*kinds[name], 8)
        race.add(
            f"Eight columns of {name}, {ROWS:,} rows, one thread",
            call(partial(matrix, *tables, **ONE_THREAD), 3),
            {baseline.NAME: baseline.call("matrix", *tables, runs=3, **ONE_THREAD)},
            2,
        )

    frame = pd.DataFrame({"items": baskets(20_000, 50_000, random)})
    for measure in ("gower", "jaccard"):
        files = save(frame, {"measure": measure, "columns": {"items": "set"}})
        timing = dissim("compute", *files, "--layout", "condensed", out="m.npy", most=3)
        race.add(
            f"20,000 baskets of about 10 items from 50,000, {measure}, whole process",
            timing,
            written=8 * data.pairs(20_000),
        )
