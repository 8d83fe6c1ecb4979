"""Hypothesis strategies that draw the table itself, so that a failure shrinks to a small one."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from tests.random_tables import GRADES

_NUMBERS = st.integers(-5, 5).map(float) | st.floats(-1e6, 1e6).map(lambda x: round(x, 3))
_SCALES = ["range", "zscore", "mean_absolute_deviation", "iqr", "max_abs", "rank", "none"]
_KINDS = {
    "numeric": (st.fixed_dictionaries({"scale": st.sampled_from(_SCALES)}), _NUMBERS),
    "nominal": (
        st.sampled_from([{}, {"absent": "none"}, {"encode": "one_hot"}]),
        st.sampled_from(["none", "red", "green", "blue"]),
    ),
    "symmetric_binary": (st.just({}), st.sampled_from(["on", "off"])),
    "asymmetric_binary": (
        st.just({"present": "on", "absent": "off"}),
        st.sampled_from(["off", "on"]),
    ),
    "ordinal": (
        st.fixed_dictionaries(
            {"levels": st.just(GRADES), "scale": st.sampled_from(["levels", "observed", "podani"])}
        ),
        st.sampled_from(GRADES),
    ),
    "circular": (st.just({"period": 24}), st.integers(0, 47).map(float)),
}


@st.composite
def tables(draw, kinds=tuple(_KINDS), most_rows=8):
    """A frame, its schema, and the cells by attribute, with None where one is missing.

    Columns come in runs that are declared alike, as in a wide table. The first row is complete.
    """
    rows, columns, cells = draw(st.integers(2, most_rows)), {}, {}
    for kind in draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=3)):
        options, values = _KINDS[kind]
        entry = {"type": kind, "weight": draw(st.sampled_from([1, 2, 0.3])), **draw(options)}
        for _ in range(draw(st.integers(1, 3))):
            name = f"{kind}{len(columns)}"
            rest = draw(st.lists(values | st.none(), min_size=rows - 1, max_size=rows - 1))
            columns[name], cells[name] = entry, [draw(values), *rest]
    return pd.DataFrame(cells), {"missing": [], "columns": columns}, cells


def number_arrays(missing=True):
    cell = _NUMBERS | st.just(np.nan) if missing else _NUMBERS
    shapes = st.tuples(st.integers(2, 7), st.integers(1, 5))
    return shapes.flatmap(
        lambda shape: st.lists(
            st.lists(cell, min_size=shape[1], max_size=shape[1]),
            min_size=shape[0],
            max_size=shape[0],
        ).map(np.array)
    )


@st.composite
def sparse_arrays(draw, negative=True, columns=20):
    """Mostly 0, and wide enough to be held sparse. Rows are often near copies of earlier ones."""
    value = _NUMBERS if negative else _NUMBERS.map(abs)
    changes = st.dictionaries(
        st.integers(0, 5), value | value | value | st.just(np.nan), max_size=4
    )
    rows = [np.zeros(columns)]
    for _ in range(draw(st.integers(3, 7))):
        rows.append(rows[draw(st.integers(0, len(rows) - 1))].copy())
        for column, cell in draw(changes).items():
            rows[-1][column] = cell
    return np.array(rows[1:])
