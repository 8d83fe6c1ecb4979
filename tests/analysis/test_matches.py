import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from dissim_cli import InputError, match, matrix
from tests.analysis.test_assignment import best_possible
from tests.conftest import ROOT, STORED

TRAINED, UNTRAINED = (ROOT / "sample_data" / f"{name}.csv" for name in ("trained", "untrained"))
LALONDE = TRAINED, "-s", ROOT / "schemas" / "trained.yaml", "--against", UNTRAINED
MATCHIT = json.loads((STORED / "r_tests.json").read_text())["lalonde"]
SCHEMA = {"columns": {"x": "numeric", "y": "numeric", "z": "numeric", "kind": "nominal"}}
LINE = {"measure": "euclidean", "columns": {"x": "numeric"}}


def people(most):
    number = st.sampled_from([0, 1, 2, 3, 5, 8, np.nan])
    row = st.tuples(number, number, number, st.sampled_from(["a", "b", None]), st.integers(20, 30))
    rows = st.lists(row, max_size=most).map(lambda rows: [(0, 1, 2, "a", 25), *rows])
    return rows.map(lambda rows: pd.DataFrame(rows, columns=["x", "y", "z", "kind", "age"]))


@given(
    people(15), people(30), st.integers(1, 2), st.none() | st.sampled_from([0, 0.25, 0.5]),
    st.booleans(), st.none() | st.integers(0, 5), st.sampled_from([None, 0, 0.75]),
)  # fmt: skip
def test_the_total_is_the_least_under_any_limits(data, reference, k, within, by, width, share):
    costs = matrix(data, SCHEMA, reference).values.copy()
    mine, theirs = (frame.iloc[:, :4].notna().to_numpy(float) for frame in (data, reference))
    if share is None:
        costs[:, theirs.sum(axis=1) < np.median(theirs.sum(axis=1)) / 2] = np.nan
    costs[mine @ theirs.T < 4 * (share or 0)] = np.nan
    if within is not None:
        costs[costs > within + 1e-12] = np.nan
    if by:
        kinds = [frame["kind"].map({"a": 0, "b": 1}).to_numpy(float) for frame in (data, reference)]
        costs[np.subtract.outer(*kinds) != 0] = np.nan
    if width is not None:
        costs[np.abs(np.subtract.outer(data["age"].values, reference["age"].values)) > width] = (
            np.nan
        )
    limits = {"within": within, "by": ["kind"] * by, "min_compared": share}
    found = match(
        data, SCHEMA, reference, k, caliper=None if width is None else {"age": width}, **limits
    )
    assert found["neighbor"].is_unique and found["rank"].le(k).all()
    assert found["dissimilarity"].tolist() == costs[found["id"], found["neighbor"]].tolist()
    assert (len(found), found.attrs["summary"]["total"]) == best_possible(costs, k)
    assert found.attrs["summary"]["unmatched"] == sorted(set(data.index) - set(found["id"]))


def test_lalonde_beside_matchit(dissim):
    shown = dissim(
        "match", *LALONDE, "--measure", "mahalanobis", "--keep", "re78", "-o", "m.csv"
    ).stdout
    assert "matched 185 of 185 rows" in shown
    costs = matrix(TRAINED, LALONDE[2], UNTRAINED, measure="mahalanobis").to_frame()
    summary = dissim.json("m.csv.summary.json")
    assert (185, summary["total"]) == best_possible(costs.to_numpy())
    assert summary["total"] < np.trace(costs[MATCHIT["nearest"]])

    balance = summary["balance"]
    balance |= {f"race{label}": entry for label, entry in balance.pop("race")["labels"].items()}
    assert {name: entry["before"] for name, entry in balance.items()} == pytest.approx(
        MATCHIT["balance_before"]
    )
    pairs = pd.read_csv("m.csv")
    assert list(pairs) == [
        "id",
        "rank",
        "neighbor",
        "dissimilarity",
        "compared",
        "re78",
        "neighbor_re78",
    ]
    ages, others = (pd.read_csv(path, index_col=0)["age"] for path in (TRAINED, UNTRAINED))
    assert balance["age"]["after"] == pytest.approx(
        (ages.mean() - others[pairs["neighbor"]].mean()) / ages.std()
    )


