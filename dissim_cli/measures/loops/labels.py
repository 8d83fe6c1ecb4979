"""Columns that are compared only for equality, laid out as floats so that NaN can be a gap."""

from collections.abc import Sequence

import numpy as np

from dissim_cli.arrays import Array, Floats
from dissim_cli.attributes.features import Feature
from dissim_cli.compiled.arithmetic import Value, where
from dissim_cli.compiled.patches import lanewise, to_panels


def label_panels(features: Sequence[Feature], rows: int) -> Floats:
    return column_panels([np.where(f.seen, f.identity(), np.nan) for f in features], rows)


def column_panels(columns: Sequence[Array], rows: int) -> Floats:
    return to_panels(np.array(columns, np.float64).reshape(-1, rows))


@lanewise
def add_mismatch(total: Value, x: Value, y: Value, weight: Value) -> Value:
    return where(x.differs(y), total + weight, total)


@lanewise
def add_match(total: Value, x: Value, y: Value, weight: Value) -> Value:
    return where(x.equals(y), total + weight, total)
