"""The measures for communities and compositions, and `normalize`."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist

from dissim_cli import InputError, explain, matrix
from tests.conftest import ROOT, STORED
from tests.random_tables import NUMBERS

VEGAN = json.loads((STORED / "r_ecology.json").read_text())
TABLES = {"dune": ROOT / "sample_data" / "dune.csv", "bci": STORED / "bci.csv"}
ROOTS = {"*": {"type": "numeric", "transform": "sqrt"}}
SETTINGS = {
    "aitchison": {"measure": {"name": "aitchison", "pseudocount": 1}},
    "total": {"measure": "bray_curtis", "normalize": "total"},
    "wisconsin": {"measure": "bray_curtis", "normalize": "wisconsin"},
    "wisconsin_of_roots": {"measure": "bray_curtis", "normalize": "wisconsin", "columns": ROOTS},
}
COUNTS = np.array([[5, 0, 3, 2], [3, 1, 2, 0], [0, 4, 1, 7]])


def schema_for(name):
    return NUMBERS | SETTINGS.get(name, {"measure": name})


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("name", VEGAN["dune"])
def test_equal_to_vegan(name, table):
    schema = schema_for(name) | {"id": "site"}
    found = matrix(TABLES[table], schema, presence=name == "nestedness").values
    assert_allclose(found[0], VEGAN[table][name]["first_row"], rtol=0, atol=1e-12)
    assert found.sum() / 2 == pytest.approx(VEGAN[table][name]["sum"], rel=1e-13)


@pytest.mark.parametrize("name", ["chi_square_distance", "wisconsin", "total"])
def test_the_reference_alone_gives_the_column_totals(name):
    within = matrix(COUNTS, schema_for(name)).values
    query = np.vstack([COUNTS[1], [90, 0, 0, 1]])
    assert_array_equal(matrix(query, schema_for(name), COUNTS).values[0], within[1])


def test_a_species_that_the_reference_lacks():
    reference, query = np.array([[2, 0, 0], [1, 1, 0]]), np.array([[1, 0, 3]])
    # Shares of (1/4, 0, 3/4) against (1, 0, 0), over masses of 3/4 and 1/4.
    assert matrix(query, schema_for("chi_square_distance"), reference).values[0, 0] == (
        pytest.approx(0.75**0.5)
    )
    # Over the maxima, the query is (1/2, 0, 1), which has the shares (1/3, 0, 2/3).
    assert matrix(query, schema_for("wisconsin"), reference).values[0, 0] == pytest.approx(2 / 3)


@pytest.mark.parametrize("name", ["chord", "chi_square_distance", "aitchison"])
def test_explained_terms_add_up_to_the_square(name):
    explained = explain(COUNTS, 0, 2, schema_for(name))
    total = sum(column["term"] for column in explained["columns"].values())
    assert total == pytest.approx(explained["dissimilarity"] ** 2)


def test_scales_are_fitted_after_normalizing_the_compared_numbers():
    frame = pd.DataFrame(COUNTS).assign(depth=[10, 20, 30], soil=["clay", "clay", "sand"])
    columns = {"*": "numeric", "soil": "nominal", "depth": {"type": "numeric", "weight": 0}}
    shares = COUNTS / COUNTS.sum(axis=1, keepdims=True)
    expected = (pdist(shares / np.ptp(shares, axis=0), "cityblock") + np.array([0, 1, 1])) / 5
    found = matrix(frame, {"normalize": "total", "columns": columns}, layout="condensed")
    assert_allclose(found.values, expected)


def test_an_empty_row_stays_empty_and_a_missing_cell_is_no_part_of_the_total():
    rows = np.array([[0, 0, 0], [1, 3, np.nan], [2, 6, 0]])
    assert matrix(rows, schema_for("total"), layout="condensed").values.tolist() == [1, 1, 0]


def test_aitchison_without_a_pseudocount_ignores_a_rows_size():
    found = matrix(np.array([[1, 2, 4], [10, 20, 40], [4, 2, 1]]), measure="aitchison").values
    assert_allclose(found[0], [0, 0, 8**0.5 * np.log(2)], atol=1e-15)


@pytest.mark.parametrize(
    ("rows", "schema", "words"),
    [
        (COUNTS, NUMBERS | {"measure": "aitchison"}, "(?s)is 0.*pseudocount: 1"),
        (-COUNTS, schema_for("horn"), "is negative"),
        (-COUNTS, NUMBERS | {"normalize": "total"}, "`normalize` is for counts"),
        (COUNTS, {"normalize": "total", "columns": {"*": "nominal"}}, "none is compared"),
        (COUNTS * 2e307, schema_for("total"), "total is too large"),
    ],
)
def test_refusals(rows, schema, words):
    with pytest.raises(InputError, match=words):
        matrix(rows, schema)
