"""A stored matrix in place of a table, and metadata beside either."""

import numpy as np
import pandas as pd
import pytest

from dissim_cli import InputError, embed, match, matrix, neighbors, permanova
from tests.conftest import PENGUINS

X = [0.0, 2, 4, 6]
SCHEMA = {"id": "name", "measure": "euclidean", "columns": {"x": "numeric"}}
DATA = "name,x\na,0\nb,2\nc,4\nd,6\n"
SQUARE = np.abs(np.subtract.outer(X, X))


@pytest.mark.parametrize(
    "text",
    [
        "sample,g\nd,high\nz,other\nb,low\na,low\nc,high\n",
        '"g"\n"d" "high"\n"b" "low"\n"a" "low"\n"c" "high"\n'.replace(" ", "\t"),
        "sample-id\tg\n#q2:types\tcategorical\nd\thigh\nb\tlow\na\tlow\nc\thigh\n",
    ],
)
def test_metadata_is_joined_by_id(dissim, text):
    files = dissim.write("data.csv", DATA), dissim.write("m.txt", text)
    found = permanova(files[0], SCHEMA, group="g", metadata=files[1])
    assert (found.f, [group.name for group in found.groups]) == (8, ["high", "low"])


@pytest.mark.parametrize(
    "metadata",
    [
        pd.DataFrame({"g": [1, 1, 2, 2]}),
        pd.DataFrame({"g": [1, 2, 1, 2]}, [0, 2, 1, 3]),
        pd.DataFrame({"row": [0, 2, 1, 3], "g": [1, 2, 1, 2]}),
    ],
)
def test_a_frame_of_metadata_beside_an_array(metadata):
    assert permanova(matrix=SQUARE, group="g", metadata=metadata).f == 8


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,g\na,1\nb,1\n", 'm.csv: it has no row for the ID "c", nor for 1 other'),
        ("id,g\na,1\nb,1\nc,2\nd,2\na,2\n", 'line 6, column "id": the ID "a" is repeated'),
        ("id,group\na,1\nb,1\nc,2\nd,2\n", 'no column "g"'),
        ("id,g\na,x\nb,X\nc,y\nd,y\n", "differ only by case.*\n  fix: mend the cell"),
    ],
)
def test_bad_metadata(dissim, text, message):
    with pytest.raises(InputError, match=message):
        permanova(
            dissim.write("d.csv", DATA), SCHEMA, group="g", metadata=dissim.write("m.csv", text)
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "there are no rows to work on"),
        (["data.csv"], "a table needs a schema"),
        (["data.csv", "--matrix", "m.npy"], "a table or --matrix, not both"),
        (["--matrix", "m.npy", "--measure", "cosine"], "excludes --measure"),
        (["--matrix", "m.npy", "--min-compared", 0.5], "needs the table"),
        (["--matrix", "data.csv"], "not square"),
        (["--matrix", "m.npy", "--plot", "p.png", "--color", "x"], "--metadata TABLE"),
        (["--matrix", "m.npy", "-o", "m.npy.ids.csv"], "input"),
    ],
)
def test_inputs_that_do_not_go_together(dissim, arguments, message):
    dissim.on(DATA, SCHEMA, "compute", "-o", "m.npy")
    assert message in dissim("embed", "-o", "e.csv", *arguments, exit_code=2).stderr


@pytest.mark.parametrize("layout", ["square", "condensed", "pairs"])
def test_a_matrix_in_python_keeps_its_ids_and_takes_a_root(layout):
    frame = pd.DataFrame({"x": np.square(X)}, [40, 30, 20, 10])
    placed = embed(matrix(frame, measure="euclidean", layout=layout), dimensions=3, sqrt=True)
    assert placed["id"].tolist() == [40, 30, 20, 10]
    assert np.linalg.norm(placed.iloc[0, 1:] - placed.iloc[3, 1:]) == pytest.approx(6)


@pytest.mark.parametrize("stored", [["m.npy"], ["m.parquet", "--similarity"]])
@pytest.mark.parametrize("limits", [[], ["--by", "year"], ["--min-compared", 0]])
def test_a_stored_matrix_has_the_neighbours_of_its_table(dissim, stored, limits):
    dissim("compute", *PENGUINS, "-o", *stored)
    dissim.write("meta.csv", pd.read_csv(PENGUINS[0]).set_axis(range(1, 345))[::-1].reset_index())
    options = "-k", 3, "--keep", "island", *limits
    dissim("neighbors", *PENGUINS, *options, *stored[1:], "-o", "a.csv")
    dissim("neighbors", "--matrix", stored[0], "--metadata", "meta.csv", *options, "-o", "b.csv")
    computed, read = (pd.read_csv(name).drop(columns="compared") for name in ("a.csv", "b.csv"))
    assert len(read) == 3 * 344 and read.equals(computed)


def test_another_programs_similarities():
    found = neighbors(matrix=1 / (1 + SQUARE), k=1, similarity=True)
    assert (found["neighbor"].tolist(), set(found["similarity"])) == ([1, 0, 1, 2], {1 / 3})


@pytest.mark.parametrize("entries", [["block", "*"], ["*"]])
def test_groups_keep_their_spelling_and_are_never_presences(entries):
    frame = pd.DataFrame({"a": [1, 0, 1, 0, 2, 0, 1], "b": [1, 1, 0, 3, 1, 1, 0]})
    frame["block"] = [0, 0, 1, 1, 2, 2, -9]
    columns = {name: {"type": "numeric", "missing": [-9]} for name in entries}
    found = permanova(frame, {"columns": columns}, group="block", measure="jaccard", presence=True)
    assert {group.name: group.rows for group in found.groups} == {"0": 2, "1": 2, "2": 2}


def test_a_column_that_is_not_compared_stays_a_number_under_presence():
    frame = pd.DataFrame({"a": 1, "block": [1, 2, 1, 2]})
    schema = {"columns": {"a": "numeric", "block": {"type": "numeric", "weight": 0}}}
    found = neighbors(frame, schema, by="block", measure="jaccard", presence=True)
    assert found["neighbor"].tolist() == [2, 3, 0, 1]


def test_a_group_may_not_be_part_of_what_is_compared():
    frame = pd.DataFrame({"a": [1, 1, 2, 2], "b": X})
    schema = {"columns": {"diet": {"type": "shares", "columns": ["a", "b"]}}}
    with pytest.raises(InputError, match='it is a part of "diet"'):
        permanova(frame, schema, group="a")


def test_a_named_column_is_read_with_the_schemas_decimal_mark(dissim):
    schema = {"csv": {"decimal": ","}, "columns": {"x": "numeric"}}
    data = dissim.write("a.tsv", "x\tpay\n0\t1.000\n")
    others = dissim.write("b.tsv", "x\tpay\n0\t2.000\n1\t1.010\n")
    assert match(data, schema, others, caliper={"pay": 50})["neighbor"].tolist() == ["2"]


def test_one_kept_column_cannot_take_the_place_of_another():
    frame = pd.DataFrame({"x": X, "neighbor_x": X})
    with pytest.raises(InputError, match='cannot carry "neighbor_x"'):
        neighbors(frame, keep=["x", "neighbor_x"])


def test_a_matrix_in_memory_knows_its_thin_rows():
    frame = pd.DataFrame({"x": [0.0, 2, 6, 0], "y": [0, 2, 6, None], "z": [0, 2, 6, None]})
    found = neighbors(matrix(frame, {"columns": {"*": "numeric"}}), k=1)
    assert found["neighbor"].tolist() == [1, 0, 1, 0]
