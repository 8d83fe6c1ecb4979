import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dissim_cli
from tests.analysis.checks.running import DATA, outcome, run
from tests.random_tables import MIXED_SCHEMA, mixed
from tests.strategies import tables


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


def test_duplicates_need_a_measure_that_puts_equal_rows_at_zero(dissim):
    columns = "measure: russell_rao\ncolumns: {'*': asymmetric_binary}\n"
    assert "not at 0" in run(dissim, "a,b\n1,0\n1,0\n", "duplicates", columns=columns, exit_code=2)


def cells_by_row(cells):
    return list(zip(*cells.values(), strict=True))


@given(tables(kinds=("numeric", "nominal", "asymmetric_binary", "ordinal")), st.data())
def test_duplicates_and_leaks_are_the_equal_rows(table, data):
    frame, schema, cells = table
    chosen = data.draw(st.lists(st.integers(0, len(frame) - 1), max_size=4))
    rows = [cells_by_row(cells)[at] for at in (*range(len(frame)), *chosen)]
    longer = pd.concat([frame, frame.iloc[chosen]], ignore_index=True)
    filled = [at for at, row in enumerate(rows) if set(row) != {None}]
    found = dissim_cli.check(longer, schema | {"checks": ["duplicates", "leaks"]}, frame).checks
    assert found[0].extra["rows"] == [at for at in filled if rows.count(rows[at]) > 1]
    assert found[1].extra["rows"] == filled


@pytest.mark.parametrize(
    ("cells", "known", "entry"),
    [
        ([100, 200, 2], [1, 2, 3], "ordinal"),
        ("rsp", "pq", {"type": "nominal", "encode": "one_hot"}),
    ],
)
def test_two_new_values_are_no_duplicates(cells, known, entry):
    data, reference = (pd.DataFrame({"x": list(values)}) for values in (cells, known))
    assert outcome({"duplicates": {"within": 0.01}}, data, {"x": entry}, reference).value == 0


def test_proportional_rows_are_duplicates_under_cosine():
    rows = np.array([[1, 0], [2, 0], [1, 1], [1, 1], [0, 1]])
    found = outcome("duplicates", rows, {"*": "numeric"}, measure="cosine")
    assert found.extra["rows"] == [0, 1, 2, 3]


def test_thin_rows_match_only_their_equals():
    solid = np.arange(28.0).reshape(7, 4) ** 2
    thin = np.full((4, 4), np.nan)
    thin[:3, 0] = 5, 5, 5.1
    rows, near = np.vstack([solid, thin]), {"duplicates": {"within": 0.001}}
    assert outcome(near, rows, {"*": "numeric"}).extra["rows"] == [7, 8]
    assert outcome(near, rows, {"*": "numeric"}, min_compared=0).extra["rows"] == [7, 8, 9]
    assert outcome(near, rows, {"*": "numeric"}, min_compared=0.5).passed
    new = np.vstack([solid + 0.5, thin[:1]])
    assert outcome("leaks", new, {"*": "numeric"}, rows).extra["rows"] == [7]


def written_with(form):
    return lambda values: [float(form % value) for value in values]


@pytest.mark.parametrize(
    "change",
    [
        lambda values: values.astype(np.float32),
        lambda values: values.astype(np.float32).astype(np.float64),
        lambda values: values.round(1),
        lambda values: np.nextafter(values, np.inf),
        written_with("%.15g"),
        written_with("%g"),
        written_with("%.3f"),
    ],
)
def test_a_leak_survives_rounding_in_either_table(change):
    table = mixed(600).assign(x1=lambda frame: frame["x1"] * 10.0 ** (frame.index % 6 - 2))
    exact, rounded = table[:400], table[200:].assign(x1=lambda frame: change(frame["x1"]))
    check, columns = {"leaks": {"ids": False}}, MIXED_SCHEMA["columns"]
    for data, reference in ((rounded, exact), (exact, rounded)):
        assert outcome(check, data, columns, reference).extra["rows"] == list(range(200, 400))


