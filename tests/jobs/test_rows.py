"""A stored matrix in place of a table, and metadata beside either."""

import numpy as np
import pandas as pd
import pytest

from dissim_cli import InputError, embed, matrix, neighbors, permanova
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
