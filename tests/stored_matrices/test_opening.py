import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist, squareform

from dissim_cli import InputError
from dissim_cli.stored_matrices.opening import open_matrix

SQUARE = [[0, 1.5, 2], [1.5, 0, 3], [2, 3, 0]]
ABC, COUNTED = ["a", "b", "c"], ["1", "2", "3"]
AWKWARD_IDS = ["=1+1", 'say "b"', "c, d", "é;f", "12", "NA"]
POINTS = np.array([[0, 0], [3, 4], [6, 8], [1, 0], [0, 2], [5, 12]])
OUTPUTS = [
    *(
        (name, layout)
        for name in ("csv", "tsv", "parquet")
        for layout in ("square", "condensed", "pairs")
    ),
    *((name, layout) for name in ("npy", "bin") for layout in ("square", "condensed")),
    ("phy", "square"),
    ("zarr", "square"),
]


def compute(dissim, out, *options, ids=AWKWARD_IDS, measure="euclidean"):
    table = pd.DataFrame(POINTS, columns=["x", "y"]).assign(name=ids)
    schema = {"id": "name", "measure": measure, "columns": {"x": "numeric", "y": "numeric"}}
    dissim.on(table, schema, "compute", "-o", out, *options)
    return out


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(("extension", "layout"), OUTPUTS)
def test_everything_that_compute_writes_reads_back(dissim, extension, layout, dtype):
    stored = open_matrix(compute(dissim, f"m.{extension}", "--layout", layout, "--dtype", dtype))
    assert stored.ids == AWKWARD_IDS
    assert stored.matrix.meaning.measure == "euclidean"
    assert stored.matrix.to_array() == pytest.approx(
        squareform(pdist(POINTS)), rel=1e-15 if dtype == "float64" else 1e-7
    )
    picked = stored.matrix.among(np.array([4, 1]), np.array([0, 1, 3]))
    assert picked.to_array() == pytest.approx(np.sqrt([[4, 13, 5], [25, 0, 20]]))


@pytest.mark.parametrize("layout", ["square", "condensed", "pairs"])
def test_an_id_may_hold_a_line_end(dissim, layout):
    ids = ["a\nb", *"cdef", "g\n\nh"]
    assert open_matrix(compute(dissim, "m.csv", "--layout", layout, ids=ids)).ids == ids


