"""What Python may pass as a table, and what comes back as IDs."""

import inspect
import pydoc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist

import dissim_cli as dissim
from dissim_cli.cli.app import make_app
from tests.random_tables import MIXED_SCHEMA, NUMBERS, mixed

VALUES = np.random.default_rng(0).integers(0, 4, (12, 5)).astype(float)


@pytest.mark.parametrize(
    "convert",
    [
        np.asarray,
        np.asfortranarray,
        lambda values: values.astype(">i2"),
        lambda values: values.astype(np.float32),
        lambda values: values.astype(object),
        sparse.csr_matrix,
        sparse.coo_array,
        pd.DataFrame,
        lambda values: pd.DataFrame(values).astype({0: int, 1: "Float64", 2: np.float32}),
    ],
)
def test_every_kind_of_array_gives_scipys_values(convert):
    schema = None if not isinstance(table := convert(VALUES), pd.DataFrame) else NUMBERS
    result = dissim.matrix(table, schema, measure="euclidean", layout="condensed")
    assert_allclose(result.values, pdist(VALUES), rtol=1e-15)
    assert result.ids == list(range(12))


def test_a_count_measure_reads_an_array_as_binaries_or_as_codes():
    for flags in (VALUES > 1, (VALUES > 1) * 1):
        found = dissim.matrix(flags, measure="jaccard", layout="condensed").values
        assert_allclose(found, pdist(flags, "jaccard"))
    found = dissim.matrix(VALUES, measure="simple_matching", layout="condensed").values
    assert_allclose(found, pdist(VALUES, "hamming"))


def test_a_masked_cell_is_missing():
    masked = np.ma.array([[0, 0], [10, 99], [5, 4]], mask=[[0, 0], [0, 1], [0, 0]])
    assert dissim.matrix(masked, layout="condensed").values.tolist() == [1, 0.75, 0.5]


def test_polars_and_arrow_streams_equal_pandas():
    frame = mixed(30)
    expected, table = dissim.matrix(frame, MIXED_SCHEMA).values, pa.table(frame)
    for source in (pl.from_pandas(frame), table, table.to_reader()):
        assert_array_equal(dissim.matrix(source, MIXED_SCHEMA).values, expected)


def test_with_no_schema_the_types_decide():
    sizes = pd.Categorical(["cub", "wolf", "elder"], ["cub", "yearling", "wolf", "elder"], True)
    frame = pd.DataFrame({"age": sizes, "mass": [1.5, 4.5, 7.5]})
    expected = [(2 / 3 + 1 / 2) / 2, 1, (1 / 3 + 1 / 2) / 2]
    assert_allclose(dissim.matrix(frame, layout="condensed").values, expected)
    schema = {"columns": {"age": "ordinal", "mass": "numeric"}}
    for given in (schema, dissim.draft_schema(frame)):
        assert_allclose(dissim.matrix(frame, given, layout="condensed").values, expected)


def test_doubtful_guesses_are_notes_and_the_index_stays_the_ids():
    frame = mixed(30).assign(customer_id=[f"c{at}" for at in range(30)], rare=np.arange(30) == 3)
    result = dissim.matrix(frame)
    assert any('"rare"' in note and "asymmetric_binary" in note for note in result.notes)
    assert result.ids == list(range(30))


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(3),
        pd.Index([30, 10, 20]),
        pd.Index(["b", "a", "c"], name="who"),
        pd.date_range("2024-01-01", periods=3),
        pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)]),
    ],
)
def test_a_frames_index_is_its_ids(index):
    frame = pd.DataFrame({"x": [0, 1, 10]}, index)
    near = dissim.neighbors(frame, {"columns": {"x": "numeric"}}, k=1)
    assert frame.loc[near["neighbor"], "x"].tolist() == [1, 0, 1]
    result = dissim.matrix(frame, {"columns": {"x": "numeric"}})
    assert result.ids == index.tolist()
    assert result.to_frame().index.equals(index)


def test_rows_with_no_ids_of_their_own_count_from_1(tmp_path):
    frame = pd.DataFrame({"x": [0, 1, 10]}, [7, 7, 8])
    frame.to_csv(tmp_path / "data.csv", index=False)
    for table in (frame, tmp_path / "data.csv"):
        assert dissim.matrix(table, NUMBERS).ids == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"table": None}, "NoneType"),
        ({"table": [[1, 2]]}, "list"),
        ({"table": np.zeros(3)}, "reshape"),
        ({"table": np.zeros((2, 2, 2))}, "shape"),
        ({"table": np.zeros((0, 2))}, "no rows"),
        ({"table": np.zeros((2, 2), complex)}, "complex"),
        ({"table": np.array([[1, np.inf], [0, 0]])}, 'row 0, column "1"'),
        ({"table": pl.Series([1, 2])}, "no table"),
        ({"table": pd.DataFrame()}, "no rows"),
        ({"table": pd.DataFrame([[1, 2]], columns=["a", "a"]), "schema": NUMBERS}, "repeated"),
        ({"against": np.zeros((2, 2))}, "unlike the reference"),
        ({"schema": 5}, "a path or a mapping"),
        ({"measure": 5}, "`measure` is 5"),
        ({"threads": 0}, "`threads` is 0"),
        ({"threads": 1.5}, "`threads` is 1.5"),
        ({"layout": "triangle"}, "'square', 'condensed' or 'pairs'"),
        ({"sqrt": True, "similarity": True}, "`sqrt` .* `similarity`"),
        ({"undefined": "maybe"}, "`undefined` is"),
        ({"against": VALUES, "layout": "condensed"}, 'layout="square"'),
    ],
)
def test_bad_input_is_named_in_pythons_words(arguments, words):
    with pytest.raises(dissim.InputError, match=words) as caught:
        dissim.matrix(**{"table": VALUES} | arguments)
    assert "--" not in str(caught.value)


def test_every_command_is_a_function_that_help_shows():
    commands = [command.callback.__name__ for command in make_app().registered_commands]
    text = pydoc.render_doc(dissim, renderer=pydoc.plaintext)
    for name in [*commands, "delta_fit", "delta_predict", "fit", "matrix", "draft_schema"]:
        assert name in dir(dissim) and f"    {name}(" in text
        assert "return" in inspect.get_annotations(getattr(dissim, name))
