"""Each command's function gives what the command writes, and writes nothing itself."""

import json

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import dissim_cli
from tests.random_tables import MIXED_SCHEMA, mixed

SCHEMA = MIXED_SCHEMA | {"id": "id", "checks": [{"missing": {"max": 0}}, "duplicates"]}


@pytest.fixture
def files(dissim):
    frame = mixed(40).assign(id=[f"r{at}" for at in range(40)])
    frame["y"] = (frame["x0"] > 0).map({True: "high", False: "low"})
    return dissim.write("data.csv", frame), dissim.write("schema.yaml", SCHEMA)


def run(dissim, files, command, *arguments, **settings):
    assert dissim.files() == sorted(files)
    return dissim(*command.split(), files[0], "-s", files[1], *arguments, **settings)


def test_compute(dissim, files):
    result = dissim_cli.compute(*files)
    run(dissim, files, "compute", "-o", "m.npy")
    assert result.summary == dissim.json("m.npy.summary.json")


def test_describe_explain_init_and_measures(dissim, files):
    described, explained = (
        dissim_cli.describe(*files),
        dissim_cli.explain(files[0], "r1", "r2", files[1]),
    )
    assert described == json.loads(run(dissim, files, "describe", "--json").stdout)
    assert explained == json.loads(run(dissim, files, "explain", "r1", "r2", "--json").stdout)
    assert dissim_cli.init(files[0]) == dissim("init", files[0]).stdout
    assert dissim_cli.measures() == json.loads(dissim("measures", "--json").stdout)


def test_check(dissim, files):
    verdict = dissim_cli.check(*files)
    assert [outcome.passed for outcome in verdict.checks] == [False, True]
    assert not verdict.passed and not verdict
    printed = run(dissim, files, "check", "--json", exit_code=1).stdout
    assert verdict.to_document() == json.loads(printed)


@pytest.mark.parametrize("command", ["cluster", "embed"])
def test_tables_with_a_summary(dissim, files, command):
    frame = getattr(dissim_cli, command)(*files)
    run(dissim, files, command, "-o", "out.csv")
    assert_frame_equal(frame, pd.read_csv("out.csv"), check_dtype=False)
    assert frame.attrs["summary"] == dissim.json("out.csv.summary.json")


def test_report(dissim, files):
    page = dissim_cli.report(*files, k=2)
    run(dissim, files, "report", "-k", 2, "-o", "page.html")
    assert page == (dissim.folder / "page.html").read_text()


def test_delta(dissim, files):
    model = dissim_cli.delta_fit(*files, target="y", k=2, penalty=0.01)
    predicted = dissim_cli.delta_predict(files[0], model)
    run(dissim, files, "delta fit", "--target", "y", "-k", 2, "--penalty", 0.01, "-o", "m.json")
    assert model == dissim.json("m.json")
    dissim("delta", "predict", files[0], "--model", "m.json", "-o", "out.csv")
    assert_frame_equal(predicted, pd.read_csv("out.csv"), check_dtype=False)
