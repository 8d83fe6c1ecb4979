import json
from xml.etree import ElementTree

import pytest

import dissim_cli
from dissim_cli.analysis.checks.run import Checker
from tests.analysis.checks.running import COLUMNS, DATA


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


def entries(path="j.xml"):
    cases = ElementTree.parse(path).iter("testcase")
    return [(case.get("name"), case[0].tag) for case in cases]


@pytest.fixture
def passing(dissim):
    """The arguments of a run that has just passed."""
    dissim.on(DATA, COLUMNS + "checks: [missing: {max: 1}]", "check", "--junit", "j.xml")
    assert entries() == [("missing", "system-out")]
    return "check", "data.csv", "-s", "schema.yaml", "--junit", "j.xml", "--json"


@pytest.mark.parametrize(
    ("files", "options", "words"),
    [
        ({"data.csv": DATA.replace(",x,", ",y,")}, [], '"x"'),
        ({"schema.yaml": "columns: ["}, [], "schema.yaml"),
        ({}, ["--against", "nowhere.csv"], "nowhere.csv"),
        ({}, ["--seed", "many"], "--seed"),
        ({}, ["--no-such-option"], "--no-such-option"),
    ],
)
def test_no_old_pass_survives_an_error(dissim, passing, files, options, words):
    for name, contents in files.items():
        dissim.write(name, contents)
    document = json.loads(dissim(*passing, *options, exit_code=2).stdout)
    assert (document["passed"], entries()) == (False, [("run", "error")])
    assert words in document["error"]


@pytest.mark.parametrize(("error", "exit_code"), [(MemoryError, 3), (KeyboardInterrupt, 130)])
def test_nor_a_crash_an_interrupt_or_a_kill(dissim, passing, monkeypatch, error, exit_code):
    midway = []

    def stop(checker):
        midway.extend(entries())  # which is what a kill would leave
        raise error

    monkeypatch.setattr(Checker, "run", stop)
    assert not json.loads(dissim(*passing, exit_code=exit_code).stdout)["passed"]
    assert entries() == midway == [("run", "error")]


@pytest.mark.parametrize(
    "arguments", [["data.csv", "--junit", "data.csv"], ["--junit", "data.csv"]]
)
def test_an_error_report_never_replaces_a_table(dissim, passing, arguments):
    dissim("check", "-s", "schema.yaml", *arguments, exit_code=2)
    assert (dissim.folder / "data.csv").read_text() == DATA


def test_a_check_that_cannot_be_evaluated_stops_no_other(dissim):
    schema = COLUMNS + "checks: [drift, duplicates, duplicates: {max: 2}]"
    result = dissim.on(DATA, schema, "check", "--junit", "j.xml", exit_code=2)
    assert entries() == [
        ("drift", "error"),
        ("duplicates", "failure"),
        ("duplicates (2)", "system-out"),
    ]
    assert result.stdout.endswith("1 of 3 checks failed, 1 could not be evaluated\n")
    assert "--against REFERENCE" in result.stderr


def test_a_warning_is_shown_even_when_quiet_and_exits_with_0(dissim):
    schema = COLUMNS + "checks: [missing: {level: warn}, rows: {min: 1}]"
    assert dissim.on(DATA, schema, "check", "-q", "--junit", "j.xml").stdout == (
        'WARN missing: "x" lacks the most, 1 cell (20%); a column may lack 0\n'
        '       "x": 1 cell (20%), in row "d"\n'
    )
    assert entries() == [("missing", "system-out"), ("rows", "system-out")]
    verdict = dissim_cli.check("data.csv", "schema.yaml")
    assert (verdict.passed, [check.status for check in verdict.checks]) == (True, ["warn", "pass"])


def test_two_reports_cannot_share_standard_output(dissim, passing):
    result = dissim(*passing[:4], "--junit", "-", "--json", exit_code=2)
    assert "only one of" in json.loads(result.stdout)["error"]
