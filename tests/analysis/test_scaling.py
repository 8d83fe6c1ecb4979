import json
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform
from sklearn.isotonic import isotonic_regression

from dissim_cli import embed
from tests.conftest import PENGUINS, ROOT, STORED
from tests.random_tables import NUMBERS

DUNE = ROOT / "sample_data" / "dune.csv"


def read(path):
    return pd.read_csv(path, float_precision="round_trip")


def assert_equal_up_to_sign(found, expected):
    assert_allclose(found * np.sign((found * expected).sum(axis=0)), expected, atol=1e-9)


def test_scaling_equals_cmdscale(dissim, r_results):
    shown = dissim(
        "embed",
        *PENGUINS,
        "-o",
        "e.csv",
        "--plot",
        "e.png",
        "--color",
        "species",
        "--min-compared",
        0,
    ).stdout
    assert_equal_up_to_sign(
        read("e.csv")[["dim_1", "dim_2"]].to_numpy(), r_results["penguins"]["cmdscale"]
    )
    summary = dissim.json("e.csv.summary.json")
    assert_allclose([summary["fit"], summary["fit_of_positive"]], r_results["penguins"]["goodness"])
    assert "negative eigenvalues, down to" in shown
    assert (dissim.folder / "e.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("rows", [3, 2100, 10_050])
def test_scaling_recovers_points_in_a_plane(dissim, rows):
    points = np.random.default_rng(0).normal(size=(rows, 2)) * [3, 1]
    said = dissim.on(
        pd.DataFrame(points), NUMBERS, "embed", "--measure", "euclidean", "-o", "e.parquet"
    ).stderr
    assert_allclose(
        pdist(pd.read_parquet("e.parquet").iloc[-99:, 1:]), pdist(points[-99:]), atol=1e-9
    )
    assert dissim.json("e.parquet.summary.json")["negative_eigenvalues"]["count"] == 0
    assert ("landmarks" in said) == (rows > 10_000)


def test_a_plot_is_the_same_each_time_and_its_labels_are_not_tex(dissim):
    data, schema = "name,x\n$\\frac$,0\n_b,1\n東京,3\n", "id: name\ncolumns: {x: numeric}"
    for plot in ("a.svg", "b.svg"):
        dissim.on(data, schema, "embed", "-o", "e.csv", "--plot", plot, "--color", "name")
    assert (dissim.folder / "a.svg").read_bytes() == (dissim.folder / "b.svg").read_bytes()
    assert_allclose(squareform(pdist(read("e.csv").iloc[:, 1:]))[0], [0, 1 / 3, 1])


def test_a_few_far_rows_among_many_are_drawn_apart():
    random = np.random.default_rng(0)
    points = random.normal(size=(100_000, 3)) * [1, 0.5, 0]
    far = random.choice(len(points), 20, replace=False)
    points[far, 2] = 80
    placed = embed(points, measure="euclidean")
    assert (placed["dim_1"][far] > 75).all() and (placed["dim_1"].drop(far).abs() < 2).all()
    variances = np.sort(points.var(axis=0))
    assert placed.attrs["summary"]["fit"] == pytest.approx(
        variances[1:].sum() / variances.sum(), abs=0.01
    )


@pytest.mark.parametrize("method", ["classical", "nonmetric"])
def test_a_thin_row_gets_a_place_and_moves_no_other(method):
    random = np.random.default_rng(0)
    points = np.repeat([[0], [5], [10]], 30, axis=0) + random.normal(size=(90, 6)) / 5
    thin = np.vstack([points, [points[-1, 0], *[np.nan] * 5]])
    without, placed = (embed(table, method=method).to_numpy()[:, 1:] for table in (points, thin))
    assert_allclose(pdist(placed[:90]), pdist(without), atol=1e-6)
    assert np.linalg.norm(placed[:90] - placed[90], axis=1).argmin() >= 60
    counted = (
        embed(thin, min_compared=share).attrs["summary"]["thin_rows"]["ids"] for share in (None, 0)
    )
    assert list(counted) == [[90], []]


@pytest.mark.parametrize(("study", "counts"), [("dune", DUNE), ("bci", STORED / "bci.csv")])
def test_nonmetric_stress_is_near_that_of_metamds(dissim, study, counts):
    dissim("compute", counts, "-s", ROOT / "schemas" / "dune.yaml", "-o", "m.npy")
    shown = dissim("embed", "--matrix", "m.npy", "--method", "nonmetric", "-o", "e.csv").stdout
    stress = dissim.json("e.csv.summary.json")["stress"]
    assert stress == pytest.approx(
        json.loads((STORED / "r_tests.json").read_text())[study]["stress"], rel=0.05
    )
    assert f"stress {stress:.4f}" in shown
    distances = pdist(read("e.csv").iloc[:, 1:])
    distances = distances[np.lexsort((distances, squareform(np.load("m.npy"))))]
    misfit = distances - isotonic_regression(distances)
    assert stress == pytest.approx(np.linalg.norm(misfit) / np.linalg.norm(distances))


@pytest.mark.parametrize("points", [[1, 1, 1], [0, 0, 1], [0, 1, 3, 3, 7]])
def test_nonmetric_scaling_of_rows_on_a_line(points):
    placed = embed(np.array(points, float)[:, None], measure="euclidean", method="nonmetric")
    assert_allclose(pdist(placed.iloc[:, 1:]), pdist(np.array(points)[:, None]), atol=1e-6)


@pytest.mark.parametrize(
    ("options", "written", "not_written"),
    [
        (["--color", "Management"], ["Management", " NM (6)", "20"], []),
        (["--color", "A1", "--label", "Use"], ["A1", "Hayfield"], ["20"]),
        (["--label", "--color", "Manure", "--title", "Dunes"], ["Dunes", " 4 (3)", "20"], []),
    ],
)
def test_what_a_plot_says(dissim, options, written, not_written):
    files = DUNE, "-s", ROOT / "schemas" / "dune.yaml", "--metadata", DUNE.with_stem("dune_sites")
    dissim("embed", *files, "-o", "e.csv", "--plot", "e.svg", *options)
    texts = re.findall("<!-- (.*) -->", (dissim.folder / "e.svg").read_text())
    assert set(written) <= set(texts) and not set(not_written) & set(texts)
