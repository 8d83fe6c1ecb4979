import pandas as pd
import pytest

import dissim_cli
from tests.analysis.checks.running import DATA, outcome, run
from tests.random_tables import MIXED_SCHEMA, mixed


@pytest.mark.parametrize(("data", "share"), [("train", 1), ("fresh", 0.5), ("holdout", 0)])
def test_memorization(dissim, data, share):
    tables = {name: mixed(300, seed) for seed, name in enumerate(["train", "holdout", "fresh"])}
    options = (
        "--against",
        dissim.write("t.csv", tables["train"]),
        "--holdout",
        dissim.write("h.csv", tables["holdout"]),
    )
    columns = "columns: {'x*': numeric, 'c*': nominal}\n"
    found = run(
        dissim,
        tables[data],
        "memorization: {max: 60%}",
        *options,
        columns=columns,
        exit_code=int(share == 1),
    )
    assert found["value"] == pytest.approx(share, abs=0.08 * (data == "fresh"))


def test_memorization_counts_a_tie_as_half(dissim):
    options = "--against", dissim.write("t.csv", DATA), "--holdout", "t.csv"
    assert run(dissim, DATA, "memorization", *options, exit_code=0)["value"] == 0.5


def memorization(data, reference, holdout):
    columns = {"x*": "numeric"} if "c0" not in data else MIXED_SCHEMA["columns"]
    return outcome("memorization", data, columns, reference, holdout=holdout)


@pytest.mark.parametrize(("trained", "copied"), [(9500, 1), (9500, 0.3), (8000, 0.3)])
def test_copies_fail_beside_a_small_holdout(trained, copied):
    real, count = mixed(10_000), int(copied * trained)
    generated = pd.concat([real[:count], mixed(trained, 1)[count:]], ignore_index=True)
    found = memorization(generated.sample(frac=1, random_state=0), real[:trained], real[trained:])
    assert not found.passed
    assert found.value == pytest.approx(0.5 + copied / 2, abs=0.06)


def test_the_value_by_hand():
    # Of 20 rows, 17 are nearer to the reference, 1 to the holdout, and 2 tie. With q = 3/4,
    # s = 18.5/20, and (s - q)/(1 - q) = 0.7.
    reference, holdout = (pd.DataFrame({"x": values}) for values in (range(30), range(31, 41)))
    found = memorization(pd.DataFrame({"x": [*range(17), 35, 30, 30]}), reference, holdout)
    assert found.value == pytest.approx(0.85)


@pytest.mark.parametrize("has_ties", [False, True])
def test_a_healthy_generator_fails_at_most_one_run_in_twenty(has_ties):
    failures = 0
    for seed, trained in enumerate([500, 800, 950] * 20):
        rows = mixed(1500, seed, missing=0)[["x0", "x1", "x2"]]
        rows = (rows * 2).round() if has_ties else rows
        failures += not memorization(rows[1000:], rows[:trained], rows[trained:1000]).passed
    assert failures <= 3


def test_a_holdout_too_small_to_show_a_copy_is_no_pass():
    real = mixed(200)
    with pytest.raises(dissim_cli.InputError, match="even a full copy could be chance"):
        memorization(real[:20], real[:190], real[190:])
