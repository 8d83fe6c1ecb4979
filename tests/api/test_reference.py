import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import dissim_cli as dissim
from tests.conftest import PENGUINS
from tests.random_tables import MIXED_SCHEMA, mixed, random_table, seeds
from tests.strategies import tables


@settings(max_examples=40)
@given(tables())
def test_it_answers_as_the_plain_functions_do(table):
    frame, schema, _ = table
    reference, query = dissim.fit(frame[:-1], schema), frame[1:]
    assert_array_equal(reference.matrix().values, dissim.matrix(frame[:-1], schema).values)
    expected = dissim.matrix(query, schema, frame[:-1]).values
    assert_array_equal(reference.matrix(query).values, expected)
    assert_frame_equal(
        reference.neighbors(query, 2), dissim.neighbors(query, schema, 2, frame[:-1])
    )


@settings(max_examples=25)
@given(seeds)
def test_a_single_row_of_any_type_equals_its_row_of_a_table(seed):
    frame, schema, _ = random_table(seed)
    reference = pickle.loads(pickle.dumps(dissim.fit(frame, schema)))
    expected = dissim.matrix(frame, schema, frame).values
    for at in range(len(frame))[-4:]:  # so that labels recur, which the reference remembers
        for row in (frame.iloc[at], frame.iloc[at].to_dict(), frame[at : at + 1]):
            assert_array_equal(reference.matrix(row).values, expected[at : at + 1])


def test_a_label_that_recurs_gets_its_note_or_error_each_time():
    table = pd.DataFrame({"a": ["p", "q", "1"], "b": ["q", "q", "p"]})
    reference = dissim.fit(table, {"columns": {"*": "nominal"}})
    for _ in range(2):
        assert reference.matrix({"a": "p", "b": "p"}).values.tolist() == [[0.5, 1, 0.5]]
        assert reference.matrix({"a": 1, "b": "q"}).values.tolist() == [[0.5, 0.5, 0.5]]
        for new in ("z", True):  # to Python, True equals 1
            result = reference.matrix({"a": new, "b": "q"})
            assert result.values.tolist() == [[0.5, 0.5, 1]]
            assert "labels that the reference lacks" in result.notes[0]
        with pytest.raises(dissim.InputError, match="differ only by case"):
            reference.matrix({"a": "P", "b": "q"})


@pytest.mark.parametrize("dtype", ["float32", "float64", "Float64", "object", "category"])
def test_a_frame_of_one_row_is_read_by_its_types(dtype):
    reference = dissim.fit(pd.DataFrame({"x": [0, 0.1, 1]}), {"columns": {"x": "numeric"}})
    row = pd.DataFrame({"x": [0.1]}).astype(dtype)
    assert reference.matrix(row).values.tolist() == [[0.1, 0, 0.9]]


def test_a_series_is_named_by_its_name():
    frame = mixed(20).rename(index="row {}".format)
    near = dissim.fit(frame, MIXED_SCHEMA).neighbors(frame.loc["row 7"], k=1)
    assert near.iloc[0, :4].tolist() == ["row 7", 1, "row 7", 0]


@pytest.mark.parametrize("convert", [np.array, pd.DataFrame])
def test_later_changes_to_the_table_do_not_reach_it(convert):
    values = np.array([[0.0, 0], [3, 4]])
    table = convert(values, copy=False)
    reference = dissim.fit(table, measure="euclidean")
    values[1] = 99
    assert reference.matrix().values[0, 1] == 5


def test_queries_leave_no_trace_and_may_run_side_by_side():
    reference = dissim.fit(mixed(200), MIXED_SCHEMA)
    before = pickle.dumps(reference)
    queries = [mixed(9, seed).assign(c0=f"new {seed}") for seed in range(12)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(reference.matrix, queries))
    for query, result in zip(queries, results, strict=True):
        alone = pickle.loads(before).matrix(query)
        assert_array_equal(result.values, alone.values)
        assert result.notes == alone.notes
    assert reference.matrix().notes == []


def test_one_from_a_file_pickles_and_takes_undeclared_columns(tmp_path):
    schema = {"columns": {"bill*": "numeric"}}
    reference = pickle.loads(pickle.dumps(dissim.fit(PENGUINS[0], schema)))
    options = {"k": 1, "by": "island", "keep": "island"}
    near = reference.neighbors(**options)
    assert near["island"].equals(near["neighbor_island"])
    assert_frame_equal(near, dissim.neighbors(PENGUINS[0], schema, **options))


def test_a_query_keeps_the_references_order_of_dates_whatever_it_is_grouped_by():
    frame = pd.DataFrame({"day": ["13/01/2024", "01/02/2024", "02/01/2024"], "ward": "a"})
    reference = dissim.fit(frame, {"columns": {"day": "datetime"}})
    found = reference.neighbors({"day": "01/02/2024", "ward": "a"}, 1, by="ward")
    assert found[["neighbor", "dissimilarity"]].values.tolist() == [[1, 0]]


@pytest.mark.parametrize("measure", ["gower", "euclidean"])
def test_one_row_against_a_long_reference_equals_its_row_of_a_table(measure):
    frame = mixed(9000) if measure == "gower" else mixed(9000, missing=0).filter(like="x")
    reference = dissim.fit(frame, measure=measure)
    assert_array_equal(reference.matrix(frame[:1]).values, reference.matrix(frame[:7]).values[:1])
