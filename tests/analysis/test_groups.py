"""Clusters within a bound, and the trees and pictures of clusters."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from dissim_cli import cluster
from dissim_cli.analysis.clustering import LINKAGES
from tests.analysis.test_clusters import read, with_a_thin_row
from tests.random_tables import MIXED_SCHEMA, NUMBERS

POINTS = st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=1, max_size=30)


@settings(max_examples=30)
@given(POINTS, st.integers(0, 4))
def test_groups_are_the_connected_components(points, within):
    square = squareform(pdist(points, "cityblock"))
    found = cluster(np.array(points, float), measure="manhattan", within=within)
    labels, count = found["cluster"].to_numpy(), found["cluster"].max()
    assert adjusted_rand_score(labels, connected_components(square <= within)[1]) == 1
    assert (np.diff(np.bincount(labels)[1:]) <= 0).all()

    totals = (square * (labels[:, None] == labels)).sum(axis=1)
    least = pd.Series(totals).groupby(labels).transform("min")
    assert_array_equal(totals[found["representative"]], least)
    assert_array_equal(labels[found["representative"]], labels)
    assert_array_equal(found["dissimilarity"], square[found["id"], found["representative"]])
    if 1 < count < len(points):
        assert_allclose(
            found["silhouette"], silhouette_samples(square, labels, metric="precomputed")
        )


def test_many_groups_of_a_large_table_have_representatives_but_no_silhouettes():
    rows = np.random.default_rng(0).permutation(21_000)
    found = cluster((10.0 * (rows // 3) + rows % 3)[:, None], measure="manhattan", within=1)
    assert_array_equal(rows[found["representative"]], rows // 3 * 3 + 1)
    assert_array_equal(found["dissimilarity"], abs(rows % 3 - 1))
    assert found["silhouette"].isna().all()
    summary = found.attrs["summary"]
    assert (summary["k"], summary["singletons"], len(summary["clusters"])) == (7000, 0, 1000)


@pytest.mark.parametrize("linkage", LINKAGES)
def test_a_linkage_is_cut_at_the_bound(linkage):
    points = np.random.default_rng(0).normal(size=(60, 3))
    found = cluster(points, measure="euclidean", method=linkage, within=1.1)
    expected = hierarchy.fcluster(hierarchy.linkage(points, linkage), 1.1, "distance")
    assert adjusted_rand_score(found["cluster"], expected) == 1


def test_the_bound_is_included():
    points = np.array([[0, 0], [0.1, 0.2], [5, 5]])
    for method in (None, "complete"):
        found = cluster(points, measure="manhattan", method=method, within=0.3)
        assert found["cluster"].tolist() == [1, 1, 2]


@pytest.mark.parametrize("source", ["table", "linkage", "matrix"])
def test_a_thin_row_links_no_groups(dissim, source):
    frame, groups = with_a_thin_row()
    options = ["--within", 0.1, "-o", "c.csv"]
    if source == "matrix":
        dissim.on(frame, MIXED_SCHEMA, "compute", "-o", "m.npy")
        dissim("cluster", "--matrix", "m.npy", *options)
    else:
        dissim.on(
            frame, MIXED_SCHEMA, "cluster", *options, *["--method", "single"] * (source != "table")
        )
    assert_array_equal(read("c.csv")["cluster"], [*groups + 1, 1])


def test_the_terminal_counts_the_groups(dissim):
    options = "--measure", "manhattan", "--within", 1, "-o", "c.csv"
    shown = dissim.on("x\n0\n1\n2\n9\n20\n20\n", NUMBERS, "cluster", *options).stdout
    assert "5 rows in 2 groups of two or more; 1 alone" in shown


def test_newick_opens_in_scikit_bio_with_any_ids():
    skbio = pytest.importorskip("skbio")
    ids = [
        "a b",
        "it's",
        'say "x"',
        "(a,b):1;",
        "[note]",
        "under_score",
        "東京",
        "plain",
        "5' end'",
    ]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(len(ids), 2)), index=ids)
    text = cluster(frame, k=2, measure="euclidean", method="average", tree=True).attrs["tree"]
    paths = skbio.TreeNode.read(io.StringIO(text)).cophenet().filter(ids)
    assert_allclose(paths.condensed_form(), hierarchy.cophenet(hierarchy.linkage(frame, "average")))


def test_a_thin_row_hangs_from_the_branch_of_its_nearest_row():
    frame = pd.DataFrame([[0, 0, 0], [1, 0, 0], [1, 9, 0], [None, 10, None]], index=list("abct"))
    found = cluster(frame, k=2, measure="manhattan", method="single", tree=True)
    # The one cell of t differs from that of c by 1, which stands for 3 over all three columns.
    assert found.attrs["tree"] == "((a:0.5,b:0.5):4,(c:1.5,t:1.5):3);\n"


def test_a_tree_too_deep_for_recursion_is_written_and_drawn(dissim):
    chain = pd.DataFrame({"x": np.arange(1500) ** 2})
    options = "--method", "single", "-k", 2, "--tree", "t.nwk", "--plot", "t.png", "-o", "c.csv"
    dissim.on(chain, NUMBERS, "cluster", *options)
    assert (dissim.folder / "t.nwk").read_text().count("(") == 1499
    assert (dissim.folder / "t.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--method", "average", "--within", 0.2], "Average linkage of 4 rows, cut at 0.2 into 3"),
        (["-k", 2], "cluster"),
    ],
)
def test_the_plot_is_a_dendrogram_or_a_map(dissim, options, words):
    data, schema = "name,x\n$\\frac$,0\n_b,1\nc,5\nd,9\n", "id: name\ncolumns: {x: numeric}"
    dissim.on(data, schema, "cluster", *options, "--plot", "p.svg", "-o", "c.csv")
    picture = (dissim.folder / "p.svg").read_text()
    assert f"<!-- {words}" in picture
    assert "<!-- $\\frac$" in picture
