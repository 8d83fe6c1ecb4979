import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.random_tables import random_table, seeds

ROWS = 60


def draft(dissim, data):
    """The draft as data and as text, after checking that `compute` takes it unedited."""
    text = dissim("init", dissim.write("data.csv", data)).stdout
    dissim("compute", "data.csv", "-s", dissim.write("schema.yaml", text), "-o", "out.npy")
    return yaml.safe_load(text), text


@pytest.mark.parametrize(
    ("cells", "expected", "comment"),
    [
        (np.linspace(0.5, 9, ROWS), "numeric", None),
        (["red", "green", "blue"], "nominal", None),
        (
            ["high", "Low", "medium"],
            {"type": "ordinal", "levels": ["Low", "medium", "high"]},
            "check the order",
        ),
        (
            ["25-34", "<25", "65+"],
            {"type": "ordinal", "levels": ["<25", "25-34", "65+"]},
            "check the order",
        ),
        ([1, 2, 5], "numeric", "if they are codes"),
        (["02134", "10001", "94110"], "nominal", "else numeric"),
        ([0, 1], "symmetric_binary", "asymmetric_binary"),
        ([0] * 9 + [1], "asymmetric_binary", "else symmetric_binary"),
        (["x", ""], {"type": "asymmetric_binary", "present": "x", "absent": ""}, "a tick"),
        (["NA", "ZA", "DE", "FR"], {"type": "nominal", "missing": []}, "missing: [NA]"),
        (["NA", "oak", "ash", "elm"], {"type": "nominal", "missing": ["NA"]}, "missing: []"),
        ([-999, 1.5, 2.5, 7.25], {"type": "numeric", "missing": [-999]}, "sentinel"),
        (["-", 1.5, 2.5, 7.25], {"type": "numeric", "missing": ["-"]}, "read as missing"),
        (["Red", "red", "blue", "green"], {"type": "nominal", "match": "loose"}, "match: exact"),
        (["2024-01-05", "2024-02-01"], "datetime", None),
        (["01/02/2024", "03/04/2024"], {"type": "datetime", "format": "%d/%m/%Y"}, "%m/%d/%Y"),
        (["a|b", "b|c", "a", "c|a|b"], {"type": "set", "separator": "|"}, "else nominal"),
        (
            ["Mon", "Tue", "Fri", "Sun"],
            {"type": "circular", "levels": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]},
            "ordinal",
        ),
        ([f"the customer rang {n} times about it" for n in range(ROWS)], "ignore", "free text"),
    ],
)
def test_guesses(dissim, cells, expected, comment):
    frame = pd.DataFrame(
        {
            "ID": range(100, 100 + ROWS),
            "x": np.arange(ROWS) / 7,
            "v": np.resize(np.array(cells, object), ROWS),
        }
    )
    schema, text = draft(dissim, frame)
    assert (schema["id"], schema["columns"]["v"]) == ("ID", expected)
    remark = text.splitlines()[-1].partition("  # ")[2]
    assert comment in remark if comment else not remark


def test_coordinates_become_a_place(dissim):
    schema, _ = draft(dissim, "Latitude,lng\n45.1,4.5\n48.2,2.5\n")
    assert schema["columns"] == {"place": {"type": "geo", "lat": "Latitude", "lon": "lng"}}


@pytest.mark.parametrize(
    ("data", "block"),
    [
        ("1.5,p\n2.5,q\n3.5,p\n4.5,p\n5.5,q\n", {"header": False}),
        ("2021,2022\n1.5,2\n3,4\n", None),
        ("a;b\n1,250;p\n2,500;q\n", {"decimal": ","}),
    ],
)
def test_a_csv_block_only_where_it_is_needed(dissim, data, block):
    assert draft(dissim, data)[0].get("csv") == block


@pytest.mark.parametrize(
    ("data", "identifier", "columns"),
    [
        (
            "Sales report, March 2024\nname,age\nann,50.5\nbob,30\ncy,7\n",
            "name",
            {"age": "numeric"},
        ),
        ("# made by x, y, z\n# more\na,b\n1.5,50\n2,7.5\n", None, {"a": "numeric", "b": "numeric"}),
        (
            "Source,Bank\n\nland,2019,2020\nA,1.5,2\nB,3,4.5\nC,5,6\n",
            "land",
            {"2019": "numeric", "2020": "numeric"},
        ),
        ("bob,3.5\nann,4\njo,9\n", "column_1", {"column_1": "ignore", "column_2": "numeric"}),
        (",a\n0,2.5\n1,5\n0,1\n", None, {"a": "numeric", "": "ignore"}),
        ("x\n1\n2\n3\n4\n5\n", None, {"x": "numeric"}),
        (
            "rate,a\n" + "".join(f"{n}.5%,{n}.5\n" for n in range(30)),
            None,
            {"rate": {"type": "numeric", "strip": ["%"]}, "a": "numeric"},
        ),
    ],
)
def test_the_header_and_the_id(dissim, data, identifier, columns):
    schema, _ = draft(dissim, data)
    assert (schema.get("id"), schema["columns"]) == (identifier, columns)


def test_never_overwrites_unasked(dissim):
    arguments = (
        "init",
        dissim.write("data.csv", "x\n1.5\n2\n"),
        "-o",
        dissim.write("schema.yaml", "mine"),
    )
    assert "--force" in dissim(*arguments, exit_code=2).stderr
    assert (dissim.folder / "schema.yaml").read_text() == "mine"
    dissim(*arguments, "--force")
    assert "x: numeric" in (dissim.folder / "schema.yaml").read_text()


@given(seeds)
def test_any_table_computes_from_its_draft(dissim, seed):
    frame = random_table(seed)[0]
    frame["anchor"] = np.arange(len(frame)) + 0.5
    draft(dissim, frame)
    assert np.load("out.npy").shape == (len(frame), len(frame))


headers = (
    st.text(st.sampled_from("aB *?[]:#&!|>'\"%@`{}-,\\é\n"), min_size=1, max_size=5)
    .map(str.strip)
    .filter(bool)
)


@given(
    st.lists(
        headers | st.sampled_from(["no", "null", "<<", "~"]), min_size=2, max_size=4, unique=True
    )
)
def test_any_header_survives(dissim, names):
    schema, _ = draft(
        dissim,
        pd.DataFrame([[0.5] * len(names), [1.5] * len(names), [4] * len(names)], columns=names),
    )
    assert schema["columns"] == dict.fromkeys(names, "numeric")
