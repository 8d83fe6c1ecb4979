import numpy as np
import pandas as pd
import pytest

import dissim_cli
from dissim_cli.engine.passes import Engine
from tests.analysis.checks.running import DATA, outcome, run


@pytest.mark.parametrize(
    ("check", "value", "named"),
    [
        ("duplicates", 2, ["a", "b"]),
        ("duplicates: {within: 0.005, max: 59%}", 3, ["a", "b", "c"]),
        ("outliers: {beyond: 0.5}", 1, ["e"]),
        ("missing: {max: 19%}", 1, ["x"]),
        ("statistic: {name: pairs.quantiles.0.5, min: 0.1}", 0.005, None),
        ("statistic: {name: columns.x.max, max: 99}", 100, None),
    ],
)
def test_failures_name_their_rows_or_columns(dissim, check, value, named):
    found = run(dissim, DATA, check)
    assert (found["value"], found.get("rows", found.get("columns"))) == (
        pytest.approx(value),
        named,
    )


def test_limits_include_their_bounds(dissim):
    checks = (
        "duplicates: {max: 40%}, outliers: {beyond: 0.995}, missing: {columns: [C]}, statistic: "
        "{name: pairs.max, max: 1}"
    )
    assert run(dissim, DATA, checks, exit_code=0)["passed"]


def test_an_absurd_value_is_an_outlier_whatever_the_cap(dissim):
    found = run(
        dissim,
        "name,x,c\nedge,200,q\nabsurd,201,q\n",
        "outliers: {beyond: 0.9}",
        "--against",
        dissim.write("r.csv", DATA),
    )
    assert found["rows"] == ["absurd"]


@pytest.mark.parametrize(
    ("checks", "reference", "words"),
    [
        ("", None, "no checks"),
        ("leaks", None, "--against"),
        ("memorization", DATA, "--holdout"),
        ("leaks", "name,x,c\nz,0,other\n", 'share no label in "c"'),
        ("leaks", "name,x,c\nz,0,\n", "empty in one table only"),
        ("drift", "name,x,c\nz,0,p\n", "too few rows"),
        ("statistic: {name: pairs.maen, max: 1}", None, 'Did you mean "pairs.mean"'),
        ("missing: {columns: [y]}", None, '"y"'),
    ],
)
def test_what_cannot_be_evaluated_is_no_pass(dissim, checks, reference, words):
    options = ["--against", dissim.write("r.csv", reference)] if reference else []
    assert words in run(dissim, DATA, checks, *options, exit_code=2)


def test_checks_share_their_passes(dissim, monkeypatch):
    passes, engine_run = [], Engine.run
    monkeypatch.setattr(Engine, "run", lambda *arguments: passes.append(engine_run(*arguments)))
    checks = (
        "duplicates: {within: 0.1}, outliers: {beyond: 1}, statistic: {name: pairs.min, min: 0}, "
        "duplicates"
    )
    run(dissim, pd.read_csv(dissim.write("d.csv", DATA)).dropna(), checks)
    assert len(passes) == 1


@pytest.mark.parametrize(
    ("bounds", "passed"),
    [
        ({"min": "75%"}, True),
        ({"min": "76%"}, False),
        ({"min": 3, "max": 3}, True),
        ({"max": 2}, False),
        ({"min": 1, "max": "120%"}, True),
    ],
)
def test_rows(bounds, passed):
    found = outcome({"rows": bounds}, np.eye(3, 4), {"*": "numeric"}, np.eye(4))
    assert (found.passed, found.value) == (passed, 3)


@pytest.mark.parametrize(
    ("checks", "words"),
    [
        ("rows: {min: 50%}", "--against"),
        ("unseen", "--against"),
        ("rows: {}", "`min`, `max` or both"),
        ("rows: {min: 5, max: 4}", "above `max`"),
        ("missing: {max: 101%}", "at most 100%"),
        ("missing: {level: warning}", "warn"),
    ],
)
def test_options_that_cannot_work(dissim, checks, words):
    assert words in run(dissim, DATA, checks, exit_code=2)


def test_a_thin_row_hides_no_outlier():
    frame = pd.DataFrame({name: [0, 1, 2, 1000, None] for name in "xyz"} | {"c": "p"})
    schema = {
        "columns": {"c": "nominal", "*": "numeric"},
        "checks": [{"outliers": {"beyond": 0.25}}],
    }
    verdict = dissim_cli.check(frame, schema)
    assert verdict.checks[0].extra["rows"] == [3]
    assert any("1 thin row" in note and '"4"' in note for note in verdict.notes)
    assert dissim_cli.check(frame, schema, min_compared=0).passed
    with pytest.raises(dissim_cli.InputError, match="from 0 to 1"):
        dissim_cli.check(frame, schema, min_compared=2)


def test_python_raises_where_the_command_exits_with_2():
    with pytest.raises(dissim_cli.InputError, match="against=REFERENCE"):
        outcome("leaks", np.eye(3), {"*": "numeric"})
