import json
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from dissim_cli import delta_fit, delta_predict, matrix
from dissim_cli.analysis.delta import MEASURES, REPRESENTATIVES
from tests.conftest import STORED
from tests.random_tables import EVERY_TYPE, MIXED_SCHEMA, NUMBERS, mixed, random_table


def fit(dissim, frame, schema, *options, exit_code=0):
    result = dissim.on(
        frame,
        schema,
        "delta fit",
        "--target",
        "y",
        "-o",
        "model.json",
        *options,
        exit_code=exit_code,
    )
    return result.stderr if exit_code else dissim.json("model.json")


def predict(dissim, frame, model="model.json"):
    dissim("delta", "predict", dissim.write("new.csv", frame), "--model", model, "-o", "p.csv")
    return pd.read_csv("p.csv", float_precision="round_trip")


def labelled(rows, seed=0):
    frame = mixed(rows, seed)
    return frame.assign(y=np.where(frame["x0"] + (frame["c0"] == "p") > 0.3, "high", "low"))


def test_four_blocks_defeat_a_line_but_not_the_machine(dissim):
    points = pd.DataFrame(np.random.default_rng(0).uniform(-2, 2, (2400, 2)), columns=["a", "b"])
    points["y"] = (points["a"] * points["b"] > 0).astype(int)
    model = fit(dissim, points[:400], NUMBERS, "--plot", "model.png")
    assert (
        predict(dissim, points[400:])["prediction"].to_numpy() != points["y"][400:]
    ).mean() <= 0.12
    assert model["scores"]["delta_machine"]["misclassification"] <= 0.12
    assert model["scores"]["logistic_regression"]["misclassification"] > 0.3
    assert list(model["scales"]) == ["a", "b"]
    assert (dissim.folder / "model.png").stat().st_size > 10_000


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("representatives", REPRESENTATIVES)
def test_a_row_alone_is_predicted_as_in_a_batch(dissim, measure, representatives):
    fit(
        dissim,
        labelled(120),
        MIXED_SCHEMA,
        "--measure",
        measure,
        "--representatives",
        representatives,
        "--penalty",
        0.01,
    )
    new = labelled(200, seed=1)
    new.loc[0, ["c1", "x2"]] = "unseen", None
    together = predict(dissim, new.drop(columns="y"))
    assert (together["prediction"] == new["y"]).mean() > 0.68
    for row in (0, 1):
        assert_array_equal(predict(dissim, new[row : row + 1]).iloc[0, 1:], together.iloc[row, 1:])


def test_a_prediction_is_the_models_equation(dissim):
    frame = labelled(100)
    model = fit(dissim, frame, MIXED_SCHEMA, "--penalty", 0.02)
    assert "training rows" in model["notes"][-1]
    square = matrix("data.csv", MIXED_SCHEMA, measure="aedf").values
    logits = model["intercepts"][0] + sum(
        entry["coefficients"][0] * square[int(entry["id"]) - 1]
        for entry in model["representatives"]
    )
    assert_allclose(predict(dissim, frame)["probability_low"], expit(logits))

    assert next(iter(model["importance"])) == "x0"
    assert model["importance"]["x0"]["low"] > 0
    dependence = model["partial_dependence"]["c0"]
    forced = predict(dissim, frame.assign(c0=dependence["values"][0]))
    assert dependence["probabilities"]["high"][0] == pytest.approx(
        forced["probability_high"].mean()
    )


def test_scores_are_of_rows_that_took_no_part(dissim):
    noise = mixed(100).assign(y=np.arange(100) % 2)
    scores = fit(dissim, noise, MIXED_SCHEMA, "--representatives", "all", "--penalty", 0.001)[
        "scores"
    ]
    assert (predict(dissim, noise)["prediction"] == noise["y"]).mean() > 0.95
    assert scores["delta_machine"]["misclassification"] > 0.35


def test_three_classes_and_a_target_that_the_schema_declares(dissim):
    frame = mixed(150).assign(y=lambda f: pd.cut(f["x0"], [-9, -0.5, 0.5, 9], labels=list("abc")))
    model = fit(dissim, frame, {"columns": {"x0": "numeric", "Y": "nominal"}})
    assert list(model["importance"]) == ["x0"]
    found = predict(dissim, frame.assign(y="a"))
    assert (found["prediction"] == frame["y"]).mean() > 0.9
    assert_allclose(found[["probability_a", "probability_b", "probability_c"]].sum(axis=1), 1)


@pytest.mark.parametrize("kind", EVERY_TYPE)
def test_a_model_holds_every_type(dissim, kind):
    frame, schema, _ = random_table(5, [kind], most_rows=60, missing=0.1)
    frame["x"], schema["columns"]["x"] = np.arange(len(frame)), "numeric"
    model = fit(
        dissim,
        frame.assign(y=frame["x"] > len(frame) / 2),
        schema,
        "--measure",
        "gower",
        "-k",
        2,
        "--penalty",
        0.01,
    )
    square = matrix("data.csv", schema).values
    logits = model["intercepts"][0] + sum(
        entry["coefficients"][0] * square[int(entry["id"]) - 1]
        for entry in model["representatives"]
    )
    assert_allclose(predict(dissim, frame).iloc[:, -1], expit(logits))