@pytest.mark.parametrize(
    "arguments",
    [("m.npy",), ("m.zarr", "--no-summary"), ("m.csv", "--layout", "pairs", "--no-summary")],
)
def test_a_similarity_is_known_as_one(dissim, arguments):
    matrix = open_matrix(compute(dissim, *arguments, "--similarity", measure="gower")).matrix
    assert matrix.meaning.similarity
    assert matrix.to_array()[0, 1] == pytest.approx(1 - (3 / 6 + 4 / 12) / 2)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        (",a,b,c\na,0,1.5,2\nb,1.5,0,3\nc,2,3,0\n", ABC),
        ('"","a","b","c"\r\n"a",0,1.5,2\r\n"b",1.5,0,3\r\n"c",2,3,0\r\n\r\n', ABC),
        ('"a" "b" "c"\n"a" 0 1.5 2\n"b" 1.5 0 3\n"c" 2 3 0\n', ABC),
        ("1\t2\t3\n1\t0\t1.5\t2\n2\t1.5\t0\t3\n3\t2\t3\t0\n", COUNTED),
        ("snp-dists 0.8.2\ta\tb\tc\na\t0\t1.5\t2\nb\t1.5\t0\t3\nc\t2\t3\t0", ABC),
        ("id,7,8,9\n7,0,1.5,2\n8,1.5,0,3\n9,2,3,0", ["7", "8", "9"]),
        ("\ufeff;a;b;c\na;0;1,5;2\nb;1,5;0;3\nc;2;3;0\n", ABC),
        (",a;;;,b;,c\na;;;,0,1.5,2\nb;,1.5,0,3\nc,2,3,0\n", ["a;;;", "b;", "c"]),
        (",c,a,b\na,2,0,1.5\nb,3,1.5,0\nc,0,2,3\n", ABC),
        (",a,b,c\na,,,\nb,1.5,,\nc,2,3,\n", ABC),
        (",a,b,c\na,0\nb,1.5,0\nc,2,3,0\n", ABC),
        (",a,b,c\na,,1.5,2\nb,,,3\nc,,,\n", ABC),
        (", a, b, c,\na, 0, 1.5, 2,\nb, 1.5, 0, 3,\nc, 2, 3, 0,\n", ABC),
        ("a,b,c\n0,1.5,2\n1.5,0,3\n2,3,0\n", ABC),
        ("0,1,2\n0,1.5,2\n1.5,0,3\n2,3,0\n", ["0", "1", "2"]),
        ("0e0 1.5e0 2e0\n1.5e0 0e0 3e0\n2e0 3e0 0e0\n", COUNTED),
        ("3\na 0 1.5 2\nb 1.5 0 3\nc 2 3 0\n", ABC),
        ("\t3\na\nb\t1.5\nc\t2\t3\n", ABC),
        ("3\na 0\nb 1.5 0\nc 2 3 0\n", ABC),
        (
            "    3\na          0.0 1.5\n  2.0\nb          1.5 0.0\n  3.0\nc          2.0 3.0\n  0.0\n",
            ABC,
        ),
        ("3\n1\n2 1.5\n3 2\n  3\n", COUNTED),
        ("3\nSample 1\nSample 2   1.5\nSample 3   2.0 3.0\n", ["Sample 1", "Sample 2", "Sample 3"]),
        (
            "3\nChimpanzee0.0 1.5 2\nb          1.5 0 3\nc          2 3 0\n",
            ["Chimpanzee", "b", "c"],
        ),
        ("3\n   a 0 1.5 2\n   b 1.5 0 3\n   c 2 3 0\n", ABC),
    ],
)
def test_other_programs_files(dissim, text, ids):
    stored = open_matrix(dissim.write("m.txt", text))
    assert (stored.ids, stored.matrix.to_array().tolist()) == (ids, SQUARE)


@pytest.mark.parametrize(
    "encode",
    [
        lambda t: gzip.compress(t.encode()),
        lambda t: t.encode("utf-16"),
        lambda t: t.encode("cp1252"),
    ],
)
def test_compressed_and_recoded_text(dissim, encode):
    stored = open_matrix(dissim.write("m", encode(",Zürich,Genève\nZürich,0,2\nGenève,2,0\n")))
    assert (stored.ids, stored.matrix.to_array()[0, 1]) == (["Zürich", "Genève"], 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        (",a,b\n", "0 rows and 2 columns"),
        (",a,b\na,0,1\nb,2,0\n", 'row "a", column "b" is 1, but row "b", column "a" is 2'),
        (
            ",a,b,c\na,0,1,2\nb,1,0,3\nc,2,,0",
            'row "b", column "c" is 3, but row "c", column "b" has no value',
        ),
        (",a,b,c\na,0,1,2\nb,1,0,3\n", 'not square: .* column "c" has no cell'),
        (",a,b\na,0,1\nb,1,0\nc,1,1\n", 'line 4: it is not square: .* row "c"'),
        (",a,b\na,0,1\nb,1,0,4\n", 'line 3: row "b" has 3 values, for 2 columns'),
        (",a,b\na,0,1\nb,one,0\n", 'line 3, column "a": "one" is not a number'),
        (",a,b\na,0,1\nx,1,0\n", 'row 2 is "x", and column 2 is "b"'),
        (",a,a\na,0,1\na,1,0\n", 'the ID "a" is repeated'),
        (",a,b\na,0,-1\nb,-1,0\n", 'row "a", column "b" is -1, but no dissimilarity is negative'),
        (",a,b\na,1,.5\nb,.5,1\n", 'row "a", column "a" is 1, but .* to itself is 0'),
        ("3\na\nb 1\n", "promises 3 rows, but it ends after 2"),
        ("2\na\nb 1\nc 1 2\n", "line 4: the first line promises 2 rows"),
        ("3\na\nb 1\nc 1\n", 'line 4: row "c" has 1 value, and should have 2'),
        ("3\na\nb 1.5 2.5\nc 1 2\n", 'line 3: row "b" has 2 values, and should have 1'),
        ("3\na\nb 1\nc 1 x\n", 'line 4, column 2: "x" is not a number'),
        ("id_a,id_b,dissimilarity\na,b,1\na,c,2\n", 'lacks the pair of "b" and "c"'),
        ("id_a,id_b,dissimilarity\na,b,1\nb,a,2\n", "not symmetric"),
        ("id_a,id_b,dissimilarity\na,b,1\na,b,2\n", "listed twice, as 1 and as 2"),
        ("id_a,id_b,dissimilarity\na,b\n", "not a whole, readable text file"),
        ("dissimilarity\n1\n2\n0.12", "may be cut short"),
        (",a,b,c\na\nb,1\nc,2", 'line 4: row "c" has 1 value'),
        ("\x89PNG\0\0\1", "neither text nor"),
        ("dissimilarity\n1\n2\n", "2 values, which no condensed matrix has"),
        ("dissimilarity\n1\n2\n-3\n", 'row "2", column "3" is -3'),
    ],
)
def test_a_bad_file_is_an_error_that_names_the_place(dissim, text, message):
    with pytest.raises(InputError, match=message):
        open_matrix(dissim.write("m.csv", text))


