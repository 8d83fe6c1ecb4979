import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform

from tests.conftest import PENGUINS
from tests.random_tables import NUMBERS


def read(path):
    return pd.read_csv(path, float_precision="round_trip")


def assert_equal_up_to_sign(found, expected):
    assert_allclose(found * np.sign((found * expected).sum(axis=0)), expected, atol=1e-9)


def test_scaling_equals_cmdscale(dissim, r_results):
    shown = dissim(
        "embed", *PENGUINS, "-o", "e.csv", "--plot", "e.png", "--color", "species"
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
