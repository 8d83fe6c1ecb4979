"""Random tables for property tests."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

seeds = st.integers(0, 2**32 - 1)
GRADES = ["poor", "fair", "good", "great", "best"]
MIXED_SCHEMA = {"columns": {"x*": "numeric", "c*": "nominal"}}
NUMBERS = {"columns": {"*": "numeric"}}
FLAGS = {"missing": [], "columns": {"*": "asymmetric_binary"}}


def mixed(rows, seed=0, missing=0.05):
    """Four numbers and three labels, for MIXED_SCHEMA. Only x0 is never missing."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {f"x{at}": random.normal(size=rows) for at in range(4)}
        | {f"c{at}": random.choice(list("pqrs"), rows) for at in range(3)}
    )
    return frame.mask((random.random(frame.shape) < missing) & (frame.columns != "x0"))


def _column(kind, rows, random):
    """A declaration and cells, as Python values."""

    def pick(*choices):
        return choices[random.integers(len(choices))]

    def cells(*choices):
        return [pick(*choices) for _ in range(rows)]

    if kind == "numeric":
        values = pick(
            random.normal(size=rows),
            random.integers(-3, 4, rows),
            np.full(rows, 7),
            1e9 + random.integers(0, 50, rows),
        )
        scale = pick(
            "range", "range", "zscore", "mean_absolute_deviation", "iqr", "max_abs", "rank", "none"
        )
        return {"scale": scale}, values.astype(float).tolist()
    if kind == "nominal":
        options = pick(
            {}, {"absent": "none"}, {"encode": "one_hot"}, {"encode": "one_hot", "absent": "none"}
        )
        return options, cells("none", "red", "green", "blue")
    if kind.endswith("binary"):
        return {"present": "on", "absent": "off"}, cells("on", "off", "off")
    if kind == "ordinal":
        return {"levels": GRADES, "scale": pick("levels", "observed", "podani")}, cells(*GRADES[1:])
    if kind == "circular":
        return {"period": 24}, random.integers(-30, 60, rows).astype(float).tolist()
    if kind == "datetime":
        return {}, [
            pd.Timestamp("2024-01-01") + pd.Timedelta(hours=int(h))
            for h in random.integers(0, 999, rows)
        ]
    if kind in ("set", "multiset"):
        return {}, [
            random.choice(list("abcdef"), random.integers(0, 5)).tolist() for _ in range(rows)
        ]
    if kind == "text":
        words = "anna", "ann", "nana", "lee", "leanne"
        texts = [" ".join(random.choice(words, random.integers(1, 4))) for _ in range(rows)]
        return {"compare": pick("edit", "words", "trigrams")}, texts
    if kind == "bits":
        return {}, [f"{bits:05b}" for bits in random.integers(0, 32, rows) & pick(3, 31)]
    if kind == "shares":
        parts = random.integers(0, 4, (rows, 3)) + np.array([0, 0, 0.5])
        return {}, list(map(tuple, parts.tolist()))
    assert kind in ("geo", "point")
    return {}, [
        tuple(place) for place in random.uniform(-80, 80, (rows, 3)).round(pick(-1, 3)).tolist()
    ]


BASIC = ("numeric", "nominal", "symmetric_binary", "asymmetric_binary", "ordinal")
EVERY_TYPE = (*BASIC, "circular", "datetime", "set", "multiset", "geo", "point")
EVERY_TYPE += ("text", "bits", "shares")


def random_table(seed, kinds=EVERY_TYPE, most_rows=20, missing=None):
    """A frame, its schema, and the cells by attribute, with None where missing."""
    random = np.random.default_rng(seed)
    rows = int(random.integers(2, most_rows + 1))
    missing = random.choice([0, 0.1, 0.5]) if missing is None else missing
    uneven = random.random() < 0.5
    frame, columns, cells = {}, {}, {}
    for at, kind in enumerate(random.choice(kinds, random.integers(1, 7)).tolist()):
        name = f"{kind}{at}"
        options, values = _column(kind, rows, random)
        cells[name] = [
            None if row and random.random() < missing else v for row, v in enumerate(values)
        ]
        if kind in ("geo", "point", "shares"):
            parts = [f"{name}_{axis}" for axis in "xyz"]
            frame |= {
                part: [cell and cell[k] for cell in cells[name]] for k, part in enumerate(parts)
            }
            options = {
                "geo": dict(zip(("lat", "lon", "alt"), parts, strict=True)),
                "point": {"coordinates": parts},
                "shares": {"columns": parts},
            }[kind]
        elif "set" in kind:
            frame[name] = [cell if cell is None else ",".join(cell) or "," for cell in cells[name]]
        else:
            frame[name] = cells[name]
        columns[name] = {"type": kind, "weight": random.uniform(0.1, 3) if uneven else 1, **options}
    return pd.DataFrame(frame), {"missing": [], "columns": columns}, cells
