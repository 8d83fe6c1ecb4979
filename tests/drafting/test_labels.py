"""Columns of words."""

import pandas as pd
import pytest

import dissim_cli
from tests.conftest import ROOT
from tests.drafting.drafts import ROWS, draft, draft_column

GRADES = ["Po", "Fa", "TA", "Gd", "Ex"]
NAMES = [
    f"{given} {family}" for given in ["Al", "Bo", "Cy", "Di", "Ed", "Jo"] for family in GRADES * 2
]
NAMES = [f"{name}{'n' * (at % 10 // 5)}" for at, name in enumerate(NAMES)]


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("v", ["Gd", "Po", "Ex", "TA", "Fa"], {"type": "ordinal", "levels": GRADES}),
        ("v", ["Ex", "Fa", "NA"], {"type": "ordinal", "levels": GRADES, "missing": ["NA"]}),
        (
            "v",
            ["Very useful", "Not at all useful", "Slightly useful"],
            {"type": "ordinal", "levels": ["Not at all useful", "Slightly useful", "Very useful"]},
        ),
        ("v", ["oak", "ash", "elm", "#REF!"], {"type": "nominal", "missing": ["#REF!"]}),
        (
            "v",
            ["15/03/68", "15/03/69"],
            {"type": "datetime", "earliest_year": 1930},
        ),
        ("v", NAMES, "text"),
        ("address", [f"{at} High Street, Upper Little Town" for at in range(ROWS)], "text"),
        ("city", ["Lyon", "Nice", "Metz"], "nominal"),
        ("v", [f"QX{at}Z" for at in range(ROWS)], "ignore"),
    ],
)
def test_guesses(dissim, name, cells, expected):
    entry, comment = draft_column(dissim, name, cells)
    assert entry == expected
    assert comment or expected == "nominal"


def test_a_register_of_people_is_compared_by_spelling(dissim):
    frame = pd.DataFrame(
        {
            "surname": ["smith", "smyth", "jones", "patel"],
            "email": ["s@a.org", "s@b.org", "j@a.org", "p@a.org"],
            "phone": [5550101, 5550101, 5550177, 5550142],
            "dob": [19801301, 19800199, 19754410, 19620310],
        }
    )
    schema, _ = draft(dissim, frame)
    assert "id" not in schema
    assert list(schema["columns"].values()) == ["text", "text", "nominal", "text"]


def test_a_surveys_questions_share_their_levels(dissim):
    levels = ["Disagree", "Neutral", "Agree", "Strongly agree"]
    answers = [[0, 1, 2, 3], [0, 2, 3, 3], [1, 2, 3, 1], [2, 3, 2, 3]]
    frame = pd.DataFrame({f"Q{at}": [levels[a] for a in row] for at, row in enumerate(answers)})
    entries = draft(dissim, frame.assign(pet=["cat", "dog"] * 2))[0]["columns"].values()
    assert list(entries) == [{"type": "ordinal", "levels": levels}] * 4 + ["symmetric_binary"]


def test_the_unedited_draft_finds_duplicates_but_not_a_relative():
    groups = dissim_cli.cluster(ROOT / "sample_data" / "members.csv", within=0.2)
    twins = [ids for ids in groups.groupby("cluster")["id"].agg(list) if len(ids) > 1]
    assert twins == [["1001", "1004", "1012"], ["1002", "1007"], ["1005", "1010"]]
