import csv
import shutil
import subprocess

import dask.array
import duckdb
import numpy as np
import pandas as pd
import pytest
import zarr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

from dissim_cli import matrix
from dissim_cli.output.cells import joined_numbers
from dissim_cli.output.formats import MATRIX_FORMATS, matrix_writer
from tests.random_tables import MIXED_SCHEMA, mixed

FRAME = mixed(40).assign(name=[f"é{at}" for at in range(40)])
IDS, SCHEMA = FRAME["name"].tolist(), MIXED_SCHEMA | {"id": "name"}
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")


@pytest.fixture(scope="module")
def square():
    return matrix(FRAME, SCHEMA).values


def write(dissim, out, *options, frame=FRAME, exit_code=0):
    return dissim.on(frame, SCHEMA, "compute", "-o", out, *options, exit_code=exit_code)


def read_text(path, **options):
    return pd.read_csv(
        path, sep="\t" if path.endswith("tsv") else ",", float_precision="round_trip", **options
    )


def from_r(expression):
    script = f'cat(sprintf("%.17g", {expression}), sep = "\\n")'
    return np.array(
        subprocess.run(["Rscript", "-e", script], capture_output=True, check=True).stdout.split(),
        float,
    )


@pytest.mark.parametrize("out", ["m.csv", "m.tsv"])
def test_text_in_pandas(dissim, square, out):
    write(dissim, out)
    frame = read_text(out, index_col=0)
    assert frame.index.tolist() == frame.columns.tolist() == IDS
    assert frame.index.name is None
    assert_array_equal(frame, square)
    write(dissim, out, "--layout", "condensed")
    assert_array_equal(read_text(out)["dissimilarity"], squareform(square))


@needs_r
@pytest.mark.parametrize(("out", "reader"), [("m.csv", "read.csv"), ("m.tsv", "read.delim")])
def test_text_in_r(dissim, square, out, reader):
    write(dissim, out)
    assert_allclose(
        from_r(f'as.dist({reader}("{out}", row.names = 1))'), squareform(square), rtol=1e-15
    )


@needs_r
def test_raw_binary_in_r_as_a_dist(dissim, square):
    write(dissim, "m.bin")
    dist = (
        'structure(readBin("m.bin", "double", 780, endian = "little"), Size = 40L, class = "dist")'
    )
    assert_array_equal(from_r(f"as.matrix({dist})").reshape(40, 40), square)


@pytest.mark.parametrize(("out", "reader"), [("m.tsv", "lsmat"), ("m.phy", "phylip_dm")])
def test_in_scikit_bio(dissim, square, out, reader):
    write(dissim, out)
    found = pytest.importorskip("skbio").DistanceMatrix.read(out, format=reader)
    assert list(found.ids) == IDS
    assert_array_equal(found.data, square)


def test_npy_in_numpy_and_scipy(dissim, square):
    write(dissim, "m.npy")
    assert_array_equal(np.load("m.npy"), square)
    assert read_text("m.npy.ids.csv")["id"].tolist() == IDS
    write(dissim, "m.npy", "--layout", "condensed", "--dtype", "float32")
    assert_array_equal(np.load("m.npy"), squareform(square).astype(np.float32), strict=True)
    assert linkage(np.load("m.npy"), "average").shape == (39, 4)


def test_pairs_in_pandas_and_duckdb(dissim, square):
    write(dissim, "m.parquet")
    write(dissim, "m.csv", "--layout", "pairs")
    expected = [
        (IDS[i], IDS[j], square[i, j]) for i, j in zip(*np.triu_indices(40, 1), strict=True)
    ]
    assert duckdb.sql("select id_a, id_b, dissimilarity from 'm.parquet'").fetchall() == expected
    for frame in (pd.read_parquet("m.parquet"), read_text("m.csv")):
        assert list(frame.itertuples(index=False)) == expected
    write(dissim, "m.parquet", "--layout", "square")
    assert_array_equal(pd.read_parquet("m.parquet").set_index("id").loc[IDS, IDS], square)


def test_zarr_in_zarr_and_dask(dissim):
    frame = mixed(4200).assign(name=range(4200))
    write(dissim, "m.zarr", frame=frame)
    write(dissim, "m.zarr", "--dtype", "float32", frame=frame)
    array = zarr.open("m.zarr", mode="r")
    assert (array.attrs["ids"][-1], array.attrs["input"]["rows"]) == ("4199", 4200)
    assert_array_equal(
        dask.array.from_zarr("m.zarr").compute(), matrix(frame, SCHEMA).values.astype(np.float32)
    )
    assert dissim.files() == ["data.csv", "m.zarr", "m.zarr.summary.json", "schema.yaml"]


@pytest.mark.parametrize("name", MATRIX_FORMATS)
def test_any_thread_count_and_layout_gives_the_same_bytes(dissim, name):
    out, summaries = dissim.folder / f"m.{name}", set()
    for layout in matrix_writer(out, None).layouts:
        contents = []
        for threads in (1, 3):
            write(
                dissim,
                out,
                "--layout",
                layout,
                "--threads",
                threads,
                frame=mixed(1100).assign(name=range(1100)),
            )
            contents.append(
                [file.read_bytes() for file in sorted([out, *out.rglob("*")]) if file.is_file()]
            )
            summaries.add((dissim.folder / f"m.{name}.summary.json").read_bytes())
        assert contents[0] == contents[1]
    assert len(summaries) == 1


