"""Seeded tables, and the peers that several groups share."""

import warnings

import numpy as np
import pandas as pd

from benchmarks.harness import call, r_call

MIXED = {"columns": {"x*": "numeric", "c*": "nominal"}}
NUMBERS = {"columns": {"*": "numeric"}}
FLAGS = {"columns": {"*": "asymmetric_binary"}}
READ_IN_R = 'x <- read.csv("data.csv", na.strings = "", stringsAsFactors = TRUE)'
DAISY_IN_R = f'{READ_IN_R}; d <- cluster::daisy(x, "gower"); summary(c(d))'


def mixed(rows, columns=20, missing=0.05, labels=6, seed=0):
    """Half numbers and half labels. The first is never missing, so no pair is undefined."""
    random, names = (
        np.random.default_rng(seed),
        np.array([f"level {at}" for at in range(labels)], object),
    )
    frame = pd.DataFrame(
        {f"x{at}": random.normal(size=rows).round(6) for at in range(columns // 2)}
        | {f"c{at}": names[random.integers(labels, size=rows)] for at in range(columns // 2)}
    )
    return frame.mask((random.random(frame.shape) < missing) & (frame.columns != "x0"))


def numbers(rows, columns, missing=0):
    random = np.random.default_rng(0)
    values = random.random((rows, columns))
    values[random.random(values.shape) < missing] = np.nan
    return pd.DataFrame(values)


def flags(rows, columns):
    return pd.DataFrame(np.random.default_rng(0).random((rows, columns)) < 0.3)


def pairs(rows):
    return rows * (rows - 1) // 2


def daisy(frame, weights=None):
    frame.to_csv("data.csv", index=False)
    given = f", weights = c({', '.join(map(str, weights))})" if weights else ""
    return r_call(f"library(cluster); {READ_IN_R}", f'daisy(x, "gower"{given})')


def gower_exp(frame, reference=None, weights=None, coded=True):
    """It is fastest on an array of floats, with the labels `coded` beforehand and not timed."""
    import gower_exp

    both = pd.concat([frame, reference])
    is_label = np.array([kind.kind != "f" for kind in both.dtypes])
    both = both.astype(dict.fromkeys(both.columns[is_label], object))
    if coded:
        both = both.apply(lambda c: pd.factorize(c)[0] if c.dtype == object else c).to_numpy(float)
        both = np.ascontiguousarray(both)
    tables = (both,) if reference is None else (both[: len(frame)], both[len(frame) :])
    options = {"cat_features": is_label, "weight": weights and np.array(weights)}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        gower_exp.gower_matrix(both[:200], **options)  # compiles
        return call(lambda: gower_exp.gower_matrix(*tables, **options), 2)
