"""Many like columns are judged together, and take one line."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import pdist

import dissim_cli
from tests.drafting.drafts import draft, drafted_values

RANDOM = np.random.default_rng(0)


def block(stem, values):
    return pd.DataFrame(values).add_prefix(stem)


@pytest.mark.parametrize(
    ("values", "entry"),
    [
        (RANDOM.normal(size=(12, 2000)).round(3), "numeric"),
        (RANDOM.poisson(0.3, (12, 2000)), "numeric"),
        (RANDOM.integers(0, 100, (3, 2000)), "numeric"),
        (RANDOM.random((12, 2000)) < 0.05, "asymmetric_binary"),
        ((RANDOM.random((12, 2000)) < 0.5) * 1, "symmetric_binary"),
        (RANDOM.choice(["AA", "AG", "GG"], (4, 2000)), "nominal"),
        (RANDOM.choice(["AA", "AG", "GG", "?"], (12, 300)), {"type": "nominal", "missing": ["?"]}),
        (RANDOM.choice(["1.5", "2", "7", "-"], (12, 300)), {"type": "numeric", "missing": ["-"]}),
        (RANDOM.choice([1.5, 2, 7, -999], (12, 300)), {"type": "numeric", "missing": [-999]}),
        (RANDOM.choice(["5%", "7%", "30%"], (12, 300)), {"type": "numeric", "strip": ["%"]}),
    ],
)
def test_like_columns_take_one_line(dissim, values, entry):
    frame = block("v", values)
    frame.insert(0, "sample", [f"s{at}" for at in range(len(frame))])
    schema, text = draft(dissim, frame)
    assert (schema["id"], schema["columns"]) == ("sample", {"*": entry})
    assert f"{values.shape[1]:,} columns" in text
    assert dissim_cli.draft_schema(frame)["columns"] == {"*": entry}


def test_each_family_has_its_pattern_and_other_columns_their_lines(dissim):
    random = np.random.default_rng(0)
    numbers = block("x", random.normal(size=(30, 150)).round(2))
    numbers["x7"] = np.resize([0.5, 1.5, 2.5, 9999], 30)
    numbers["x8"] *= 5000
    frame = pd.concat([numbers, block("Gt", random.choice(list("ABH"), (30, 120)))], axis=1)
    frame = frame.assign(zip=np.resize([10001, 94110, 60614], 30), Gt_depth=np.arange(30) / 3)
    frame["*"] = np.resize(["2024-01-05", "2024-02-01"], 30)
    assert draft(dissim, frame)[0]["columns"] == {
        "x7": {"type": "numeric", "missing": [9999]},
        "zip": "nominal",
        "Gt_depth": "numeric",
        "*": "datetime",
        "Gt*": "nominal",
        "**": "numeric",
    }


def test_a_wide_file_with_no_header(dissim):
    values = np.random.default_rng(0).normal(size=(5, 300)).round(3)
    data = pd.DataFrame(values, list("abcde")).to_csv(header=False)
    schema, _ = draft(dissim, data, measure="euclidean")
    assert schema["columns"] == {"column_1": "ignore", "*": "numeric"}
    result = dissim_cli.matrix("data.csv", schema, layout="condensed")
    assert result.ids == list("abcde")
    assert_allclose(result.values, pdist(values))


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array, lambda x: x.astype(np.float32)])
def test_an_array_is_numeric(convert):
    table = convert(np.array([[0, 5, 1], [1, 5, 0], [2, 5, 1], [3, 5, 0]]))
    assert dissim_cli.draft_schema(table)["columns"] == {"*": "numeric"}
    for schema in (None, dissim_cli.draft_schema(table, measure="jaccard")):
        assert_allclose(dissim_cli.matrix(table, schema, measure="jaccard").values[0, 1], 2 / 3)


def test_decimal_commas_and_categoricals(dissim):
    random = np.random.default_rng(0)
    values = random.normal(size=(5, 120)).round(2)
    data = block("v", values).to_csv(index=False, sep=";", decimal=",")
    assert_allclose(drafted_values(dissim, data, measure="euclidean"), pdist(values))
    labels = block("v", random.choice(list("ABH"), (30, 120))).astype("category")
    assert dissim_cli.draft_schema(labels)["columns"] == {"*": "nominal"}
