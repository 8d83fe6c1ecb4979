"""Stored models give what their definitions do, worked out here from their tables."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.special import expit

from dissim_cli import assign, delta_fit, delta_predict
from tests.conftest import STORED

VERSION_2 = STORED / "version_2"
LINES = pd.read_csv(VERSION_2 / "table.csv", dtype=str)
OLD = LINES.pivot(index="site", columns="name", values="value").loc[LINES["site"].unique()]
SPECIES = ["oak", "alder", "elm"]
COUNTS = OLD[SPECIES].astype(float).fillna(0)

NEW = pd.DataFrame(
    {"place": ["fell", "mill"], "soil": ["1.0", "7"], "oak": [2, 0], "alder": [1, 3], "elm": 0}
).assign(yew=[4, 0], site=["n1", "n2"])
NEW_LINES = NEW.melt("site", var_name="name").astype(str).query("value != '0'")
EDITS = pd.DataFrame(
    {"hill": [2, 1], "hills": [3, 2], "mill": [2, 0], "fen": [2, 4], "fens": [2, 4]}
)
"""From each of the two new places."""


def stored(name):
    return json.loads((VERSION_2 / name).read_text())


def number_terms(counts):
    """Gower's, summed. The reference has no yew, so any differs in full."""
    scaled = (NEW[SPECIES] - counts).abs() / (COUNTS.max() - COUNTS.min())
    return scaled.clip(upper=1).sum(axis=1) + (NEW["yew"] > 0)


def assert_predicts(name, distance_to):
    model = stored(name)
    assert model["format_version"] == 2 and model["representatives"]
    logits = model["intercepts"][0] + sum(
        entry["coefficients"][0] * distance_to(entry) for entry in model["representatives"]
    )
    assert_allclose(delta_predict(NEW_LINES, VERSION_2 / name)["probability_yes"], expit(logits))


def test_version_2_with_exemplars():
    def gower(entry):
        row = OLD.loc[entry["id"]]
        place = EDITS[row["place"]] / max(len(row["place"]), 4)
        return (place + (NEW["soil"] != row["soil"]) + number_terms(COUNTS.loc[entry["id"]])) / 6

    assert_predicts("pam.json", gower)


def test_version_2_with_centres():
    def gower(entry):
        members = OLD["wet"] == entry["class"]  # there is one centre for each class
        soil = sum(
            ((NEW["soil"] == label) - (OLD["soil"][members] == label).mean()).abs() / 2
            for label in ("1", "1.0", "2")  # just one row has "9", so it has no indicator
        )
        return (soil + number_terms(COUNTS[members].mean())) / (4 + 3 / 2)

    assert_predicts("kmeans.json", gower)


def chi_square():
    shares = (COUNTS / COUNTS.max()).apply(lambda row: row / row.sum(), axis=1)
    return cdist(shares, shares, w=1 / shares.mean())


def mahalanobis():
    numbers = COUNTS.assign(wet=(OLD["wet"] == "yes") * 1.0)
    return cdist(numbers, numbers, "mahalanobis", VI=np.linalg.inv(numbers.cov()))


@pytest.mark.parametrize("definition", [chi_square, mahalanobis])
def test_version_2_keeps_what_a_measure_has_learnt(definition):
    model = stored(f"clusters_{definition.__name__}.json")
    rows = OLD.index.get_indexer([entry["representative"] for entry in model["clusters"]])
    found = assign(VERSION_2 / "table.csv", model)["dissimilarity"]
    assert_allclose(found, definition()[:, rows].min(axis=1), atol=1e-12)


def test_a_new_model_has_the_parts_of_its_version():
    """A part that is added or taken away needs a new version."""
    old = stored("pam.json")
    new = delta_fit(VERSION_2 / "table.csv", VERSION_2 / "schema.yaml", target="wet", penalty=0.02)
    assert new["format_version"] == 2 and new.keys() == old.keys()
    assert all(new[part].keys() == old[part].keys() for part in ("settings", "long", "habits"))


def test_exact_in_version_1_still_takes_a_number_in_any_spelling():
    text = (STORED / "version_1" / "pam.json").read_text()
    model = json.loads(text.replace('"loose"', '"exact"').replace('"red"', '"250"'))
    before = json.dumps(model)
    table = pd.read_csv(STORED / "version_1" / "table.csv", dtype=str, keep_default_na=False)
    assert (table["colour"] == "red").any()
    found = delta_predict(table.replace({"colour": {"red": "250.0"}}), model)
    assert_allclose(
        found["probability_yes"], delta_predict(table, json.loads(text))["probability_yes"]
    )
    assert json.dumps(model) == before
