"""Columns that are compared only for equality, laid out as floats so that NaN can be a gap."""

from collections.abc import Sequence

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.features import Feature
from dissim_cli.compiled.arithmetic import Value, where
from dissim_cli.compiled.patches import lanewise, to_panels


def label_panels(features: Sequence[Feature], rows: int) -> Floats:
    keys = [
        f.identity() if f.seen.all() else np.where(f.seen, f.identity(), np.nan) for f in features
    ]
    return to_panels(keys, rows)


@lanewise
def add_mismatch(total: Value, x: Value, y: Value, weight: Value) -> Value:
    return where(x.differs(y), total + weight, total)


@lanewise
def add_match(total: Value, x: Value, y: Value, weight: Value) -> Value:
    return where(x.equals(y), total + weight, total)
