import numpy as np
import pandas as pd
import pytest

from tests.analysis.checks.running import outcome

TABLE = {"x": "numeric", "c": {"type": "nominal", "weight": 0}}
REFERENCE = pd.DataFrame({"x": [0, 10, None], "c": ["p", "q", "q"]})
NEW = pd.DataFrame({"x": [0, -3, 10, None, 11], "c": ["p", "q", "ERROR", None, "ERROR"]})


@pytest.mark.parametrize(
    ("options", "rows", "passed"),
    [({}, [1, 2, 4], False), ({"columns": "c", "max": "40%"}, [2, 4], True)],
)
def test_it_counts_each_row_once(options, rows, passed):
    found = outcome({"unseen": options}, NEW, TABLE, REFERENCE)
    assert (found.extra["rows"], found.passed) == (rows, passed)


def test_findings_name_the_column_the_values_and_the_rows():
    assert outcome("unseen", NEW, TABLE, REFERENCE).findings == [
        """column "x": 2 rows (40%) outside the reference's range of 0 to 10 (-3, 11): rows "1", "4\"""",
        'column "c": 2 rows (40%) with a label that the reference lacks ("ERROR"): rows "2", "4"',
    ]


@pytest.mark.parametrize(
    ("entry", "known", "cells", "rows"),
    [
        ("symmetric_binary", ["no", "no"], ["no", "yes"], [1]),
        ({"type": "nominal", "levels": ["p", "q"]}, ["p"], ["q", "p"], [0]),
        ({"type": "ordinal", "levels": ["a", "b", "c"]}, ["a", "c"], ["b", "c"], [0]),
        ("ordinal", [1, 5], [3, 6], [1]),
        ({"type": "circular", "period": 24}, [1, 2], [23], []),
        ("set", ["a,b"], ["a", "a,z,y"], [1]),
        ("text", ["Ada"], ["Grace"], []),
        ("numeric", [np.nan], [1, np.nan], [0]),
    ],
)
def test_types(entry, known, cells, rows):
    data, reference = (pd.DataFrame({"x": values, "y": 0}) for values in (cells, known))
    assert outcome("unseen", data, {"x": entry, "y": "numeric"}, reference).extra["rows"] == rows
