import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform

from dissim_cli import InputError, matrix
from dissim_cli.attributes.types import attribute_types
from tests import definitions
from tests.conftest import PENGUINS, ROOT
from tests.random_tables import EVERY_TYPE, MIXED_SCHEMA, mixed, random_table, seeds


def condensed(columns, declaration, **top):
    schema = {"columns": declaration, **top}
    return matrix(pd.DataFrame(columns), schema, layout="condensed").values


def has_one_hot(schema):
    return any("encode" in column for column in schema["columns"].values())


def test_random_tables_draw_on_every_type():
    assert set(EVERY_TYPE) == set(attribute_types())


@settings(max_examples=200)
@given(seeds)
def test_agrees_with_the_slow_definition(seed):
    frame, schema, cells = random_table(seed, most_rows=12)
    if seed % 3 == 0 and not has_one_hot(schema):
        schema["gaps"] = "mismatch"
    assert_allclose(
        matrix(frame, schema).values, definitions.gower(cells, schema), rtol=0, atol=1e-12
    )


@settings(max_examples=150)
@given(seeds)
def test_against_agrees_with_the_slow_definition(seed):
    frame, schema, cells = random_table(seed, most_rows=14)
    cut = len(frame) // 2
    reference, data = (
        {n: c[part] for n, c in cells.items()} for part in (np.s_[:cut], np.s_[cut:])
    )
    # Two labels that the reference lacks share one indicator, but never meet across the tables.
    found = matrix(frame[cut:], schema, against=frame[:cut]).values
    assert_allclose(found, definitions.gower(data, schema, reference), rtol=0, atol=1e-12)


@given(seeds)
def test_is_symmetric_bounded_and_follows_the_order_of_rows(seed):
    frame, schema, _ = random_table(seed, most_rows=90)
    values = matrix(frame, schema).values
    assert_array_equal(values, values.T)
    assert not np.diag(values).any()
    assert not ((values < 0) | (values > 1)).any()
    order = np.random.default_rng(seed).permutation(len(frame))
    assert_allclose(
        matrix(frame.iloc[order], schema).values, values[np.ix_(order, order)], atol=1e-12
    )


@given(seeds)
def test_a_rows_values_do_not_depend_on_its_batch(seed):
    frame, schema, _ = random_table(seed, most_rows=40)
    assume(len(frame) > 4)
    schema["gaps"] = "mismatch" if seed % 2 else "skip"
    reference, data = frame[:3], frame[3:]
    batches = [matrix(batch, schema, against=reference).values for batch in (data[:1], data[1:])]
    assert_array_equal(np.vstack(batches), matrix(data, schema, against=reference).values)


@pytest.mark.parametrize("rows", [1, 2, 15, 17, 97, 4100])
def test_layouts_and_threads_agree_across_tile_edges(rows):
    frame = mixed(rows)
    square = matrix(frame, MIXED_SCHEMA, threads=1).values
    assert_array_equal(matrix(frame, MIXED_SCHEMA, threads=3).values, square)
    assert_array_equal(matrix(frame, MIXED_SCHEMA, layout="condensed").values, squareform(square))


def test_a_wide_table_is_mirrored_exactly():
    values = np.random.default_rng(0).integers(0, 9, (700, 150))
    expected = squareform(pdist(values / np.ptp(values, axis=0), "cityblock")) / 150
    found = matrix(pd.DataFrame(values), {"columns": {"*": "numeric"}}).values
    assert_allclose(found, expected, atol=1e-12)
    assert_array_equal(found, found.T)


@pytest.mark.parametrize("distinct", [2**15, 2**15 + 1, 2**16 + 1])
def test_labels_past_16_bits_stay_apart(distinct):
    frame = pd.DataFrame({"c": [f"{at:05}x" for at in range(distinct)]})
    queries = pd.DataFrame({"c": [frame.c[0], frame.c[distinct - 1], "unseen", None]})
    values = matrix(queries, {"columns": {"c": "nominal"}}, against=frame).values
    assert_array_equal(values[:3], queries.c[:3].to_numpy()[:, None] != frame.c.to_numpy())
    assert np.isnan(values[3]).all()