def test_balance_weighs_each_matched_row_alike():
    data, reference = pd.DataFrame({"x": [0, 10, 50]}), pd.DataFrame({"x": [1, 3, 8, 100]})
    summary = match(data, LINE, reference, 2, within=4).attrs["summary"]
    assert (summary["unmatched"], summary["partly_matched"], summary["total"]) == ([2], [1], 6)
    deviation = np.sqrt(700)
    assert summary["balance"]["x"] == pytest.approx({"before": -8 / deviation, "after": 0})


def test_each_share_has_a_balance():
    data = pd.DataFrame({"fruit": [3, 1], "meat": [1, 3]})
    reference = pd.DataFrame({"meat": [1, 3, 4], "fruit": [3, 1, 0]})
    schema = {"columns": {"diet": {"type": "shares", "columns": "*"}}}
    found = match(data, schema, reference).attrs["summary"]["balance"]["share of meat"]
    assert found == pytest.approx({"before": (1 / 2 - 2 / 3) / np.sqrt(1 / 8), "after": 0})


def test_calipers_include_their_bound_and_count_days_and_levels():
    schema = {
        "columns": {
            "x": "numeric",
            "day": "datetime",
            "grade": {"type": "ordinal", "levels": ["a", "b", "c"]},
        }
    }
    data = pd.DataFrame({"x": [1.0], "day": ["2024-03-01"], "grade": ["a"]})
    reference = pd.DataFrame({"x": [1.1], "day": ["2024-02-28"], "grade": ["c"]})
    for name, width in {"x": 0.1, "day": 2, "grade": 2}.items():
        counts = [len(match(data, schema, reference, caliper={name: width * f})) for f in (1, 0.99)]
        assert counts == [1, 0]


def test_groups_from_metadata():
    data, reference = (
        pd.DataFrame({"x": [0, 9]}, ["a", "b"]),
        pd.DataFrame({"x": [0, 9]}, ["c", "d"]),
    )
    metadata = pd.DataFrame({"name": list("abcd"), "ward": ["n", "s", "s", "n"]})
    found = match(data, LINE, reference, by="ward", keep="ward", metadata=metadata)
    assert (found["neighbor"].tolist(), found["neighbor_ward"].tolist()) == (["d", "c"], ["n", "s"])


def test_thousands_of_equal_rows():
    data, reference = np.zeros((3000, 1)), np.repeat([[0.0], [1], [2]], [1000, 1500, 3000], axis=0)
    assert (
        match(data, None, reference, measure="euclidean").attrs["summary"]["total"]
        == 1500 + 2 * 500
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--caliper", "age"], "a column and a number"),
        (["--caliper", "age=-1"], "0 or more"),
        (["--caliper", "age=1,age=2"], "twice"),
        (["--caliper", "race=1"], "takes numbers, dates or ordered levels"),
        (["--caliper", "agee=1"], 'Did you mean "age"'),
        (["-k", 101], "at most 100"),
    ],
)
def test_bad_limits(dissim, options, message):
    assert message in dissim("match", *LALONDE, "-o", "m.csv", *options, exit_code=2).stderr
    assert dissim.files() == []


def test_no_match_at_all_and_no_reference(dissim):
    reference = dissim.write("r.csv", "x\n5\n")
    done = dissim.on("x\n1\n", LINE, "match", "--against", reference, "--within", 1, "-o", "m.csv")
    assert "matched 0 of 1 row" in done.stdout and pd.read_csv("m.csv").empty
    assert dissim.json("m.csv.summary.json")["unmatched"] == ["1"]
    with pytest.raises(InputError, match="`against` names"):
        match("data.csv", LINE)


@pytest.mark.parametrize("measure", ["bray_curtis", "jaccard"])
def test_sparse_tables(measure):
    random = np.random.default_rng(0)
    data, reference = ((random.random((rows, 200)) < 0.04) * 1.0 for rows in (20, 60))
    found = match(csr_array(data), None, csr_array(reference), measure=measure).attrs["summary"]
    costs = cdist(data, reference, measure.replace("_", ""))
    assert (found["matches"], found["total"]) == best_possible(costs)
    at = int(data.sum(axis=0).argmax())
    deviation = data[:, at].std(ddof=measure != "jaccard")
    expected = (data[:, at].mean() - reference[:, at].mean()) / deviation
    assert found["balance"][str(at)]["before"] == pytest.approx(expected)
