import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from dissim_cli import InputError, cluster, matrix
from dissim_cli.analysis.clustering import LINKAGES, METHODS
from dissim_cli.analysis.indicators import Coding
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs, prepare
from tests.conftest import PENGUINS
from tests.random_tables import MIXED_SCHEMA, NUMBERS, mixed


def three_groups(rows):
    groups = np.arange(rows) % 3
    frame = mixed(rows).assign(
        c0=np.array(list("pqr"))[groups], c1=np.array(list("uvw"))[groups], c2="s"
    )
    frame[["x0", "x1", "x2", "x3"]] += 12 * groups[:, None]
    return frame, groups


def read(path):
    return pd.read_csv(path, float_precision="round_trip")


@pytest.mark.parametrize("k", range(2, 7))
def test_pam_costs_no_more_than_rs(dissim, r_results, k):
    dissim("cluster", *PENGUINS, "-k", k, "--min-compared", 0, "-o", "c.csv")
    assert read("c.csv")["dissimilarity"].sum() <= 1.005 * r_results["penguins"]["pam_costs"][k - 2]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_plain_groups_and_repeats_itself(dissim, method):
    frame, groups = three_groups(150)
    outputs = []
    for threads in (1, 2):
        dissim.on(
            frame, MIXED_SCHEMA, "cluster", "--method", method, "--threads", threads, "-o", "c.csv"
        )
        outputs.append(
            [(dissim.folder / name).read_bytes() for name in ("c.csv", "c.csv.summary.json")]
        )
    assert outputs[0] == outputs[1]

    found, summary = read("c.csv"), dissim.json("c.csv.summary.json")
    assert_array_equal(found["cluster"], groups + 1)
    scaled = MIXED_SCHEMA | {"scale": "zscore"} if method == "kprototypes" else MIXED_SCHEMA
    square = matrix("data.csv", scaled, measure=summary["measure"]).values
    assert_allclose(found["silhouette"], silhouette_samples(square, groups, metric="precomputed"))
    assert_array_equal(found["dissimilarity"], square[found["id"] - 1, found["representative"] - 1])
    first = summary["clusters"][0]
    assert int(first["representative"]) == 1 + 3 * square[::3, ::3].sum(axis=0).argmin()
    assert (first["size"], first["profile"]["c0"]["counts"]) == (50, {"p": 50})
    assert "c0 = p: 100% (overall 33%)" in first["traits"]


@pytest.mark.parametrize("linkage", LINKAGES)
def test_linkages_cut_as_scipy_does(dissim, linkage):
    rows = np.random.default_rng(0).normal(size=(60, 3))
    dissim.on(
        pd.DataFrame(rows),
        NUMBERS,
        "cluster",
        "--measure",
        "euclidean",
        "--method",
        linkage,
        "-k",
        7,
        "-o",
        "c.csv",
    )
    expected = hierarchy.fcluster(hierarchy.linkage(rows, linkage), 7, "maxclust")
    assert adjusted_rand_score(read("c.csv")["cluster"], expected) == 1


def test_an_outcome_has_the_same_label_in_every_cluster(dissim):
    schema = "columns: {x: numeric, left: {type: nominal, weight: 0}}"
    dissim.on("x,left\n0,no\n0,no\n1,no\n9,yes\n9,no\n", schema, "cluster", "-k", 2, "-o", "c.csv")
    traits = [entry["traits"][0] for entry in dissim.json("c.csv.summary.json")["clusters"]]
    assert traits == ["left = yes: 0% (overall 20%)", "left = yes: 50% (overall 20%)"]


def test_a_large_table_is_sampled_and_says_so(dissim):
    frame, groups = three_groups(10_050)
    assert "CLARA" in dissim.on(frame, MIXED_SCHEMA, "cluster", "-k", 3, "-o", "c.csv").stderr
    assert_array_equal(read("c.csv")["cluster"], groups + 1)