def test_more_columns_than_a_short_count_holds():
    flags = np.repeat([[False], [True], [False]], 70_000, axis=1)
    flags[2, :700] = True
    values = matrix(flags, {"columns": {"*": "symmetric_binary"}}, layout="condensed").values
    assert_allclose(values, [1, 0.01, 0.99], rtol=1e-14)


def test_matches_daisy_on_the_penguins(r_results):
    values = matrix(PENGUINS[0], PENGUINS[2], layout="condensed").values
    assert_allclose(values[::7], r_results["penguins"]["every_seventh_daisy"], rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "only", "expected"),
    [
        ("textbook_mixed", None, np.array([107, 82, 17, 105, 90, 99]) / 126),
        ("textbook_mixed", {"test-1": "nominal"}, [1, 1, 0, 1, 1, 1]),
        (
            "textbook_mixed",
            {"test-2": {"type": "ordinal", "levels": ["fair", "good", "excellent"]}},
            [1, 0.5, 0, 0.5, 1, 0.5],
        ),
        ("textbook_mixed", {"test-3": "numeric"}, np.array([23, 19, 17, 42, 6, 36]) / 42),
        ("textbook_patients", None, [1 / 2, 1 / 2, 4 / 5]),
    ],
)
def test_textbook_samples(name, only, expected):
    schema = {"columns": only} if only else ROOT / "schemas" / f"{name}.yaml"
    assert_allclose(
        matrix(ROOT / "sample_data" / f"{name}.csv", schema, layout="condensed").values, expected
    )


def test_equal_differences_are_equal_and_the_whole_range_is_one():
    for top in range(2, 120):
        values = squareform(condensed({"x": np.arange(top + 1)}, {"x": "numeric"}))
        assert values[0, top] == 1
        assert len(set(np.diag(values, 1))) == 1


@pytest.mark.parametrize("unit", [1e-320, 1e-200, 1e200, 4e307])
def test_extreme_magnitudes(unit):
    assert_allclose(condensed({"x": np.array([0, 1, 4]) * unit}, {"x": "numeric"}), [0.25, 1, 0.75])


@pytest.mark.parametrize("small", [1e-300, 1e-170, 1e-150, 0.25])
@pytest.mark.parametrize("large", [1, 2.0**300, 2.0**330])
def test_a_missing_cell_is_skipped_beside_numbers_of_any_size(small, large):
    columns = {"x": [0, small * large, large, None], "y": [0, 0, 0, 1]}
    found = condensed(columns, {"*": "numeric"})
    assert found.tolist() == [small / 2, 0.5, 1, (1 - small) / 2, 1, 1]


def test_a_missing_cell_is_skipped_beside_a_query_far_outside():
    reference = pd.DataFrame({"x": [0, 1, None], "y": [0, 0, 1]})
    query = pd.DataFrame({"x": [1e200, None], "y": [0, 0]})
    found = matrix(query, {"columns": {"*": "numeric"}}, reference, measure="adjusted_euclidean")
    assert found.values[0, 2] == found.values[1, 2] > 0


def test_great_circle_from_lyon_to_paris():
    columns = {"lat": [45.7597, 48.8567], "lon": [4.8422, 2.3508], "m": [0, 3000]}
    place = {"type": "geo", "lat": "lat", "lon": "lon", "range_km": 1000}
    assert_allclose(condensed(columns, {"p": place}), 0.39221725956, rtol=1e-10)
    assert_allclose(
        condensed(columns, {"p": place | {"alt": "m"}}), np.hypot(0.39221725956, 0.003), rtol=1e-10
    )


def test_one_place_spelt_two_ways_is_at_zero():
    columns = {"lat": [90, 90, 10, 10], "lon": [0, 77, 180, -180]}
    assert condensed(columns, {"p": {"type": "geo", "lat": "lat", "lon": "lon"}})[
        [0, 5]
    ].tolist() == [0, 0]


