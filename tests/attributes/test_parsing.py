"""Cells as people write them: affixes, codes, zones, short years and durations."""

import datetime as dt
import json
import time

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from dissim_cli import InputError, matrix
from dissim_cli.analysis.delta.model import _from_version_1
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs, prepare
from dissim_cli.jobs.stored import fitted_document, fitted_from
from dissim_cli.output.documents import to_json
from dissim_cli.tables.opening import open_table
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.stripping import stripped
from tests.tables.test_workbooks import workbook


def column(cells, entry, against=None):
    frame, schema = pd.DataFrame({"c": cells}), {"columns": {"c": entry}}
    if against is not None:
        return matrix(frame, schema, against=pd.DataFrame({"c": against})).values.ravel()
    return matrix(frame, schema, layout="condensed", undefined="nan").values


@pytest.mark.parametrize(
    ("cells", "entry"),
    [
        (["-$5", "$ 0", "15 USD"], {"type": "numeric", "strip": ["$", " USD"]}),
        (pd.Categorical(["0%", "5%", "20%"]), {"type": "numeric", "strip": "%"}),
        (["2024-01-01*", "2024-01-02", "2024-01-05*"], {"type": "datetime", "strip": "*"}),
        (["(a)", "b", "(e)"], {"type": "ordinal", "levels": list("abcde"), "strip": ["(", ")"]}),
        (["0°", "45°", "180°"], {"type": "circular", "period": 360, "strip": "°"}),
        ([0, 5, 20], {"type": "numeric", "strip": "0"}),
    ],
)
def test_strip(cells, entry):
    assert_allclose(column(cells, entry), [0.25, 1, 0.75])


affixes = st.text(st.sampled_from("$.*\\E(é]"), min_size=1, max_size=3)


@given(affixes, st.text(st.sampled_from("ab7"), min_size=1, max_size=3), affixes)
def test_any_affix_is_plain_text(before, cell, after):
    cells = [before + cell, cell + after, f" {before}{cell}{after} ", cell, None]
    table = stripped(open_table(pd.DataFrame({"c": cells}), ReadOptions()), [before, after])
    assert table.column(0).texts().to_pylist() == [cell] * 4 + [None]


def test_exact_keeps_codes_apart_but_not_markers():
    cells = ["250", "250.0", "250.00"]
    assert column(cells, {"type": "nominal", "match": "exact"}).tolist() == [1, 1, 1]
    assert column(cells, {"type": "nominal", "match": "cased"}).tolist() == [0, 0, 0]
    assert column(cells, {"type": "ordinal", "match": "exact", "levels": cells})[0] == 0.5
    marked = column(["1", "-9.0"], {"type": "nominal", "match": "exact", "missing": [-9]})
    assert pd.isna(marked[0])


def test_a_model_of_the_first_release_still_merges_exact_codes():
    schema = {"columns": {"c": {"type": "nominal", "match": "exact"}}}
    fitted = prepare(Inputs(pd.DataFrame({"c": ["250", "401"]}), schema), Notes()).fitted
    document, codes = json.loads(to_json(fitted_document(fitted))), []
    for stored in (document, _from_version_1(document)):
        data = fitted_from(stored, "model").read(pd.DataFrame({"c": ["250.0"]}), Notes())
        codes.append(data.compared.blocks[0].codes[0, 0])
    assert codes == [2, 0]


def test_huge_integers_are_two_labels(dissim):
    cells = [18446744073709551610, 18446744073709551611]
    for stored in (cells, [cell * 10 for cell in cells], list(map(str, cells))):
        assert column(stored, "nominal").tolist() == [1]


def test_a_failed_formula_is_no_label():
    with pytest.raises(InputError, match=r'(?s)"#REF!" is a spreadsheet.*missing: \["#REF!"\]'):
        column(["a", "#REF!"], "nominal")
    assert column(["a", "b", "#REF!"], {"type": "nominal", "missing": "#REF!"})[0] == 1


def test_a_third_binary_value_in_the_other_table():
    entry = {"type": "symmetric_binary", "present": "smoker"}
    with pytest.raises(InputError, match='"unknown" is a third value'):
        column(["smoker", "unknown"], entry, against=["smoker", "never"])
    assert column(["never"], entry, against=["smoker", "never"]).tolist() == [1, 0]
    assert column(["never"], entry, against=["smoker"]).tolist() == [1]


def test_a_marker_among_datetimes():
    cells = [dt.datetime(2024, 1, day) for day in (1, 2, 5)]
    found = column(pd.Series([*cells, -999], dtype=object), {"type": "datetime", "missing": [-999]})
    assert_allclose(found, [0.25, 1, float("nan"), 0.75, float("nan"), float("nan")])