def test_two_tables(dissim, square):
    dissim.write("all.csv", FRAME)
    write(dissim, "m.npy", "--against", "all.csv", frame=FRAME[:3])
    assert_array_equal(np.load("m.npy"), square[:3])
    assert read_text("m.npy.reference_ids.csv")["id"].tolist() == IDS
    write(dissim, "m.parquet", "--against", "all.csv", frame=FRAME[:3])
    assert_array_equal(pd.read_parquet("m.parquet")["dissimilarity"], square[:3].ravel())
    assert (
        "--layout square"
        in write(
            dissim, "m.npy", "--against", "all.csv", "--layout", "condensed", exit_code=2
        ).stderr
    )


def test_an_unsymmetric_coefficient_has_both_orders(dissim):
    dissim.on(
        "a,b\n1,1\n1,0\n",
        "measure: dice_1\ncolumns: {'*': asymmetric_binary}",
        "compute",
        "-o",
        "m.csv",
        "--layout",
        "pairs",
    )
    assert read_text("m.csv").to_numpy().tolist() == [[1, 2, 0.5], [2, 1, 0]]
    assert dissim.json("m.csv.summary.json")["pairs"]["count"] == 2


@given(st.lists(st.floats(), min_size=1))
def test_text_round_trips_any_float(values):
    assert_array_equal(
        [float(cell) for cell in joined_numbers(np.array(values), b"\t").split(b"\t")], values
    )


def test_digits_are_significant_digits(dissim):
    values = np.random.default_rng(0).lognormal(0, 8, (30, 1))
    dissim.on(
        pd.DataFrame(values),
        "measure: manhattan\ncolumns: {'*': numeric}",
        "compute",
        "-o",
        "m.csv",
        "--layout",
        "condensed",
        "--digits",
        3,
    )
    assert read_text("m.csv")["dissimilarity"].tolist() == [
        float(f"{value:.3g}") for value in pdist(values)
    ]


def test_labels_stay_text(dissim):
    names = ["=1+1", "@home", "-3.5", "+x", 'a,"b"', "two\nlines"]
    frame = FRAME[:6].assign(name=names)
    assert "apostrophe" in write(dissim, "m.csv", frame=frame).stderr
    assert read_text("m.csv", index_col=0).columns.tolist() == [
        "'=1+1",
        "'@home",
        "-3.5",
        "'+x",
        *names[4:],
    ]
    write(dissim, "m.csv", "--raw-labels", frame=frame)
    assert read_text("m.csv", index_col=0).index.tolist() == names


@pytest.mark.parametrize(
    ("out", "name", "words"), [("m.phy", "a b", "space"), ("m.tsv", "#a", "comment")]
)
def test_what_a_reader_would_reject_is_named(dissim, out, name, words):
    frame = pd.DataFrame({"name": [name, "b"], "x0": [1, None], "c0": [None, "p"]})
    said = write(dissim, out, frame=frame).stderr
    assert words in said
    assert "NaN; --undefined" in said
    assert [
        f"note: {note}" for note in dissim.json(f"{out}.summary.json")["notes"]
    ] == said.splitlines()


@pytest.mark.parametrize(
    ("out", "names", "words"),
    [
        *(("m.phy", [f"a{end}b", "c"], "cannot hold the ID") for end in "\n\r\f\x85\u2028"),
        ("m.csv", ["=a", "'=a"], "--raw-labels"),
        ("m.npy", ["=a", "'=a"], "--raw-labels"),
    ],
)
def test_ids_that_the_format_cannot_hold_are_refused(dissim, out, names, words):
    text = FRAME[:2].assign(name=names).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC)
    assert words in write(dissim, out, frame=text, exit_code=2).stderr
    assert dissim.files() == ["data.csv", "schema.yaml"]


def test_which_files_are_written(dissim):
    dissim.on(FRAME, SCHEMA, "compute", "--summary", "only.json")
    write(dissim, "m.txt", "--format", "tsv", "--no-summary")
    assert dissim.files() == ["data.csv", "m.txt", "only.json", "schema.yaml"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["m.xyz"], "--format"),
        (["-", "--format", "npy"], "needs a file"),
        (["m.npy", "--layout", "pairs"], "no pairs layout"),
        (["data.csv"], "one of the inputs"),
        (["m.csv", "--summary", "schema.yaml"], "one of the inputs"),
        (["m.csv", "--summary", "m.csv"], "two outputs"),
        (["nowhere/m.csv"], "no folder"),
        (["m.csv", "--undefined", "maybe"], "nan, error or a number"),
    ],
)
def test_refusals(dissim, options, words):
    assert words in write(dissim, *options, exit_code=2).stderr
    assert dissim.files() == ["data.csv", "schema.yaml"]
