import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from dissim_cli.analysis.checks.run import Checker
from dissim_cli.engine.passes import Engine, Threads
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs, prepare
from tests.random_tables import MIXED_SCHEMA, mixed

COLUMNS = "id: name\ncolumns: {x: numeric, c: nominal}\n"
DATA = "name,x,c\na,0,p\nb,0,p\nc,1,p\nd,,p\ne,100,q\n"


def run(dissim, data, checks, *options, columns=COLUMNS, exit_code=1):
    result = dissim.on(
        data, f"{columns}checks: [{checks}]", "check", "--json", *options, exit_code=exit_code
    )
    if exit_code == 2:
        return result.stderr
    document = json.loads(result.stdout)
    assert document["passed"] == (exit_code == 0)
    return document["checks"][0]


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


@pytest.mark.parametrize("measure", ["gower", "aedf"])
def test_a_nearly_empty_row_is_no_leak(dissim, measure):
    reference = dissim.write("reference.csv", DATA.replace("d,,p", "d,50,p"))
    found = run(
        dissim,
        "name,x,c\nnew,,p\ncopy,1,p\nother,7,q\n",
        "leaks",
        "--against",
        reference,
        "--measure",
        measure,
    )
    assert (found["rows"], found["reference_duplicate_rate"]) == (["copy"], 0.4)
    assert found["findings"] == ['row "copy" (line 3) is 0 from reference row "c" (line 4)']


def test_an_absurd_value_is_an_outlier_whatever_the_cap(dissim):
    found = run(
        dissim,
        "name,x,c\nedge,200,q\nabsurd,201,q\n",
        "outliers: {beyond: 0.9}",
        "--against",
        dissim.write("r.csv", DATA),
    )
    assert found["rows"] == ["absurd"]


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


def drift(data, reference, alpha=0.01, seed=0):
    job = prepare(
        Inputs(data, MIXED_SCHEMA | {"checks": [{"drift": {"alpha": alpha}}]}, reference), Notes()
    )
    return Checker(job, job.schema.checks, Engine(Threads(1)), seed=seed).run()[0]


@pytest.mark.parametrize(
    ("change", "columns"),
    [
        ({"x1": lambda f: f["x1"] + 1}, ["x1"]),
        ({"c0": "p"}, ["c0"]),
        ({"x2": None}, ["x2"]),
        ({"c1": "new"}, ["c1"]),
    ],
)
def test_drift_names_the_column(change, columns):
    assert drift(mixed(150, 1), mixed(200)).passed
    assert drift(mixed(150, 1).assign(**change), mixed(200)).extra["columns"] == columns


def test_drift_sees_columns_that_stop_varying_together():
    def table(seed):
        frame = mixed(400, seed, gaps=0)
        return frame.assign(x1=frame["x0"], c1=frame["c0"], c2=frame["c0"])

    random = np.random.default_rng(0)
    found = drift(table(1).apply(lambda column: random.permutation(column.to_numpy())), table(0))
    assert (found.extra["whole"], found.extra["columns"]) == (True, [])


def test_drift_fails_about_as_often_as_alpha_says():
    splits = (mixed(60).sample(frac=1, random_state=seed) for seed in range(200))
    failures = sum(
        not drift(rows[:30], rows[30:], 0.2, seed).passed for seed, rows in enumerate(splits)
    )
    assert 26 <= failures <= 55  # 99% of a binomial with n = 200 and p = 0.2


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


def test_duplicates_need_a_measure_that_puts_equal_rows_at_zero(dissim):
    columns = "measure: russell_rao\ncolumns: {'*': asymmetric_binary}\n"
    assert "not at 0" in run(dissim, "a,b\n1,0\n1,0\n", "duplicates", columns=columns, exit_code=2)


def test_only_the_log_and_junit(dissim):
    schema = COLUMNS + "checks: [duplicates, leaks, missing: {max: 1}]"
    result = dissim.on(
        DATA.replace("a,0", "<a\x1b>,0"),
        schema,
        "check",
        "--only",
        "duplicates,missing",
        "--junit",
        "j.xml",
        exit_code=1,
    )
    assert 'row "b" (line 3) is 0 from row "<a\\x1b>" (line 2)' in result.stdout
    cases = list(ElementTree.parse("j.xml").iter("testcase"))
    assert [(case.get("name"), case.find("failure") is not None) for case in cases] == [
        ("duplicates", True),
        ("missing", False),
    ]


def test_checks_share_their_passes(dissim, monkeypatch):
    passes, engine_run = [], Engine.run
    monkeypatch.setattr(Engine, "run", lambda *arguments: passes.append(engine_run(*arguments)))
    checks = (
        "duplicates: {within: 0.1}, outliers: {beyond: 1}, statistic: {name: pairs.min, min: 0}, "
        "duplicates"
    )
    run(dissim, pd.read_csv(dissim.write("d.csv", DATA)).dropna(), checks)
    assert len(passes) == 1
