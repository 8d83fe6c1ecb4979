"""Like columns are read as one block, and give what each would give alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

import dissim_cli as dissim
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs, prepare
from tests import definitions
from tests.random_tables import FLAGS, NUMBERS
from tests.strategies import number_arrays, tables


@given(tables())
def test_gower_equals_its_definition(table):
    frame, schema, cells = table
    expected = definitions.gower(cells, schema)
    assert_allclose(dissim.matrix(frame, schema).values, expected, atol=1e-9)


@given(tables(kinds=("numeric", "symmetric_binary", "asymmetric_binary")))
def test_a_run_has_the_profiles_of_its_columns(table):
    frame, schema, _ = table
    together = dissim.describe(frame, schema)["columns"]
    for name, entry in schema["columns"].items():
        alone = dissim.describe(frame[[name]], schema | {"columns": {name: entry}})
        assert together[name] == alone["columns"][name]


@given(number_arrays())
def test_profiles_equal_those_of_pandas(values):
    frame = pd.DataFrame(values)
    for (_, column), profile in zip(
        frame.items(), dissim.describe(values)["columns"].values(), strict=True
    ):
        assert profile["missing"] == column.isna().sum()
        if column.count() > 1:
            found = [profile[key] for key in ("mean", "std", "min", "q1", "median", "q3", "max")]
            assert_allclose(found, column.describe().to_numpy()[1:], atol=1e-6)
            assert sum(profile["histogram"]["counts"]) == column.count()


def test_a_pattern_binds_to_one_block():
    job = prepare(Inputs(np.zeros((3, 5000)), NUMBERS), Notes())
    assert [len(block.names) for block in job.left.blocks] == [5000]


def test_a_query_may_have_its_columns_in_another_order():
    reference = pd.DataFrame({"a": [0, 10], "b": [0, 100]})
    query = pd.DataFrame({"B": [50], "a": [10]})
    assert dissim.matrix(query, NUMBERS, reference).values.tolist() == [[0.75, 0.25]]


def test_each_column_of_a_run_settles_its_own_decimal_mark(dissim):
    data = 'a,b\n"1,5","1,250"\n"2,5","3,500"\n'
    result = dissim.on(data, NUMBERS, "compute", "-o", "-", exit_code=2)
    assert 'column "b"' in result.stderr and "ambiguous" in result.stderr


def test_a_bad_cell_in_a_run_is_named(dissim):
    result = dissim.on("a,b,c\n1,2,3\n4,5,six\n", NUMBERS, "compute", "-o", "-", exit_code=2)
    assert 'line 3, column "c"' in result.stderr


def test_binaries_of_one_run_may_have_different_words():
    frame = pd.DataFrame({"a": ["yes", "no", "yes"], "b": [1, 1, 0], "c": [True, False, False]})
    found = dissim.matrix(frame, FLAGS, measure="jaccard", layout="condensed").values
    assert_allclose(found, [2 / 3, 2 / 3, 1])


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("columns", [1, 7, 64, 65, 200])
def test_flags_are_packed_from_either_memory_order(order, columns):
    flags = np.asarray(np.random.default_rng(0).random((20, columns)) < 0.4, order=order)
    expected = (flags[:, None] != flags).sum(axis=2)
    assert_array_equal(dissim.matrix(flags, measure="hamming").values, expected)
