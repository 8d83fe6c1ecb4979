import json

import numpy as np
import pandas as pd
import pytest
import yaml


@pytest.fixture
def check(dissim, data):
    schema = yaml.safe_load((data / "adult" / "schema.yaml").read_text())
    test = pd.read_csv(
        data / "adult" / "adult-test.csv", names=list(schema["columns"]), skipinitialspace=True
    )

    def run(kind, change, exit_code):
        table = change(test).to_csv(index=False, header=False)
        options = "--against", data / "adult" / "adult-train.csv", "--json"
        return json.loads(
            dissim.on(
                table, schema | {"checks": [kind]}, "check", *options, exit_code=exit_code
            ).stdout
        )["checks"][0]

    return run


def test_23_rows_leak_and_nothing_drifts(check):
    assert check("leaks", lambda table: table, exit_code=1)["value"] == 23
    assert check("drift", lambda table: table, exit_code=0)["passed"]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("age", lambda table: table["age"] + 20),
        ("sex", "Male"),
        ("capital-gain", lambda table: table["capital-gain"] * 100),
        ("occupation", ""),
    ],
)
def test_drift_names_the_changed_column(check, column, cells):
    assert check("drift", lambda table: table.assign(**{column: cells}), exit_code=1)[
        "columns"
    ] == [column]


def test_drift_names_the_whole_when_columns_are_shuffled_apart(check):
    random = np.random.default_rng(0)
    found = check(
        "drift",
        lambda table: table.apply(lambda column: random.permutation(column.to_numpy())),
        exit_code=1,
    )
    assert (found["whole"], found["columns"]) == (True, [])


def test_the_weights_are_no_key(check):
    repeated = []

    def count_repeats(table):
        repeated.append(table.duplicated(keep=False).sum())
        return table

    assert check("duplicates", count_repeats, exit_code=1)["value"] == repeated[0]
