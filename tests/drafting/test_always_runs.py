"""A draft runs unedited on the file that it came from."""

import csv
import io

import numpy as np
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from dissim_cli import InputError, init
from dissim_cli.measuring.catalogue import MEASURES
from dissim_cli.tables.opening import open_table
from dissim_cli.tables.read_options import ReadOptions
from tests.drafting.drafts import draft

VOCABULARIES = [
    ["0", "1"],
    ["1"],
    ["0", "1", "2", "7", "99"],
    ["1", "5", "12", "30"],
    ["-1.5", "0.25", "3", "1e3", "-999", "1e100"],
    ["1,5", "2,25", "1.234", "1,234"],
    ["007", "010", "250", "250.0", "18446744073709551610", "18446744073709551611"],
    ["20240131", "20231130", "20241399", "99999999"],
    ["$5", "$1,000", "-$2", "5%", "<0.5", "90+", "12 months", "1 month"],
    ["yes", "no", "Yes", "TRUE", "x"],
    ["oak", "Oak", "oak.", "ash", "elm", "unknown"],
    ["low", "medium", "high", "Po", "Gd"],
    ["Mon", "Tue", "Fri", "Sun"],
    ["2024-01-05", "01/02/2024", "13/02/2024", "01/03/68", "01/03/70", "10:30", "23:15"],
    ["a|b", "b|c", "a", "c|a|B"],
    ["01101001", "11100000", "00000000"],
]
MISSING = ["", "", "NA", "?", "-", "nan", "#REF!", "inf"]
HEADERS = [
    "a",
    "A",
    "b",
    "c",
    "d",
    "id",
    "month",
    "hour",
    "lat",
    "lon",
    "zip",
    "site",
    "surname",
    "phone",
    "dob",
    "year",
    "*",
    "x?",
    "place",
]

vocabularies = st.sampled_from(VOCABULARIES).flatmap(
    lambda words: st.lists(st.sampled_from(words), min_size=1, unique=True)
)
columns = st.tuples(vocabularies, st.lists(st.sampled_from(MISSING), max_size=2)).map(
    lambda parts: st.sampled_from(parts[0] * 2 + parts[1])
)
# One of each set of measures that take the same columns.
KINDS = {(m.family, m.takes, m.non_negative, *m.options, m.name[:3] == "mah"): m for m in MEASURES}
measures = st.none() | st.sampled_from([measure.name for measure in KINDS.values()])


@st.composite
def files(draw):
    """A few columns, and at times enough copies of one, each shifted by a row, to be wide."""
    rows = draw(st.sampled_from([2, 3, 5, 12]))
    names = draw(st.lists(st.sampled_from([*HEADERS, ""]), min_size=1, max_size=5))
    table = [[name, *draw(st.lists(draw(columns), min_size=rows, max_size=rows))] for name in names]
    if draw(st.integers(0, 4)) == 4:
        cells = draw(st.lists(draw(columns), min_size=rows + 3, max_size=rows + 3))
        table += [[f"v{at}", *np.roll(cells, at)[:rows]] for at in range(110)]
    text = io.StringIO()
    csv.writer(text, delimiter=draw(st.sampled_from(",;\t"))).writerows(zip(*table, strict=True))
    return text.getvalue()


def check(dissim, data, **options):
    """Drafting may be refused only for a reason that no schema could mend."""
    try:
        open_table(dissim.write("data.csv", data), ReadOptions())
    except InputError:
        reject()
    try:
        init("data.csv", **options)
    except InputError as error:
        hopeless = ("no column that", "complete rows", "no rows", "is repeated", "has no name")
        hopeless += ("has no header", "no columns of samples", "the cell is empty", "also listed")
        assert any(reason in str(error) for reason in hopeless), str(error)
    else:
        draft(dissim, data, **options)


@given(files(), measures, st.integers(0, 5))
def test_a_draft_always_runs(dissim, data, measure, shape):
    check(dissim, data, measure=measure, transpose=shape == 5)


@settings(max_examples=30)
@given(columns, st.data(), measures, st.booleans())
def test_a_draft_of_a_long_table_always_runs(dissim, values, data, measure, has_values):
    line = st.tuples(st.sampled_from("pqr"), st.sampled_from(["a", "A", "b", "id", "*"]), values)
    text = io.StringIO()
    csv.writer(text).writerows([("id", "k", "v"), *data.draw(st.lists(line, min_size=1))])
    check(dissim, text.getvalue(), measure=measure, long=["id", "k", "v"][: 2 + has_values])
