"""A sparse table is read, scaled and profiled as its dense form is."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

import dissim_cli as dissim
from tests.strategies import sparse_arrays

SCALES = ["range", "zscore", "mean_absolute_deviation", "iqr", "max_abs", "rank", "none"]


def flattened(profiles):
    return pd.json_normalize(list(profiles.values()))


@given(sparse_arrays(), st.sampled_from(SCALES))
def test_scales_and_profiles(cells, scale):
    schema = {"scale": scale, "columns": {"*": "numeric"}}
    found, expected = (dissim.describe(table, schema) for table in (sparse.csr_array(cells), cells))
    assert found["notes"] == expected["notes"]
    found, expected = flattened(found["columns"]), flattened(expected["columns"])
    pd.testing.assert_frame_equal(found, expected, rtol=1e-12, atol=1e-12)


@given(sparse_arrays(), st.sampled_from([{}, {"above": 1}]))
def test_profiles_of_binaries(cells, options):
    cells = cells if options else np.where(np.isnan(cells), np.nan, cells != 0)
    schema = {"missing": [], "columns": {"*": {"type": "asymmetric_binary", **options}}}
    found, expected = (dissim.describe(table, schema) for table in (sparse.csr_array(cells), cells))
    assert found["columns"] == expected["columns"]


@given(sparse_arrays())
def test_values_outside_the_references_range_are_counted(cells):
    found, expected = (
        dissim.matrix(form(cells), None, cells[:2]) for form in (sparse.csr_array, np.array)
    )
    assert found.notes == expected.notes
    assert_allclose(found.values, expected.values, atol=1e-12)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"measure": "bray_curtis"}, 'row 1, column "7": "-2" is negative'),
        ({"normalize": "total"}, 'row 1, column "7": "-2" is negative'),
        ({"columns": {"*": {"type": "numeric", "transform": "sqrt"}}}, '"7".*no square root'),
        ({"columns": {"*": {"type": "numeric", "range": [-5, -1]}}}, '"0" is outside'),
        ({"columns": {"*": {"type": "asymmetric_binary"}}}, "cannot tell which"),
    ],
)
def test_a_bad_cell_is_named(settings, words):
    table = sparse.csr_array(([-2], ([1], [7])), shape=(3, 20))
    with pytest.raises(dissim.InputError, match=words):
        dissim.matrix(table, {"columns": {"*": "numeric"}} | settings)


@pytest.mark.parametrize(
    ("listed", "entry", "expected"),
    [
        (["yes", "no", "yes"], {"type": "asymmetric_binary"}, 20 / 21),
        (["1", "", "1"], {"type": "numeric", "absent": ""}, 20 / 22),
        (["1", "NA", "1"], {"type": "numeric", "absent": ""}, 20 / 21),
    ],
)
def test_words_and_blanks_in_a_long_table(listed, entry, expected):
    lines = [("a", f"s{at}", listed[0]) for at in range(21)]
    lines += [("b", "other", listed[1]), ("b", "s0", listed[2])]
    frame = pd.DataFrame(lines, columns=["site", "species", "seen"])
    schema = {"id": "site", "long": {"column": "species", "value": "seen"}, "columns": {"*": entry}}
    assert dissim.matrix(frame, schema).values[0, 1] == pytest.approx(expected)