@pytest.mark.parametrize(
    "place", [{"type": "geo", "lat": "y", "lon": "x"}, {"type": "point", "coordinates": ["x", "y"]}]
)
def test_only_the_farthest_of_many_places_are_at_one(place):
    random = np.random.default_rng(0)
    values = condensed(
        {"x": random.uniform(-180, 180, 1500), "y": random.uniform(-90, 90, 1500)}, {"p": place}
    )
    assert np.count_nonzero(values == 1) == 1


@pytest.mark.parametrize(
    ("cells", "declaration", "expected"),
    [
        ([2, 4, 5], {"type": "numeric", "range": [0, 10]}, [0.2, 0.3, 0.1]),
        ([0, 3, 15], {"type": "numeric", "transform": "log1p"}, [0.5, 1, 0.5]),
        ([0, 1, 16], {"type": "numeric", "transform": "sqrt"}, [0.25, 1, 0.75]),
        ([1, 10, 10], {"type": "numeric", "transform": "log", "range": [1, 100]}, [0.5, 0.5, 0]),
        ([1, 50, 7], "ordinal", [1, 0.5, 0.5]),
        (["N", "W", "S"], {"type": "circular", "levels": ["N", "E", "S", "W"]}, [0.5, 1, 0.5]),
        (
            ["2024-01-01", "2024-01-02", "2024-01-06"],
            {"type": "datetime", "range": ["2024-01-01", "2024-01-11"]},
            [0.1, 0.5, 0.4],
        ),
        (["['a', 'b']", "[]", "['b']"], "set", [1, 0.5, 1]),
        (["a", "", ""], {"type": "set", "absent": ""}, [1, 1, 0]),
    ],
)
def test_options_by_hand(cells, declaration, expected):
    assert_allclose(condensed({"v": cells}, {"v": declaration}), expected)


def test_weight_by_levels():
    found = condensed(
        {"c": list("pqr"), "x": [0, 0, 1]},
        {"c": {"type": "nominal", "weight": "levels"}, "x": "numeric"},
    )
    assert_allclose(found, [3 / 4, 1, 1])


@given(seeds)
def test_balance_divides_each_weight_by_the_mean_term(seed):
    frame, schema, cells = random_table(seed, most_rows=10)
    assume(not has_one_hot(schema))
    found = matrix(frame, schema | {"balance": True}).values
    for name, column in schema["columns"].items():
        known = [cell for cell in cells[name] if cell is not None]
        terms = [
            t
            for i, x in enumerate(known)
            for y in known[:i]
            for t in definitions.terms(x, y, column, known)
        ]
        column["weight"] /= max(np.mean(terms or [0]), 0.05)
    assert_allclose(found, definitions.gower(cells, schema), atol=1e-12)


def test_similarity_root_and_undefined():
    frame, schema = pd.DataFrame({"x": [0, 1, 4, None]}), {"columns": {"x": "numeric"}}
    assert_allclose(matrix(frame, schema, similarity=True).values[0], [1, 0.75, 0, np.nan])
    assert matrix(frame, schema, similarity=True).values[3, 3] == 1
    assert_allclose(matrix(frame, schema, sqrt=True, undefined=9).values[0], [0, 0.5, 1, 9])
    with pytest.raises(InputError, match='between "0" and "3" is undefined'):
        matrix(frame, schema, undefined="error")


def test_what_the_reference_lacks_is_counted_and_named():
    data, reference = (
        pd.DataFrame({"x0": [5, 30], "c0": ["new", "new"]}),
        pd.DataFrame({"x0": [0, 10], "c0": ["p", "q"]}),
    )
    notes = "\n".join(matrix(data, MIXED_SCHEMA, against=reference).notes)
    assert '"x0": 1 value outside the reference\'s range' in notes
    assert '2 cells with labels that the reference lacks: "new"' in notes


def test_frames_carry_ids():
    frame = pd.DataFrame({"x": [0, 1, 4]}, index=list("abc"))
    assert matrix(frame, {"columns": {"*": "numeric"}}).to_frame().loc["b", "c"] == 0.75
    pairs = matrix(frame, {"columns": {"*": "numeric"}}, layout="pairs").to_frame()
    assert pairs.to_numpy().tolist() == [["a", "b", 0.25], ["a", "c", 1], ["b", "c", 0.75]]
