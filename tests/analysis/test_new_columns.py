"""A model of a long table, given columns that it has not met."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from dissim_cli import InputError, assign, cluster, delta_fit, delta_predict, matrix

COUNTS = {"id": "site", "long": {"column": "species", "value": "n"}, "columns": {"*": "numeric"}}
BRAY = COUNTS | {"measure": "bray_curtis"}
MISSING = {"long": COUNTS["long"] | {"unlisted": "missing"}}


def lines(*rows):
    return pd.DataFrame(rows, columns=["site", "species", "n"])


def survey(sites, species, each, seed):
    random = np.random.default_rng(seed)
    return lines(
        *(
            (f"s{site}", f"{'ab'[kind % 2]}{kind}", int(random.integers(1, 6)))
            for site in range(sites)
            for kind in random.choice(species, each, replace=False)
        )
    )


def model_of(table, schema, k, **options):
    found = cluster(table, schema, k, model=True, **options)
    return json.loads(json.dumps(found.attrs["model"]))


OLD = lines(("s1", "oak", 4), ("s2", "oak", 4), ("s3", "elm", 2), ("s4", "elm", 2))


def test_a_new_species_counts():
    new = lines(("n1", "OAK", 1), ("n1", "yew", 5), ("n2", "elm", 1))
    found = assign(new, model_of(OLD, BRAY, 2))
    assert_allclose(found["dissimilarity"], [(3 + 5) / (6 + 4), 1 / 3])
    assert "left out" not in " ".join(found.attrs["notes"])


def test_the_patterns_say_which_new_columns_count():
    columns = {"*": "numeric", "x*": "ignore", "y*": {"type": "numeric", "weight": 0}}
    old = pd.concat([OLD, lines(("s1", "y1", 9))])
    new = lines(("n1", "oak", 1), ("n1", "ash", 5), ("n1", "x2", 7), ("n1", "y2", 7))
    found = assign(new, model_of(old, BRAY | {"columns": columns}, 2))
    assert_allclose(found["dissimilarity"], [0.8])


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"balance": True},
        MISSING | {"gaps": "mismatch"},
        {"columns": {"a*": {"type": "numeric", "range": [0, 9], "weight": 3}, "*": "nominal"}},
        {"columns": {"*": {"type": "ordinal", "levels": list(range(6)), "scale": "podani"}}},
        {"columns": {"*": {"type": "asymmetric_binary", "above": 0}}},
        {"columns": {"diet": {"type": "shares", "columns": ["a*"]}, "*": "numeric"}},
        {"measure": "bray_curtis", "normalize": "wisconsin"},
        {"measure": "chi_square_distance"},
        {"measure": "huang", "columns": {"a*": "numeric", "b*": "nominal"}},
    ],
    ids=str,
)
@pytest.mark.parametrize("species", [8, 150])
def test_assign_gives_what_the_two_tables_give_in_any_batch(change, species):
    schema = COUNTS | change
    old, new = survey(24, species, 5, seed=0), survey(8, species + 9, 5, seed=1)
    model = model_of(old, schema, 3, undefined=1)
    rows = [int(entry["representative"][1:]) for entry in model["clusters"]]
    for batch in (new, new[:5]):
        values = matrix(batch, schema, against=old, undefined=1).values[:, rows]
        assert_allclose(assign(batch, model)["dissimilarity"], values.min(axis=1), rtol=1e-12)


@pytest.mark.parametrize("method", ["kmeans", "kprototypes"])
def test_centres_hold_nothing_in_a_new_column(method):
    schema = COUNTS | {"columns": {"*": "numeric", "o*": "nominal"}}
    new = lines(("n1", "elm", 2), ("n1", "yew", 5), ("n2", "oak", 4), ("n2", "olive", 1))
    model = model_of(OLD, schema, 2, method=method)
    found = assign(new, model)
    assert_array_equal(found["representative"], ["s3", "s1"])
    scaled = schema | {"scale": "zscore"}  # as both methods have it
    values = matrix(new, scaled, against=OLD, measure=model["measure"]).values
    assert_allclose(found["dissimilarity"], [values[0, 2], values[1, 0]])


def test_a_sparse_model_takes_a_column_of_another_type():
    old = survey(40, 600, 8, seed=0)
    schema = COUNTS | {"columns": {"a*": "numeric", "b*": "numeric", "*": "nominal"}}
    model = model_of(old, schema, 2)
    assert model["settings"]["sparse"]
    rows = [int(entry["representative"][1:]) for entry in model["clusters"]]
    for new in (lines(("n1", "a999", 2)), lines(("n1", "a999", 2), ("n1", "soil", 3))):
        values = matrix(new, schema, against=old).values[:, rows]
        assert_allclose(assign(new, model)["dissimilarity"], values.min(axis=1))


def test_predictions_count_new_columns():
    old, new = survey(30, 6, 4, seed=0), survey(6, 10, 4, seed=1)
    rich = set(old["site"][old["species"] == "a0"])
    kinds = lines(*((f"s{at}", "kind", int(f"s{at}" in rich)) for at in range(30)))
    schema = COUNTS | {"columns": {"kind": "nominal", "*": "numeric"}}
    model = delta_fit(pd.concat([old, kinds]), schema, target="kind", k=2, penalty=0.01)
    rows = [int(entry["id"][1:]) for entry in model["representatives"]]
    slopes = [entry["coefficients"][0] for entry in model["representatives"]]
    assert rows
    values = matrix(new, COUNTS, against=old, measure=model["measure"]).values[:, rows]
    found = delta_predict(new, model)[f"probability_{model['classes'][1]}"]
    assert_allclose(found, expit(model["intercepts"][0] + values @ slopes))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"measure": "mahalanobis"}, "covariance"),
        ({"columns": {"*": {"type": "numeric", "transform": "log"}}}, "no cell listed"),
        (MISSING | {"columns": {"diet": {"type": "shares", "columns": ["*"]}}}, "unknown"),
    ],
)
def test_what_cannot_be_computed_is_refused(change, words):
    model = model_of(survey(20, 3, 3, seed=0), COUNTS | change, 2)
    with pytest.raises(InputError, match=f'made without "b3", and .*{words}'):
        assign(survey(2, 4, 4, seed=1), model)
