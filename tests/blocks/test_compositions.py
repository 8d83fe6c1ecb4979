import pandas as pd
import pytest
from numpy.testing import assert_allclose

from dissim_cli import InputError, explain, matrix

BIRDS = pd.DataFrame(
    {
        "size": [1, 1, 3],
        "eats_fish": [100, 0, 1],
        "eats_fruit": [0, 0.5, 1],
        "eats_seed": [0, 0.5, 0],
    }
)


def schema(columns="eats_*", **options):
    return {"columns": {"*": "numeric", "diet": {"type": "shares", "columns": columns, **options}}}


@pytest.mark.parametrize("columns", ["eats_*", list(BIRDS)[1:], ["eats_seed", "eats_f*"]])
def test_shares_are_one_attribute(columns):
    assert_allclose(matrix(BIRDS, schema(columns), layout="condensed").values, [0.5, 0.75, 0.75])
    assert explain(BIRDS, 0, 2, schema(columns))["columns"]["diet"]["term"] == 0.5


def test_a_second_table_may_have_its_parts_in_another_order():
    query = BIRDS.iloc[:1, ::-1].rename(columns=str.upper)
    assert_allclose(matrix(query, schema(), BIRDS).values, [[0, 0.5, 0.75]])
    with pytest.raises(InputError, match='only one of the two tables has "eats_nut"'):
        matrix(BIRDS.assign(eats_nut=1), schema(), BIRDS)


def test_a_blank_part_is_zero_or_missing_as_declared():
    frame = BIRDS.assign(eats_seed=[None, 0.5, 0])
    with pytest.raises(InputError, match="may be 0 or missing"):
        matrix(frame, schema())
    assert_allclose(matrix(frame, schema(absent="")).values[0], [0, 0.5, 0.75])
    assert_allclose(matrix(frame, schema(missing=[""])).values[0], [0, 0, 1])


def test_a_row_of_zeros_has_no_shares():
    found = matrix(BIRDS.assign(eats_fish=[0, 0, 1]), schema())
    assert found.values[0].tolist() == [0, 0, 1]
    assert "1 row of zeros" in found.notes[0]


@pytest.mark.parametrize(
    ("frame", "columns", "words"),
    [
        (BIRDS.assign(eats_seed=[0, -1, 0]), "eats_*", "negative share"),
        (BIRDS, "drinks_*", 'no column fits "drinks_'),
        (BIRDS, "eats_seed", "two columns or more"),
        (BIRDS, ["eats_seed", "EATS_SEED"], "each named once"),
    ],
)
def test_refusals(frame, columns, words):
    with pytest.raises(InputError, match=words):
        matrix(frame, schema(columns))