@pytest.fixture(params=["UTC", "America/New_York", "Asia/Kolkata"])
def in_any_zone(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


def test_named_zones(in_any_zone):
    entry = {"type": "datetime", "format": "%d.%m.%Y %H:%M %Z"}
    cells = [f"03.11.2024 {clock}" for clock in ("01:30 EDT", "01:30 EST", "09:30 UTC")]
    assert_allclose(column(cells, entry), [0.25, 1, 0.75])
    with pytest.raises(InputError, match="zone that has one meaning"):
        column([*cells, "03.11.2024 01:30 IST"], entry)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-01+02:00", "2024-01-01Z", "2024-01-01 06:00"],
        ["20240101T000000Z", "20240101T070000+0100", "20240102T0000"],
    ],
)
def test_iso_forms(cells):
    assert_allclose(column(cells, "datetime"), [0.25, 1, 0.75])


def test_a_time_or_an_offset_after_a_minus_needs_a_format():
    cells = ["2024-01-01-01:00", "2024-01-01-02:00", "2024-01-01-05:00"]
    with pytest.raises(InputError, match="not a date"):
        column(cells, "datetime")
    assert_allclose(column(cells, {"type": "datetime", "format": "%Y-%m-%d%z"}), [0.25, 1, 0.75])


@pytest.mark.parametrize(
    "entry", [{"type": "datetime"}, {"type": "datetime", "format": "%d/%m/%y"}]
)
def test_two_digit_years(entry):
    cells = ["15/03/68", "15/03/69", "15/03/70"]
    for data, reference in ((cells, None), (cells[:1], cells[1:]), (cells[1:], cells[:1])):
        with pytest.raises(InputError, match=r"(?s)century is in doubt.*earliest_year"):
            column(data, entry, reference)
    assert_allclose(column(cells, entry | {"earliest_year": 1930}), [0.5, 1, 0.5])


def test_durations_go_round_in_the_unit_of_the_period(dissim):
    durations = [dt.timedelta(hours=hours) for hours in (1, 13, 23)]
    day = {"type": "circular", "period": 24}
    later = [duration + dt.timedelta(days=1) for duration in durations]
    for cells in (durations, list(map(str, later)), pd.Series(later).astype(str)):
        assert_allclose(column(cells, day), [1, 1 / 6, 5 / 6])
    dissim.write("book.xlsx", workbook([["c"], *([duration] for duration in durations)]))
    for period, half in ((24, 12), (86400, 12), (7, 84)):
        schema = {"columns": {"c": day | {"period": period}}}
        assert matrix("book.xlsx", schema).values[0, 1] == pytest.approx(12 / half)
    with pytest.raises(InputError, match="no plain unit"):
        column(durations, day | {"period": 60})


def problems_of(frame, schema):
    with pytest.raises(InputError) as caught:
        matrix(frame, schema)
    return caught.value.problems


def test_advice_for_cells_that_are_no_numbers():
    frame = pd.DataFrame({"site": ["Oak Hill", "Elm Row", "Fen"], "price": ["$1", "$2", "$3"]})
    site, price = problems_of(frame, {"columns": {"*": "numeric"}})
    assert site.fixes == ("site: nominal", "site: ignore")
    assert price.fixes[0] == 'price: {type: numeric, strip: ["$"]}'


def wide(*cells):
    return pd.DataFrame(
        {f"g{at}": [*cells[:-1], cells[-1][at % len(cells[-1])]] for at in range(100)}
    )


@pytest.mark.parametrize(
    ("frame", "schema", "fix"),
    [
        (
            wide("1", "2", ["LNF", "ASM"]),
            {"columns": {"g*": "numeric"}},
            '"g*": {type: numeric, missing: [LNF, ASM]}',
        ),
        (
            wide("a", "b", ["NA"]),
            {"columns": {f"g{at}": "nominal" for at in range(100)}},
            "missing: [NA]   (at the top of the schema)",
        ),
        (
            wide("0", "1", ["1"]),
            {"measure": "bray_curtis", "columns": {f"g{at}": "asymmetric_binary" for at in range(100)}},
            '"*": numeric   (in place of their entries)',
        ),
        (
            wide("a", "b", ["c"]),
            {"columns": {"*": "numeric"}},
            "g0: nominal   (and likewise for the other columns)",
        ),
    ],
)  # fmt: skip
def test_a_hundred_like_errors_are_one_message(frame, schema, fix):
    (problem,) = problems_of(frame, schema)
    assert "99 more columns" in problem.message
    assert problem.fixes[0] == fix


@pytest.mark.parametrize(
    ("text", "kind", "fix"),
    [
        ("x\n(17)\n(3)\n5\n", "numeric", "fix: write negative numbers"),
        ("x\nkg\n1\n2\n", "numeric", "skip_after_header: 1"),
        ("x\n45366\n45367\n", "datetime", "fix: x: numeric"),
    ],
)
def test_advice_that_loses_no_values(dissim, text, kind, fix):
    with pytest.raises(InputError, match=fix):
        matrix(dissim.write("data.csv", text), {"columns": {"x": kind}})


def test_full_width_digits():
    assert_allclose(
        column(["\uff0d\uff15", "0", "\uff11\uff15\uff0e\uff10"], "numeric"), [0.25, 1, 0.75]
    )