def test_a_half_may_have_been_rounded_either_way():
    exact = pd.DataFrame({"x": [0.25, 0.45, 0.77], "y": [1.35, 2.5, 3.5]})
    rounded = pd.DataFrame({"x": [0.2, 0.3, 0.4, 0.5, 0.7], "y": [1.4, 1.3, 2.5, 2.6, 3.5]})
    found = outcome("leaks", rounded, {"*": "numeric"}, exact)
    assert (found.extra["rows"], found.extra["rounded"]) == ([0, 1, 2], ["x", "y"])
    assert outcome("leaks", exact, {"*": "numeric"}, rounded).extra["rows"] == [0, 1]


def test_rounded_coordinates_leak():
    exact = pd.DataFrame({"lat": [45.75971, 48.85672], "lon": [4.84221, 2.35083]})
    place = {"place": {"type": "geo", "lat": "lat", "lon": "lon"}}
    assert outcome("leaks", exact.round(2), place, exact).value == 2


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [([1, 2], [1.2, 2.4]), ([20240132], [20240131, 20240133]), ([1.25, 2.01], [1.26, 2.02])],
)
def test_other_numbers_are_not_taken_for_rounded(mine, theirs):
    data, reference = pd.DataFrame({"x": mine}), pd.DataFrame({"x": theirs})
    assert outcome("leaks", data, {"x": "numeric"}, reference).passed


@pytest.mark.parametrize(
    ("mine", "theirs", "options", "leaked"),
    [
        ("AC", "ABD", {}, ["A"]),
        ("AC", "ABD", {"ids": False}, []),
        ("12", "123", {}, []),
        ("10", "312", {}, []),
        ("35", "123", {}, ["3"]),
    ],
)
def test_a_shared_id_is_a_leak(mine, theirs, options, leaked):
    data = pd.DataFrame({"id": list(mine), "x": [2, 4]})
    reference = pd.DataFrame({"id": list(theirs), "x": [1, 5, 9]})
    found = outcome({"leaks": options}, data, {"x": "numeric"}, reference, {"id": "id"})
    assert found.extra["rows"] == leaked
    assert all("has the ID of" in line for line in found.findings[: len(leaked)])


@pytest.mark.parametrize(
    "keys",
    [{"no": "numeric"}, {"no": "nominal"}, {"no": "ordinal"}, {"no": "numeric", "code": "nominal"}],
)
def test_a_key_cannot_hide_matches(keys):
    twice = pd.concat([mixed(100)] * 2, ignore_index=True)
    twice = twice.assign(**dict.fromkeys(keys, 1001 + twice.index))
    columns = keys | MIXED_SCHEMA["columns"]
    halves = twice[:100], twice[100:]
    for kind, (data, reference), count in (
        ("duplicates", (twice, None), 200),
        ("leaks", halves, 100),
    ):
        with pytest.raises(dissim_cli.InputError, match=f"as a key does.* {count} rows"):
            outcome(kind, data, columns, reference)
        assert outcome({kind: {"allow_keys": True}}, data, columns, reference).passed
        ignored = dict.fromkeys(keys, "ignore") | MIXED_SCHEMA["columns"]
        assert outcome(kind, data, ignored, reference).value == count


@pytest.mark.parametrize(
    "table",
    [
        mixed(200).assign(x9=range(200)),
        pd.DataFrame({"x": range(99), "c": "p"}),
        pd.DataFrame({"x": np.arange(200) + 0.5, "c": "p"}),
        pd.DataFrame({"x": [0, *range(200)], "c": ["q", *"p" * 200]}),
        pd.DataFrame({"x": range(200), "x2": range(200), "c": "p"}),
    ],
    ids=["hides nothing", "few rows", "fractions", "one repeat", "two measurements"],
)
def test_what_is_no_key(table):
    assert outcome("duplicates", table, MIXED_SCHEMA["columns"]).passed
