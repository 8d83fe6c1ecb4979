"""Statlog heart, on which Yuan, Heiser and de Rooij published a model."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from dissim_cli import matrix
from tests.analysis.test_scaling import assert_equal_up_to_sign
from tests.conftest import STORED


@pytest.fixture
def heart(data):
    return data / "heart" / "heart.dat", "-s", data / "heart" / "schema.yaml"


def fit(dissim, heart, *options):
    dissim("delta", "fit", *heart, "--target", "Class", "-o", "model.json", *options)
    return dissim.json("model.json")


def test_the_published_equation(heart):
    values = matrix(heart[0], heart[2], measure="aedf").values
    assert_allclose([values[0, 1], values[154, 163]], [6.4165532, 3.8450345], atol=5e-8)
    logits = 1.95 + 0.93 * values[154] - 1.34 * values[163]
    diseased = pd.read_csv(heart[0], sep=" ")["Class"] == 2
    assert np.count_nonzero((logits > 0) != diseased) == 48
    assert roc_auc_score(diseased, logits) == pytest.approx(0.8891, abs=5e-5)


@pytest.mark.parametrize("penalty", [0.02, 0.05, 0.1])
def test_the_medoids_and_those_that_the_lasso_keeps(dissim, heart, penalty):
    model = fit(dissim, heart, "--penalty", penalty)
    assert model["candidates"] == ["155", "220", "164", "246"]
    assert [entry["id"] for entry in model["representatives"]] == ["155", "164"]


def test_the_default_machine_misclassifies_at_most_a_fifth(dissim, heart):
    model = fit(dissim, heart)
    assert model["scores"]["delta_machine"]["misclassification"] <= 0.2
    assert model["candidates"] == ["155", "220", "164", "246"]
    assert [entry["id"] for entry in model["representatives"]] == ["155", "164"]


def test_pam_and_scaling_agree_with_r(dissim, heart):
    expected = dissim.json(STORED / "r_heart.json")
    for k, cost in enumerate(expected["pam_costs"], 2):
        dissim("cluster", *heart, "-k", k, "-o", "c.csv")
        assert dissim.json("c.csv.summary.json")["cost"] <= 1.005 * cost
    dissim("embed", *heart, "-o", "e.csv")
    assert_equal_up_to_sign(pd.read_csv("e.csv").iloc[:20, 1:].to_numpy(), expected["cmdscale"])
