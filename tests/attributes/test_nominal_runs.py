"""Many nominal columns are parsed at once, and each must come out as it would alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dissim_cli.errors import InputError, Notes
from dissim_cli.jobs.dataset import read_dataset
from dissim_cli.schema.model import load_schema

SCHEMA = load_schema({"columns": {"*": {"type": "nominal", "missing": ["LNF"], "strip": "INF-"}}})
MEANINGS = {"7": "7", "INF-7": "7", "7.0": "7", "12": "12", "oak": "oak", "LNF": None, None: None}


@given(st.lists(st.sampled_from(list(MEANINGS)), min_size=60, max_size=60))
def test_each_column_has_just_its_own_labels(cells):
    columns = np.array(cells, object).reshape(20, 3)
    runs = read_dataset(pd.DataFrame(columns.T, dtype="string"), SCHEMA, Notes()).runs
    for run, column in zip(runs, columns, strict=True):
        expected = [MEANINGS[cell] for cell in column]
        assert run.cells.labels == sorted(set(expected) - {None})
        assert [[*run.cells.labels, None][code] for code in run.cells.codes] == expected


def test_lookalikes_are_in_doubt_only_within_a_column():
    frame = pd.DataFrame([["oak"] * 20, ["ash"] * 20]).add_prefix("c")
    frame["c7"] = ["Oak", "ash"]
    assert read_dataset(frame, SCHEMA, Notes()).runs[7].cells.labels == ["Oak", "ash"]
    frame["c7"] = ["Oak", "oak"]
    with pytest.raises(InputError, match=r'"c7".*differ only by case'):
        read_dataset(frame, SCHEMA, Notes())
