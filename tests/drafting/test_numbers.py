"""Columns that look like numbers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import dissim_cli
from tests.drafting.drafts import ROWS, draft, draft_column, drafted_values

SCATTERED = np.random.default_rng(0).permutation(9000)[:ROWS]
READINGS = [1.5, 2.5, 7.25, 30]


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("customer_no", 1000 + SCATTERED, "ignore"),
        ("OrderNumber", [10100, 10107, 10121, 10134], "ignore"),
        ("userid", np.arange(ROWS) * 7 % 61, "ignore"),
        ("phone", 2025550000 + SCATTERED, "ignore"),
        ("PID", 526300000 + SCATTERED, "ignore"),
        ("PostalCode", [10001, 94110, 60614], "nominal"),
        ("fips", [1001, 6075, 36061], "nominal"),
        ("MSSubClass", [20, 60, 120, 190], "nominal"),
        ("site", [3, 7, 12], "nominal"),
        # The header alone does not decide.
        ("cell_number", SCATTERED * 11, "numeric"),
        ("education-num", range(1, 17), "numeric"),
        ("number_of_rooms", range(1, 15), "numeric"),
        ("amount_paid", 1000 + SCATTERED, "numeric"),
        ("lines_of_code", SCATTERED, "numeric"),
        ("mobile", range(0, 300, 7), "numeric"),
        ("year", range(1960, 1960 + ROWS), "numeric"),
        ("months", range(1, 13), "numeric"),
        ("visits_per_month", range(1, 13), "numeric"),
        ("month", range(1, 37), "numeric"),
        ("month", range(1, 13), {"type": "circular", "period": 12}),
        ("MoSold", range(1, 13), {"type": "circular", "period": 12}),
        ("pickup_hour", range(24), {"type": "circular", "period": 24}),
        ("wind_direction", [10.5, 90, 355], {"type": "circular", "period": 360}),
        ("v", [20240131, 20240201, 20231130], "datetime"),
        ("v", [20240131, 20240201, 20231130, 0], {"type": "datetime", "missing": ["0"]}),
        ("v", 20000000 + SCATTERED * 101, "numeric"),
        ("v", [18446744073709551610, 18446744073709551611], "symmetric_binary"),
        ("v", ["00101101", "11100001", "10000000"], "bits"),
        ("v", ["1" * 400, "10" * 200, ""], "bits"),
        ("phash", ["ffd8a0b1c2d3e4f5", "00d8a0b1c2d3e4f5"], {"type": "bits", "encoding": "hex"}),
        ("zip", [10001, 10010, 10011], "nominal"),
    ],
)
def test_the_header_and_the_values_decide_together(dissim, name, cells, expected):
    entry, comment = draft_column(dissim, name, list(cells))
    assert entry == expected
    assert comment or expected == "numeric"


@pytest.mark.parametrize(
    "sentinels", [[-999.9], [-99.99], [9998, 9999], [-2147483648], [1e20], [-999, 999]]
)
def test_sentinels_far_from_all_other_values_are_missing(dissim, sentinels):
    entry, comment = draft_column(dissim, "v", [*READINGS, *sentinels])
    assert entry == {"type": "numeric", "missing": sentinels}
    assert "sentinel" in comment


@pytest.mark.parametrize(
    "cells",
    [[10, 250, 300, 999], [20, 60, 99], [-300, -200, -100, 0, 50, 150], [1e18, 3e19, 1e20]],
)
def test_nines_among_like_values_are_real(dissim, cells):
    assert draft_column(dissim, "v", cells)[0] == "numeric"


def test_a_sentinel_that_was_once_a_float32():
    frame = pd.DataFrame({"t": np.array([0, 5, 20, -999.9], np.float32).astype(float)})
    values = dissim_cli.matrix(frame, layout="condensed").values
    assert_allclose(values, [0.25, 1, np.nan, 0.75, np.nan, np.nan])


@pytest.mark.parametrize(
    ("cells", "comment"),
    [
        (["$5", "$10", "$25"], "plain number"),
        (["5%", "10%", "25%"], "plain number"),
        (["USD 5", "USD 10", "USD 25"], "plain number"),
        (["1 month", "6 months", "21 months"], "plain number"),
        (["-$5", "$0", "$15"], "plain number"),
        (['"$1,000"', '"$2,000.00"', '"$5,000"'], "plain number"),
        (["<0.5", "1", "2.5"], "its bound"),
        (["70", "75", "90+"], "its bound"),
        (["< 2 years", "4 years", "10+ years"], "its bound"),
    ],
)
def test_units_and_bounds_are_stripped(dissim, cells, comment):
    data = "\n".join(["v", *cells, ""])
    assert_allclose(drafted_values(dissim, data), [0.25, 1, 0.75])
    assert comment in draft(dissim, data)[1]


@pytest.mark.parametrize(
    "cells",
    [
        ["5 kg", "300 g", "2 kg"],
        ["$5", "\u20ac10", "$7"],
        ["A1", "A2", "A3"],
        ["1B", "2B", "3B"],
        ["500", "10k", "20k"],
        ["<=50K", ">50K"],
    ],
)
def test_other_text_with_digits_is_no_number(dissim, cells):
    assert draft_column(dissim, "v", cells)[0] in ("nominal", "symmetric_binary")


def test_a_key_column_hides_no_duplicate(dissim):
    random = np.random.default_rng(0)
    people = pd.DataFrame({"age": random.integers(18, 90, 500), "spent": random.random(500)})
    frame = pd.concat([people, people])
    frame.insert(1, "customer_no", random.permutation(np.arange(1001, 2001)))
    assert draft(dissim, frame)[0]["id"] == "customer_no"
    nearest = dissim_cli.neighbors("data.csv", "schema.yaml", k=1)
    assert (nearest["dissimilarity"] == 0).sum() == 1000


def test_a_word_for_missing_stays_so_among_codes(dissim):
    entry, _ = draft_column(dissim, "zip", [10001, 94110, "NA", 60614])
    assert entry == {"type": "nominal", "missing": ["NA"]}


def test_numbers_too_far_apart_for_a_float_still_give_a_draft(dissim):
    assert draft_column(dissim, "v", ["1e308", "-1e308", "5"])[0] == "nominal"
