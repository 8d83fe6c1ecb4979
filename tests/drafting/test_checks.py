import numpy as np
import pandas as pd
import pytest
import yaml

import dissim_cli
from tests.conftest import PENGUINS
from tests.random_tables import mixed


def failed(data, schema, reference):
    verdict = dissim_cli.check(data, schema, reference)
    return {outcome.name for outcome in verdict.checks if not outcome.passed}


def test_other_samples_pass():
    penguins = pd.read_csv(PENGUINS[0])
    for seed in range(10):
        rows = np.random.default_rng(seed).permutation(len(penguins))
        reference, data = (penguins.take(half) for half in np.array_split(rows, 2))
        assert not failed(data, dissim_cli.draft_schema(reference, checks=True), reference)


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (lambda data, _: data[:1750], "rows"),
        (lambda data, _: data.assign(x0=data["x0"].mask(data.index < 20)), "missing"),
        (lambda data, _: data.assign(c0=data["c0"].mask(data.index < 60, "new")), "unseen"),
        (lambda data, _: pd.concat([data, data[:1]], ignore_index=True), "duplicates"),
        (lambda data, old: pd.concat([data, old[:1]], ignore_index=True), "leaks"),
        (lambda data, _: data.assign(x1=data["x1"] + 0.3), "drift"),
    ],
)
def test_each_drafted_check_stops_its_fault(fault, kind):
    reference = mixed(2000)
    schema = dissim_cli.draft_schema(reference, checks=True)
    assert kind in failed(fault(mixed(2000, 1), reference), schema, reference)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("x\n1\n", []),
        ("x,c\n" + "1,p\n" * 40, []),
        ("site,a,b\ns1,1,0\ns2,3,4\n", ["--transpose"]),
        ("site,species,n\ns1,a,1\ns1,b,2\ns2,a,5\n", ["--long", "site,species,n"]),
        ("a,b\n1,0\n1,1\n0,1\n", ["--measure", "russell_rao"]),
    ],
)
def test_the_draft_runs(dissim, table, options):
    dissim("init", dissim.write("t.csv", table), "--checks", "-o", "s.yaml", *options)
    dissim("check", "t.csv", "-s", "s.yaml", "--against", "t.csv", exit_code=(0, 1))


def test_python_drafts_the_same(dissim):
    written = yaml.safe_load(dissim("init", PENGUINS[0], "--checks").stdout)
    assert written["checks"] == dissim_cli.draft_schema(PENGUINS[0], checks=True)["checks"]
    assert "checks" not in dissim_cli.draft_schema(PENGUINS[0])