def test_a_lone_row_is_read_as_the_training_table_was(dissim):
    rows = [f"{n}.500{',5' * (n % 2)};{n:02}/03/2024;{'x' * (n > 10)}" for n in range(1, 21)]
    schema = {
        "columns": {
            "v": "numeric",
            "day": "datetime",
            "y": {"type": "asymmetric_binary", "present": "x", "absent": ""},
        }
    }
    assert fit(dissim, "\n".join(["v;day;y", *rows]), schema, "--penalty", 0.01)["classes"] == [
        "blank",
        "x",
    ]
    together = predict(dissim, "\n".join(["v;day;y", *rows]))
    assert_array_equal(predict(dissim, f"v;day;y\n{rows[3]}").iloc[0, 1:], together.iloc[3, 1:])


def test_a_model_with_no_active_representative_gives_the_shares(dissim):
    assert not fit(dissim, labelled(80), MIXED_SCHEMA, "--penalty", 10)["representatives"]
    assert predict(dissim, mixed(5))["probability_low"].nunique() == 1


@pytest.mark.parametrize(
    ("change", "words"),
    [({"y": "same"}, "2 to 50 classes"), ({"y": ["rare"] + ["usual"] * 39}, 'unlike "rare"')],
)
def test_unusable_targets(dissim, change, words):
    assert words in fit(dissim, labelled(40).assign(**change), MIXED_SCHEMA, exit_code=2)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format_version": 3}, "upgrade"),
        ({"format_version": 2}, "damaged"),
        ({"schema": None}, "damaged"),
        ({"kind": "other"}, "not a model"),
        ({"encoded": []}, "damaged"),
        ({"scales": {}}, "damaged"),
        ({"intercepts": [None]}, "damaged (`intercepts.0`"),
        ({"intercepts": [1, 2]}, "damaged"),
        ({"classes": []}, "damaged (`classes`"),
        ({"classes": ["yes", "yes"]}, "damaged"),
        ({"representatives": [{"coefficients": [None]}]}, "damaged"),
        ({"recipe": {"representatives": "kmeans-b"}}, "damaged"),
    ],
)
def test_unusable_models(dissim, change, words):
    model = dissim.write("model.json", dissim.json(STORED / "version_1" / "pam.json") | change)
    assert (
        words
        in dissim(
            "delta",
            "predict",
            STORED / "version_1" / "table.csv",
            "--model",
            model,
            "-o",
            "-",
            exit_code=2,
        ).stderr
    )


def test_what_version_1_stored_still_opens(dissim):
    folder = STORED / "version_1"
    square, model = (
        matrix(folder / "table.csv", folder / "schema.yaml").values,
        dissim.json(folder / "pam.json"),
    )
    logits = model["intercepts"][0] + sum(
        entry["coefficients"][0] * square[int(entry["id"]) - 1]
        for entry in model["representatives"]
    )
    table = (folder / "table.csv").read_text()
    assert_allclose(predict(dissim, table, folder / "pam.json")["probability_yes"], expit(logits))
    found = predict(dissim, table, folder / "kmeans.json")
    assert (found["prediction"] == pd.read_csv(folder / "table.csv")["y"]).mean() > 0.8


@pytest.mark.parametrize("representatives", ["pam", "kmeans-a", "kmeans-b"])
def test_a_model_holds_no_address_that_prediction_does_not_need(representatives):
    frame = labelled(100).assign(c3=[f"p{row}@example.org" for row in range(100)])
    options = {"representatives": representatives, "k": 2, "penalty": 0.01}
    model = delta_fit(frame, MIXED_SCHEMA, target="y", **options)
    exemplars = [int(entry["id"]) for entry in model["representatives"] if "id" in entry]
    assert set(re.findall(r"p\d+@example.org", json.dumps(model))) == set(frame["c3"][exemplars])
    found = delta_predict(frame, model)
    assert (found["prediction"] == frame["y"]).mean() > 0.75
    if exemplars:
        slopes = [entry["coefficients"][0] for entry in model["representatives"]]
        values = matrix(frame, MIXED_SCHEMA, measure="aedf").values[:, exemplars]
        assert_allclose(found["probability_low"], expit(model["intercepts"][0] + values @ slopes))


@pytest.mark.parametrize("representatives", ["pam", "all"])
def test_a_thin_row_is_no_representative(representatives):
    frame = labelled(60).assign(c3="same")
    frame.loc[7, ["x0", "x1", "x2", "x3", "c0", "c1", "c2"]] = None
    options = {"representatives": representatives, "measure": "gower", "k": 2, "penalty": 0.05}
    model = delta_fit(frame, MIXED_SCHEMA, target="y", **options)
    assert "7" not in model["candidates"]
    for notes in (model["notes"], delta_predict(frame, model).attrs["notes"]):
        assert any("1 thin row" in note and '"7"' in note for note in notes)
    assert (
        "7" in delta_fit(frame, MIXED_SCHEMA, target="y", min_compared=0, **options)["candidates"]
    )