def test_a_matrix_that_cannot_fit_is_refused(dissim, monkeypatch):
    monkeypatch.setattr("dissim_cli.engine.machine.usable_memory", lambda: 10**5)
    said = dissim("cluster", *PENGUINS, "--method", "average", "-o", "c.csv", exit_code=3).stderr
    assert "342 rows needs 933 kB" in said
    assert "--method pam" in said


@pytest.mark.parametrize(
    "command", [["cluster"], ["cluster", "--method", "single"], ["embed"], ["report"]]
)
def test_an_undefined_pair_is_an_error_unless_given_a_value(dissim, command):
    job = "x,c\n1,p\n0,\n9,q\n,q\n", "columns: {x: numeric, c: nominal}", *command, "-o", "out.csv"
    assert 'between "2" and "4" is undefined' in dissim.on(*job, exit_code=2).stderr
    dissim.on(*job, "--undefined", 1)


def with_a_thin_row():
    """Three clean groups of 100 rows, and a last row with one cell of six, which they all share."""
    groups, random = np.arange(300) % 3, np.random.default_rng(0)
    frame = pd.DataFrame({f"x{at}": 10 * groups + random.normal(size=300) for at in range(5)})
    return pd.concat([frame.assign(c0="p"), pd.DataFrame({"c0": ["p"]})], ignore_index=True), groups


@pytest.mark.parametrize("method", METHODS)
def test_a_thin_row_joins_a_cluster_and_shapes_none(method):
    frame, groups = with_a_thin_row()
    found = cluster(frame, MIXED_SCHEMA, 3, method=method)
    assert adjusted_rand_score(found["cluster"][:300], groups) == 1
    assert sorted(found["cluster"].value_counts()) == [100, 100, 101]
    assert 300 not in set(found["representative"])
    assert found.attrs["summary"]["thin_rows"] == 1
    assert any("1 thin row" in note and '"300"' in note for note in found.attrs["notes"])


def test_min_compared_replaces_the_rule_for_thin_rows():
    frame, _ = with_a_thin_row()
    assert 300 in set(cluster(frame, MIXED_SCHEMA, 3, min_compared=0)["representative"])
    frame.loc[:4, "x0"] = None
    assert cluster(frame, MIXED_SCHEMA, 3, min_compared=0.9).attrs["summary"]["thin_rows"] == 6
    with pytest.raises(InputError, match="too few are left"):
        cluster(frame.assign(x9=np.nan), MIXED_SCHEMA, 3, min_compared=1)


@pytest.mark.parametrize("method", ["pam", "average", "kmeans"])
def test_a_thin_row_needs_something_in_common_with_one_cluster_only(method):
    frame, _ = with_a_thin_row()
    frame.loc[frame.index % 3 == 1, "c0"] = None
    found = cluster(frame, MIXED_SCHEMA, 3, method=method)["cluster"]
    assert found[300] in (found[0], found[2])
    frame.loc[300, "c0"] = None
    with pytest.raises(InputError, match='of "300" to every cluster is undefined'):
        cluster(frame, MIXED_SCHEMA, 3, method=method)


@pytest.mark.parametrize("method", METHODS)
def test_equal_rows_are_never_parted(method):
    frame = pd.DataFrame({"x": [1.0, 5] * 3})
    with pytest.raises(InputError, match=r"only 2 distinct clusters, not 3.*\n.*k=2"):
        cluster(frame, NUMBERS, 3, method=method)
    assert cluster(frame, NUMBERS, method=method)["cluster"].tolist() == [1, 2] * 3
    assert cluster(frame * 0, NUMBERS, method=method)["cluster"].tolist() == [1] * 6


@pytest.mark.parametrize(("count", "method"), [(12, "pam"), (12, "kmeans"), (25, "average")])
def test_the_search_for_k_goes_on_while_the_silhouette_rises(count, method):
    groups = np.arange(8 * count) % count
    points = np.eye(count)[groups] + np.random.default_rng(0).normal(0, 0.02, (len(groups), count))
    found = cluster(points, method=method)
    assert_array_equal(found["cluster"], groups + 1)
    assert len(found.attrs["summary"]["silhouette_by_k"]) <= count + 2


