import json

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from dissim_cli import InputError
from dissim_cli.schema.document import parse_document
from dissim_cli.schema.json_schema import json_schema
from dissim_cli.schema.model import schema_from
from dissim_cli.text import yaml_entry
from tests.conftest import ROOT


def load(text):
    return schema_from(parse_document(text, "schema.yaml"))


def described(dissim, data, schema):
    return json.loads(dissim.on(data, schema, "describe", "--json").stdout)["columns"]


def test_scalars_are_the_text_typed():
    schema = load("columns:\n  on: {type: ordinal, levels: [no, 01, null, 1e3, ~], weight: 1e3}")
    assert schema.columns["on"].levels == ("no", "01", "null", "1e3", "~")
    assert schema.columns["on"].weight == 1000


def test_anchors_and_merge_keys():
    schema = load(
        "columns:\n  a: &base {type: numeric, weight: 2, scale: iqr}\n  b: *base\n  c: "
        "{weight: 3, <<: *base}"
    )
    assert [(entry.weight, entry.scale) for entry in schema.columns.values()] == [
        (2, "iqr"),
        (2, "iqr"),
        (3, "iqr"),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("colums:\n  x: numeric", 'line 1: .*"colums". Did you mean "columns"'),
        ("columns:\n  x:\n    type: numeric\n    wieght: 2", 'line 4: .*Did you mean "weight"'),
        ("columns:\n  x: {type: numeric, weight: .inf}", "line 2: `weight`.*expected a number"),
        ("columns:\n  x: {type: numeric, weight: nan}", "finite"),
        ("columns:\n  x: {type: numeric, scale: zscores}", 'Did you mean "zscore"'),
        ("columns:\n  x: {type: numeric, range: [5, 1]}", "low below high"),
        ("columns:\n  x: {type: ordinal, levels: [a, b, a]}", '"a" stands twice'),
        ("columns:\n  x: {type: geo, lat: a}", "`lon`.* is missing"),
        ("columns:\n  x: circular", "`period`"),
        ("columns:\n  x:", "has no type"),
        ("columns:\n  *: numeric", "line 2: this is not valid YAML(.|\n)*quotes"),
        ("columns:\n\tx: numeric", "no tab"),
        ("columns: [x]", "expected a mapping"),
        ("- x", r"init\(DATA\)"),
        ("version: 2\ncolumns: {}", "upgrade"),
        ("csv: {encoding: klingon}\ncolumns: {}", "expected an encoding"),
        ("columns: {}\nchecks:\n  - leak: {}", 'line 3: .*Did you mean "leaks"'),
        ("columns: {}\nchecks: [leaks: {max: 0.05}]", "a percentage, such as 5%"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(InputError, match=words):
        load(text)


def test_every_fault_is_reported_at_once():
    with pytest.raises(InputError) as caught:
        load("gaps: fill\nmeasure: nope\ncolumns:\n  a: number\n  b: {type: set, weight: x}")
    assert [problem.where[-1] for problem in caught.value.problems] == ["1", "2", "4", "5"]


def test_names_then_the_most_specific_pattern_win(dissim):
    schema = 'id: g_id\ncolumns: {"*": nominal, "g_*": numeric, g_2: ordinal, "w [kg]": numeric, "ok?": ignore}'
    columns = described(dissim, "g_id,G_1,g_2,other,w [kg],ok?,oks\n1,2,3,4,5,6,7\n", schema)
    types = {name: column["type"] for name, column in columns.items()}
    assert types == {
        "other": "nominal",
        "oks": "nominal",
        "G_1": "numeric",
        "g_2": "ordinal",
        "w [kg]": "numeric",
    }


def test_case_counts_where_two_headers_collide(dissim):
    columns = described(dissim, "t,T\n1,20\n", "columns: {T: numeric, t: numeric}")
    assert (columns["t"]["mean"], columns["T"]["mean"]) == (1, 20)


def test_other_columns_can_be_forbidden(dissim):
    said = dissim.on(
        "x,y\n1,2\n", "other_columns: error\ncolumns: {x: numeric}", "describe", exit_code=2
    ).stderr
    assert "y: ignore" in said


def test_describe_gives_statistics_that_fit_each_type(dissim):
    data = "x,c,g,d\n1,p,S,2024-01-01\n2,q,L,2024-01-03\n3,q,M,\n10,q,M,\n,,,2024-01-05\n"
    schema = "columns: {x: numeric, c: nominal, g: {type: ordinal, levels: [S, M, L]}, d: datetime}"
    x, c, g, d = described(dissim, data, schema).values()
    assert [x[key] for key in ("missing", "mean", "min", "q1", "median", "q3", "max")] == [
        1,
        4,
        1,
        1.75,
        2.5,
        4.75,
        10,
    ]
    assert x["std"] == pytest.approx((50 / 3) ** 0.5)
    assert x["histogram"]["counts"] == [1, 1, 1, 0, 0, 0, 0, 0, 0, 1]
    assert (c["mode"], c["counts"], c["missing"]) == ("q", {"q": 3, "p": 1}, 1)
    assert (g["q1"], g["median"], g["q3"]) == ("S", "M", "M")
    assert (d["mean"], d["std"]) == ("2024-01-03T00:00:00Z", 2 * 86400)
    assert "mean 4; sd 4.082; median 2.5" in dissim.on(data, schema, "describe").stdout
    dissim.on(data, schema, "compute", "--summary", "summary.json")
    assert list(dissim.json("summary.json")["columns"].values()) == [x, c, g, d]


@settings(max_examples=300)
@given(
    st.text(st.characters(codec="utf-8"))
    | st.sampled_from(["no", "~", "1.0", "<<", "a: b", "a #b", "k" * 2000])
)
def test_any_text_survives_the_trip_through_yaml(text):
    written = yaml_entry(text, {"recode": {text: "x"}}, "")
    assert (
        parse_document(written, "").root
        == yaml.safe_load(written)
        == {text: {"recode": {text: "x"}}}
    )


tokens = [
    "columns",
    "x",
    "type",
    "numeric",
    "ordinal",
    "levels",
    "weight",
    "measure",
    "checks",
    "csv",
    "missing",
    "id",
    "<<",
    "&a ",
    "*a",
    ": ",
    ": ",
    "\n",
    "\n  ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    ", ",
    '"',
    "!!",
    "? ",
    "1",
]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(tokens), max_size=25).map("".join).map(str.encode)
    | st.binary(max_size=30)
)
def test_random_bytes_give_a_result_or_a_clear_error(dissim, schema):
    dissim.on("x\n1\n2\n", schema, "describe", exit_code=(0, 2))


def test_the_json_schema_takes_the_samples_and_catches_a_slip():
    validator = jsonschema.Draft7Validator(json_schema())
    validator.check_schema(json_schema())
    for path in (ROOT / "schemas").glob("*.yaml"):
        validator.validate(yaml.safe_load(path.read_text()))
    validator.validate(
        yaml.safe_load(
            "missing: -1\ncolumns: {x: {type: ordinal, levels: [no, 1]}}\nchecks: [drift, leaks: "
            "{max: 1%}]"
        )
    )
    for slip in ("numerc", {"type": "numeric", "levels": []}, {"type": "numeric", "weight": -1}):
        assert not validator.is_valid({"columns": {"x": slip}})
