"""Mahalanobis distance on binaries and labels."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from dissim_cli import InputError, explain, matrix

LABELS = {"measure": "mahalanobis", "columns": {"*": "nominal"}}
MIXED = LABELS | {"columns": {"x": "numeric", "kind": "nominal", "on": "symmetric_binary"}}


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    kinds, switches = random.choice(list("pqrs"), 30), random.choice(["up", "down"], 30)
    return pd.DataFrame({"x": random.normal(size=30), "kind": kinds, "on": switches})


def test_three_labels():
    assert_allclose(matrix(pd.DataFrame({"c": list("pqr")}), LABELS, layout="condensed").values, 2)


@pytest.mark.parametrize("dropped", ["kind_p", "kind_s"])
def test_equal_to_scipy_whichever_indicator_is_dropped(frame, dropped):
    numbers = pd.get_dummies(frame).drop(columns=[dropped, "on_up"]).astype(float)
    assert_allclose(matrix(frame, MIXED, layout="condensed").values, pdist(numbers, "mahalanobis"))
    frame.loc[0, "kind"], numbers.iloc[0, 1:4] = None, np.nan
    assert_allclose(matrix(frame, MIXED).values, matrix(numbers, measure="mahalanobis").values)


def test_a_level_that_never_occurs_changes_nothing(frame):
    columns = MIXED["columns"] | {"kind": {"type": "nominal", "levels": list("apqrs")}}
    assert_allclose(matrix(frame, MIXED | {"columns": columns}).values, matrix(frame, MIXED).values)


def test_a_new_label_is_far_from_every_known_one():
    # It lies half a step from each of two labels whose variance is 1/3, and adds the 4 rows.
    found = matrix(pd.DataFrame({"c": ["new"]}), LABELS, pd.DataFrame({"c": list("ppqq")}))
    assert_allclose(found.values, (0.25 * 3 + 4) ** 0.5)
    found = matrix(pd.DataFrame({"c": ["new", "p"]}), LABELS, pd.DataFrame({"c": list("pppp")}))
    assert_allclose(found.values[:, 0], [2, 0])


def test_a_label_is_explained_as_one_column(frame):
    explained = explain(frame, 0, 5, MIXED)
    total = sum(column["term"] for column in explained["columns"].values())
    assert total == pytest.approx(explained["dissimilarity"] ** 2)


@pytest.mark.parametrize(
    ("frame", "options", "words"),
    [
        (pd.DataFrame({"a": list("ppqq"), "b": list("xxyy")}), {}, '"b" is a linear function'),
        (pd.DataFrame({"a": list("pqr"), "b": list("xxy")}), {}, "3 rows of 3 columns"),
        (pd.DataFrame({"a": range(2001)}), {}, "takes 2,000 labels"),
        (pd.DataFrame({"a": list("pqr")}), {"between": "columns"}, "takes only numbers"),
    ],
)
def test_refusals(frame, options, words):
    with pytest.raises(InputError, match=words):
        matrix(frame, LABELS, **options)


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_values_whose_squares_no_float_holds(size):
    values = np.random.default_rng(0).normal(size=(9, 3))
    with pytest.raises(InputError, match="scale: range"):
        matrix(values * size, measure="mahalanobis")
    scaled = {"columns": {"*": {"type": "numeric", "scale": "range"}}}
    found = matrix(values * size, scaled, measure="mahalanobis", layout="condensed").values
    assert_allclose(found, pdist(values, "mahalanobis"))