@pytest.mark.parametrize("extension", ["npy", "bin", "parquet", "csv", "phy", "zarr"])
def test_a_file_that_is_cut_short(dissim, extension):
    path = Path(compute(dissim, f"m.{extension}"))
    file = path / "c" / "0" / "0" if path.is_dir() else path
    file.write_bytes(file.read_bytes()[:-41])
    with pytest.raises(InputError, match=f"m.{extension}"):
        open_matrix(path)


@pytest.mark.parametrize(
    ("out", "lost", "message"),
    [("m.npy", "m.npy.ids.csv", "its IDs should be"), ("m.zarr", "m.zarr/c/0/0", "lacks 1 chunk")],
)
def test_a_lost_part(dissim, out, lost, message):
    compute(dissim, out)
    Path(lost).unlink()
    with pytest.raises(InputError, match=message):
        open_matrix(out)


@pytest.mark.parametrize("out", ["m.npy", "m.csv", "m.zarr"])
def test_a_matrix_of_two_tables_is_refused_though_they_are_of_one_size(dissim, out):
    with pytest.raises(InputError, match="compares two tables"):
        open_matrix(compute(dissim, out, "--against", "data.csv"))


def test_python_objects_keep_their_ids(dissim):
    frame = pd.DataFrame(SQUARE, [30, 10, 20], [30, 10, 20])
    stored = open_matrix(frame[[10, 20, 30]])
    assert (list(stored.index), stored.matrix.to_array().tolist()) == ([30, 10, 20], SQUARE)
    assert open_matrix(pd.DataFrame(SQUARE, columns=ABC)).ids == ABC
    assert open_matrix(pd.DataFrame(SQUARE, index=ABC)).ids == ABC
    assert list(open_matrix(SQUARE).index) == [0, 1, 2]
    pd.DataFrame(SQUARE, ABC, ABC).to_parquet("m.parquet")
    assert open_matrix("m.parquet").ids == ABC


def test_rounding_error_is_no_fault():
    values = np.array([[2e-16, 0.1 + 0.2, -1e-16], [0.3, 0, 1], [0, 1, 1e-8]])
    assert open_matrix(values).matrix.to_array().diagonal().tolist() == [0, 0, 0]


@given(st.data(), st.integers(2, 40))
def test_any_part_of_either_layout_is_that_of_the_square(data, rows):
    cells = st.floats(0, 10) | st.just(np.nan)
    condensed = data.draw(arrays(float, rows * (rows - 1) // 2, elements=cells))
    down, across = (
        np.array(data.draw(st.lists(st.integers(0, rows - 1), min_size=1))) for _ in range(2)
    )
    square = squareform(condensed, checks=False)
    for values in (condensed, square):
        part = open_matrix(values).matrix.among(down, across)
        np.testing.assert_array_equal(part.to_array(), square[np.ix_(down, across)])
        undefined = part.tile(range(len(down)), range(len(across))).undefined
        assert (undefined is not None) == np.isnan(square[np.ix_(down, across)]).any()