def test_k_prototypes_counts_every_column_unless_the_schema_sets_a_scale():
    frame, groups = three_groups(90)
    frame["x9"] = np.random.default_rng(0).uniform(0, 9000, 90)
    assert_array_equal(cluster(frame, MIXED_SCHEMA, 3, method="kprototypes")["cluster"], groups + 1)
    raw = cluster(frame, MIXED_SCHEMA | {"scale": "none"}, 3, method="kprototypes")["cluster"]
    assert raw[frame["x9"].sort_values().index].diff().ne(0).sum() == 3  # bands of that column


def test_k_means_on_many_labels_takes_memory_that_follows_the_table():
    rows = np.arange(8000)
    frame = pd.DataFrame({"x0": rows % 2 * 9.0, "c0": [f"label {row // 2}" for row in rows]})
    cluster(frame[:50], MIXED_SCHEMA, 2, method="kmeans")  # so that imports are not counted
    tracemalloc.start()
    found = cluster(frame, MIXED_SCHEMA, 2, method="kmeans")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(found["cluster"], rows % 2 + 1)
    assert peak < 8 * 8000 * 4000  # less than one copy of all the indicators


@pytest.mark.parametrize("is_sparse", [False, True])
def test_indicators_keep_the_adjusted_euclidean_distance(monkeypatch, is_sparse):
    monkeypatch.setattr(
        "dissim_cli.analysis.indicators._MOST_DENSE_CELLS", 0 if is_sparse else 10**6
    )
    frame = mixed(150, missing=0).assign(c3=[f"label {row % 50}" for row in range(150)])
    job = prepare(Inputs(frame, MIXED_SCHEMA, measure="aedf"), Notes())
    numbers = Coding.of(job.left, job.config).matrix(job.left)
    assert isinstance(numbers, np.ndarray) != is_sparse
    expected = matrix(frame, MIXED_SCHEMA, measure="aedf", layout="condensed").values
    assert_allclose(pdist(numbers.toarray() if is_sparse else numbers), expected)


def test_traits_leave_out_what_does_not_differ_and_say_a_repeated_one_once():
    rows = np.arange(120)
    frame = pd.DataFrame({f"c{at}": np.where(rows < 40, f"none {at}", "some") for at in range(5)})
    frame["x0"], frame["x1"] = rows % 2, (rows < 40) * 3 + rows % 4
    small = cluster(frame, MIXED_SCHEMA, 2).attrs["summary"]["clusters"][1]
    assert small["traits"] == ["c0 = none 0: 100% (overall 33%)", "x1: mean 4.50 (overall 2.50)"]


def test_a_stored_matrix_with_metadata_gives_the_same_clusters(dissim):
    dissim("compute", *PENGUINS, "-o", "m.npy")
    dissim("cluster", *PENGUINS, "--method", "ward", "-k", 3, "--keep", "island", "-o", "a.csv")
    dissim.write("about.csv", read("a.csv")[["id", "island"]][::-1])
    options = "--method", "ward", "-k", 3, "--metadata", "about.csv", "--keep", "island"
    dissim("cluster", "--matrix", "m.npy", *options, "-o", "b.csv")
    pd.testing.assert_frame_equal(read("a.csv"), read("b.csv"))
    assert_array_equal(read("b.csv")["island"], pd.read_csv(PENGUINS[0])["island"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"k": 2, "within": 1}, "excludes `k`"),
        ({"method": "pam", "within": 1}, "pam has no tree"),
        ({"within": -1}, "0 or more"),
        ({"within": 1, "tree": True}, 'method="single"'),
        ({"tree": True}, "needs a linkage"),
        ({"keep": "cluster"}, "the output has that column"),
        ({"keep": "absent"}, '"absent"'),
        ({"k": 9}, "at most 8 clusters"),
        ({"table": None, "matrix": 1 - np.eye(3), "model": True}, "needs the table"),
        ({"table": None, "matrix": 1 - np.eye(3), "method": "kmeans"}, "needs the table"),
    ],
)
def test_requests_that_cannot_be_met(options, words):
    with pytest.raises(InputError, match=words):
        cluster(**{"table": mixed(9)} | options)
