"""Columns that are long enough to be read in pieces and on threads."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import dissim_cli
from dissim_cli.arrays import count_codes
from dissim_cli.tables import arrow
from dissim_cli.tables.column import Column
from dissim_cli.tables.source import Source


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
def test_printed_numbers_are_read_from_slices_of_chunks(kind):
    cells = pa.array(["word", "1.5", "", None, "-2e3"] + ["7", ""] * 40_000, kind)
    chunks = pa.chunked_array([cells[1:], cells[:0], cells[3:5]])
    expected = [1.5, np.nan, np.nan, -2000] + [7, np.nan] * 40_000 + [np.nan, -2000]
    np.testing.assert_array_equal(Column(Source("t"), "x", chunks).printed_numbers(), expected)


@pytest.mark.parametrize("word", ["nan", "NA", " 1"])
def test_one_word_among_blanks_is_no_printed_number(word):
    cells = pa.array(["7", ""] * 40_000 + [word])
    assert Column(Source("t"), "x", cells).printed_numbers() is None


def test_long_columns_have_the_statistics_that_pandas_gives():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal([0, -50, 9], size=(70_000, 3)), columns=["a", "b", "c"])
    frame["b"] = frame["b"].mask(random.random(len(frame)) < 0.1)
    frame["empty"] = np.nan
    columns = dissim_cli.describe(frame, {"columns": {"*": "numeric"}})["columns"]
    assert list(columns) == list(frame)
    assert columns["empty"]["missing"] == len(frame)
    for name in "abc":
        cells = frame[name]
        found = [columns[name][key] for key in ("missing", "mean", "std", "median")]
        assert found == pytest.approx(
            [cells.isna().sum(), cells.mean(), cells.std(), cells.median()]
        )


def test_a_mask_is_read_from_any_slice():
    truths = [True, False, None, True, True] * 5
    for cells in (truths, list(map(bool, truths))):
        for start in range(len(cells) + 1):
            mask = arrow.to_mask(pa.array(cells)[start : start + 11])
            assert mask.tolist() == list(map(bool, cells[start : start + 11]))


def test_few_codes_are_counted_in_a_long_column():
    assert count_codes(np.tile([2, -1, 0, 2], 20_000), 4).tolist() == [20_000, 0, 40_000, 0]
