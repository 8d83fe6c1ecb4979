import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from dissim_cli import matrix
from dissim_cli.analysis.clustering import LINKAGES, METHODS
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
    dissim("cluster", *PENGUINS, "-k", k, "-o", "c.csv")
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
    square = matrix("data.csv", MIXED_SCHEMA, measure=summary["measure"]).values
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
    assert "needs 944 kB" in said
    assert "--method pam" in said


@pytest.mark.parametrize(
    "command", [["cluster"], ["cluster", "--method", "single"], ["embed"], ["report"]]
)
def test_an_undefined_pair_is_an_error_unless_given_a_value(dissim, command):
    job = "x,c\n1,p\n0,\n9,q\n,q\n", "columns: {x: numeric, c: nominal}", *command, "-o", "out.csv"
    assert 'between "2" and "4" is undefined' in dissim.on(*job, exit_code=2).stderr
    dissim.on(*job, "--undefined", 1)
