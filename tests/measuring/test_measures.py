import csv
import json
import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.spatial.distance import cdist, correlation, cosine, pdist, squareform
from scipy.special import rel_entr

from dissim_cli import InputError, matrix
from dissim_cli.compiled.patches import PatchShape
from dissim_cli.measuring.catalogue import AMBIGUOUS, BY_NAME, MEASURES
from dissim_cli.measuring.coefficients import COEFFICIENTS
from dissim_cli.measuring.loops.counts import CountVariant
from dissim_cli.measuring.vectors import VECTORS
from tests.conftest import STORED
from tests.random_tables import FLAGS, NUMBERS

D1, D2 = [5, 0, 3, 0, 2, 0, 0, 2, 0, 0], [3, 0, 2, 0, 1, 1, 0, 1, 0, 1]
COEFFICIENT_VALUES = list(csv.DictReader((STORED / "coefficients.csv").read_text().splitlines()))


@pytest.fixture(autouse=True)
def small_patches(monkeypatch):
    """Every coefficient gets kernels of its own here, and these compile sooner. `test_patches.py`
    shows that the shape changes no value."""
    monkeypatch.setattr(CountVariant, "patch_shape", PatchShape(1, 8))


def by_name(measures):
    return pytest.mark.parametrize("measure", measures, ids=lambda measure: measure.name)


def square(rows, measure, schema=NUMBERS, **options):
    if measure == "aitchison":
        measure = {"name": measure, "pseudocount": 1}
    return matrix(pd.DataFrame(rows), schema | {"measure": measure}, **options).values


def condensed(rows, measure, schema=NUMBERS, **options):
    return squareform(square(rows, measure, schema, **options), checks=False)


def weighted(kind, weights):
    return {
        "missing": [],
        "columns": {at: {"type": kind, "weight": w} for at, w in enumerate(weights)},
    }


def test_the_catalogue_is_whole():
    assert [entry["name"] for entry in COEFFICIENT_VALUES] == [m.name for m in COEFFICIENTS]
    assert (len(COEFFICIENTS), len(VECTORS)) == (87, 20)
    assert len(BY_NAME) == sum(1 + len(measure.aliases) for measure in MEASURES)


@pytest.mark.parametrize("entry", COEFFICIENT_VALUES, ids=lambda entry: entry["name"])
def test_coefficient_at_7_2_4_11(entry):
    rows = np.repeat([[1, 1, 0, 0, np.nan], [1, 0, 1, 0, 1]], [7, 2, 4, 11, 3], axis=1)
    measure = BY_NAME[entry["name"]]
    assert measure.aliases == tuple(entry["aliases"].split())
    assert (measure.symmetric, measure.zero_diagonal) == (
        entry["symmetric"] == "yes",
        entry["zero_diagonal"] == "yes",
    )
    if entry["similarity"]:
        assert square(rows, measure.name, FLAGS, similarity=True)[0, 1] == pytest.approx(
            float(entry["similarity"]), rel=1e-12
        )
    if entry["dissimilarity"]:
        assert square(rows, measure.name, FLAGS)[0, 1] == pytest.approx(
            float(entry["dissimilarity"]), rel=1e-12
        )
    else:
        with pytest.raises(InputError, match="similarity=True"):
            square(rows, measure.name, FLAGS)


def awkward_rows(measure, seed, missing):
    """With an all-zero row, twins, a constant column and, if asked, missing cells."""
    random = np.random.default_rng(seed)
    rows = random.integers(0, 2 if measure.family == "counts" else 5, (24, 9)).astype(float)
    rows[:, 0], rows[0], rows[1] = 0, 0, rows[2]
    rows[12:][random.random((12, 9)) < missing] = np.nan
    return rows


@by_name(MEASURES)
def test_declared_axioms_and_range(measure):
    similarity = measure.dissimilarity is None
    for seed, missing in [(0, 0), (1, 0), (2, 0), (3, 0.1), (4, 0.3)]:
        rows = awkward_rows(measure, seed, missing)
        if measure.family == "counts":  # so that each of them compiles one kernel and not two
            rows = np.vstack([rows, [np.nan, *rows[-1, 1:]]])
        values = square(
            rows,
            measure.name,
            FLAGS if measure.family == "counts" else NUMBERS,
            similarity=similarity,
        )
        assert np.array_equal(values, values.T, equal_nan=True) == measure.symmetric
        assert measure.zero_diagonal == (not np.diag(values).any()) or similarity
        assert values[1, 2] == 0 or not measure.zero_diagonal
        if measure.triangle and not missing:
            whole = values[:24, :24]
            assert not (whole[:, None] > whole[:, :, None] + whole + 1e-9).any()
        if not similarity:
            top = str(measure.range).partition("..")[2]
            assert not (
                (values < 0) | (values > ({"n": 9, "sqrt(n)": 3}.get(top) or float(top)) + 1e-12)
            ).any()


@pytest.mark.parametrize("name", ["jaccard", "simple_matching", "yule_q", "ochiai"])
def test_complete_tables_take_a_shorter_way_to_the_same_values(name):
    rows = awkward_rows(BY_NAME[name], 0, 0)
    incomplete = np.vstack([rows, [np.nan, *rows[-1, 1:]]])
    assert_array_equal(square(rows, name, FLAGS), square(incomplete, name, FLAGS)[:-1, :-1])


@by_name([measure for measure in COEFFICIENTS if measure.dissimilarity])
def test_a_coefficient_takes_labels_just_if_it_cannot_tell_presence(measure):
    rows = awkward_rows(measure, 0, 0.1)[1:]
    flipped = np.where(np.arange(9) < 4, 1 - rows, rows)
    values = square(rows, measure.name, FLAGS)
    assert (
        np.allclose(square(flipped, measure.name, FLAGS), values, equal_nan=True)
        == measure.matches_only
    )
    if measure.matches_only:
        assert_allclose(square(rows, measure.name, {"columns": {"*": "nominal"}}), values)


@by_name([m for m in MEASURES if m.dissimilarity and m.takes_weights and m.family != "mixed"])
def test_a_whole_weight_counts_as_so_many_columns(measure):
    on_shares = ("hellinger", "jensen_shannon", "chi_square_distance", "horn")
    if measure.name in ("chebyshev", "mahalanobis", "spearman", *on_shares):
        pytest.skip("repeating a column changes its ranks, shares or covariance; see the next test")
    kind = "asymmetric_binary" if measure.family == "counts" else "numeric"
    rows, weights = awkward_rows(measure, 0, 0.1), [1, 2, 3, 1, 1, 2, 1, 4, 1]
    repeated = square(
        np.repeat(rows, weights, axis=1), measure.name, {"missing": [], "columns": {"*": kind}}
    )
    assert_allclose(square(rows, measure.name, weighted(kind, weights)), repeated, atol=1e-12)


def _shares(x):
    return x / x.sum()


def _probability_jaccard(x, y, w):
    both = np.flatnonzero((x > 0) & (y > 0))
    return 1 - sum(w[i] / (w * np.maximum(x / x[i], y / y[i])).sum() for i in both)


def _jensen_shannon(x, y, w):
    p, q = _shares(x), _shares(y)
    return math.sqrt(max((w * (rel_entr(p, (p + q) / 2) + rel_entr(q, (p + q) / 2))).sum() / 2, 0))


def _log_ratios(x, w):
    return np.log(x + 1) - np.average(np.log(x + 1), weights=w)


SLOW = {
    "chord": lambda x, y, w: math.sqrt(2 * cosine(x, y, w)),
    "horn": lambda x, y, w: (
        1 - 2 * w @ (_shares(x) * _shares(y)) / (w @ _shares(x) ** 2 + w @ _shares(y) ** 2)
    ),
    "chebyshev": lambda x, y, w: (w * abs(x - y)).max(),
    "spearman": lambda x, y, w: correlation(stats.rankdata(x), stats.rankdata(y), w),
    "hellinger": lambda x, y, w: math.sqrt(
        (w * (_shares(x) ** 0.5 - _shares(y) ** 0.5) ** 2).sum()
    ),
    "jensen_shannon": _jensen_shannon,
    "probability_jaccard": _probability_jaccard,
    "cosine": lambda x, y, w: cosine(x, y, w),
    "pearson": lambda x, y, w: correlation(x, y, w),
}


@pytest.mark.parametrize("name", [*SLOW, "mahalanobis", "aitchison", "chi_square_distance"])
def test_weights_and_missing_cells_by_a_slow_definition(name):
    random = np.random.default_rng(0)
    rows, weights = random.integers(0, 9, (30, 10)).astype(float), random.uniform(0.5, 2, 10)
    rows[20:][random.random((10, 10)) < 0.15] = np.nan
    covariance = np.cov(rows[~np.isnan(rows).any(axis=1)].T)

    def slow(x, y):
        shared = ~np.isnan(x + y)
        if name in SLOW:
            return SLOW[name](x[shared], y[shared], weights[shared])
        w = weights[shared]
        if name == "aitchison":
            squares = (_log_ratios(x[shared], w) - _log_ratios(y[shared], w)) ** 2
            return math.sqrt(np.average(squares, weights=w) * weights.sum())
        if name == "chi_square_distance":
            masses = _shares(np.nansum(rows, axis=0))[shared]
            return math.sqrt(w @ ((_shares(x[shared]) - _shares(y[shared])) ** 2 / masses))
        difference = ((x - y) * weights**0.5)[shared]
        squared = difference @ np.linalg.solve(covariance[np.ix_(shared, shared)], difference)
        return math.sqrt(squared * weights.sum() / weights[shared].sum())

    assert_allclose(
        condensed(rows, name, weighted("numeric", weights)), pdist(rows, slow), atol=1e-12
    )


@by_name(VECTORS)
def test_a_rows_values_do_not_depend_on_missing_cells_in_its_batch(measure):
    rows = np.random.default_rng(0).random((40, 7))
    rows[-1, 2] = np.nan
    reference = pd.DataFrame(rows[:30])
    together = square(rows[30:], measure.name, against=reference)
    assert_array_equal(square(rows[30:33], measure.name, against=reference), together[:3])


@pytest.mark.parametrize(
    ("ours", "theirs", "options"),
    [
        *(
            (name, name, {})
            for name in (
                "euclidean",
                "sqeuclidean",
                "cityblock",
                "chebyshev",
                "mahalanobis",
                "canberra",
                "braycurtis",
                "cosine",
                "correlation",
                "jensenshannon",
            )
        ),
        *(("minkowski", "minkowski", {"p": p}) for p in (0.5, 1, 1.7, 3)),
    ],
)
def test_vectors_agree_with_scipy(ours, theirs, options):
    random = np.random.default_rng(0)
    rows = (
        random.random((70, 11)) * (random.random((70, 11)) < 0.8) * 10 ** random.uniform(-3, 3, 11)
    )
    assert_allclose(
        condensed(rows, {"name": ours, **options}),
        pdist(rows, theirs, **options),
        rtol=1e-10,
        atol=1e-12,
    )


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("jaccard", "jaccard"),
        ("dice", "dice"),
        ("simple_matching", "hamming"),
        ("rogers_tanimoto", "rogerstanimoto"),
        ("russell_rao", "russellrao"),
        ("sokal_sneath_a", "sokalsneath"),
        ("yule_distance", "yule"),
    ],
)
def test_coefficients_agree_with_scipy(ours, theirs):
    rows = np.random.default_rng(0).random((40, 150)) < 0.4
    assert_allclose(square(rows, ours, FLAGS), cdist(rows, rows, theirs), atol=1e-12)


def test_stored_results_from_r(r_results):
    counts, gappy = np.array(r_results["counts"]), np.array(r_results["gappy"], float)
    for name, expected in r_results["of_flags"].items():
        assert_allclose(
            condensed(counts, name, presence=True, similarity=True),
            expected,
            atol=1e-12,
            err_msg=name,
        )
    for rows, results in ((counts, r_results["of_counts"]), (gappy, r_results["of_gappy"])):
        for name, expected in results.items():
            assert_allclose(condensed(rows, name), expected, atol=1e-12, err_msg=name)


@pytest.mark.parametrize(
    ("x", "y", "measure", "expected"),
    [
        ([1, 2], [3, 5], "manhattan", 5),
        ([1, 2], [3, 5], "euclidean", 3.60555128),
        ([1, 2], [3, 5], {"name": "minkowski", "p": 3}, 3.27106631),
        ([1, 2], [3, 5], "chebyshev", 3),
        (D1, D2, "cosine", 1 - 0.93560149),
        (D1, D2, "pearson", 1 - 0.9060221183),
        (D1, D2, "spearman", 1 - 0.8262273884),
        (D1, D2, "weighted_jaccard", 1 / 2),
        (D1, D2, "probability_jaccard", 1 - 1568 / 2115),
        (D1, D2, "vector_tanimoto", 1 - 25 / 34),
        ([1, 2, 3], [3, 2, 1], "weighted_jaccard", 1 / 2),
        ([1, 2, 3], [3, 2, 1], "probability_jaccard", 1 - 7 / 12),
        ([1, 2, 3], [3, 2, 1], "vector_tanimoto", 1 - 5 / 9),
        ([1, 2, 3], [2, 4, 6], "weighted_jaccard", 1 / 2),
        ([1, 2, 3], [2, 4, 6], "probability_jaccard", 0),
        ([1, 2, 3], [2, 4, 6], "vector_tanimoto", 1 - 2 / 3),
        ([1e200, 0], [1e200, 1e200], "cosine", 1 - 0.5**0.5),
    ],
)
def test_published_values(x, y, measure, expected):
    assert condensed([x, y], measure)[0] == pytest.approx(expected, abs=1e-8)


def test_scales_under_a_vector_measure():
    rows = np.random.default_rng(0).normal(5, [1, 10, 100], (30, 3))
    scaled, schema = stats.zscore(rows, ddof=1), NUMBERS | {"scale": "zscore"}
    assert_allclose(condensed(rows, "euclidean", schema), pdist(scaled))
    assert_allclose(condensed(rows, "cosine", schema), pdist(scaled, "cosine"))
    grades = {"columns": {0: {"type": "ordinal", "levels": list("abcde")}, 1: "datetime"}}
    assert_allclose(
        condensed([["a", "2024-01-01T00:00"], ["b", "2024-01-01T00:01"]], "manhattan", grades),
        60.25,
    )


MIXED_ROWS = [[0, "p", "yes", "S"], [2, "q", "no", "M"], [4, "p", None, "L"]]
MIXED_TYPES = {
    "columns": {
        0: "numeric",
        1: "nominal",
        2: "symmetric_binary",
        3: {"type": "ordinal", "levels": list("SML")},
    }
}


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        # The z-scores are -1, 0 and 1. Pairs with the third row lack one weight in four.
        ("aedf", np.sqrt([3.25, 5 * 4 / 3, 2.25 * 4 / 3])),
        ({"name": "aedf", "p": 1, "nominal_weight": 2}, [4.5, 3 * 4 / 3, 3.5 * 4 / 3]),
        ({"name": "huang", "lambda": 10}, [34, 26 * 4 / 3, 24 * 4 / 3]),
        (
            "huang",
            (np.array([4, 16, 4]) + np.array([3, 1, 2]) * math.sqrt(8 / 3) / 2) * [1, 4 / 3, 4 / 3],
        ),
    ],
)
def test_mixed_measures_by_hand(measure, expected):
    assert_allclose(condensed(MIXED_ROWS, measure, MIXED_TYPES), expected)


def test_on_labels_gower_is_proportional_to_the_square_of_adjusted_euclidean():
    rows, labels = np.random.default_rng(0).integers(0, 3, (20, 6)), {"columns": {"*": "nominal"}}
    assert_allclose(condensed(rows, "aedf", labels) ** 2 / 6, pdist(rows, "hamming"))
    assert_allclose(condensed(rows, "agdf", labels), pdist(rows, "hamming"))


@pytest.mark.parametrize("name", ["jaccard", "simple_matching", "dice_1", "phi"])
def test_a_set_is_a_binary_for_each_item(name):
    random = np.random.default_rng(0)
    flags = (random.random((40, 12)) < 0.4).astype(float)
    flags[5, :8] = np.nan
    baskets = [None if np.isnan(row[0]) else np.flatnonzero(row[:8]).tolist() for row in flags]
    frame = pd.DataFrame(flags[:, 8:]).assign(basket=baskets)
    schema = {"missing": [], "columns": {"basket": "set", "*": "asymmetric_binary"}}
    assert_allclose(square(frame, name, schema), square(flags, name, FLAGS), atol=1e-12)


def test_between_columns():
    rows = np.random.default_rng(0).integers(0, 4, (100, 5))
    assert_allclose(
        square(rows, "pearson", between="columns", similarity=True), np.corrcoef(rows.T)
    )
    assert_allclose(
        condensed(rows, "jaccard", between="columns", presence=True), pdist(rows.T > 0, "jaccard")
    )
    assert matrix(pd.DataFrame(rows), NUMBERS, measure="cosine", between="columns").ids == list(
        "01234"
    )


def test_presence_under_a_vector_measure():
    rows = np.random.default_rng(0).integers(0, 3, (10, 9))
    assert_allclose(condensed(rows, "bray_curtis", presence=True), pdist(rows > 0, "dice"))


@pytest.mark.parametrize(
    ("measure", "schema", "options", "words"),
    [
        *((name, FLAGS, {}, candidates[-1]) for name, candidates in AMBIGUOUS.items()),
        ("jacard", FLAGS, {}, 'Did you mean "jaccard"'),
        ("jaccard", NUMBERS, {}, 'column "0".*no meaning(.|\n)*presence=True'),
        ("jaccard", {"columns": {"*": "nominal"}}, {}, "one_hot"),
        ("rand", weighted("asymmetric_binary", [2, 1]), {}, "takes no weights"),
        ("bray_curtis", NUMBERS | {"scale": "zscore"}, {}, "negative once it is scaled"),
        ("euclidean", NUMBERS, {"similarity": True}, "has no similarity"),
        ("gower", NUMBERS, {"between": "columns"}, "no meaning between columns"),
        ("gower", NUMBERS, {"similarity": True, "sqrt": True}, "excludes"),
        ("jaccard", FLAGS, {"presence": True}, "there are none"),
        ("russell_rao", FLAGS, {"layout": "condensed"}, "diagonal of its own"),
        ("dice_1", FLAGS, {"layout": "condensed"}, "order of the two rows"),
        ("mahalanobis", NUMBERS, {}, "linear function"),
        ({"name": "cosine", "p": 2}, NUMBERS, {}, "no option `p`"),
    ],
)
def test_refusals(measure, schema, options, words):
    with pytest.raises(InputError, match=words):
        square([[0, 1], [1, 0], [1, 0]], measure, schema, **options)


def test_the_command_shows_the_records(dissim):
    assert [entry["name"] for entry in json.loads(dissim("measures", "--json").stdout)] == [
        m.name for m in MEASURES
    ]
    shown = dissim("measures", "matthews").stdout
    assert "s = det / sqrt(M)" in shown
    assert "det = a*d - b*c" in shown


@pytest.mark.parametrize("unit", [1e-200, 1e200, 1e-160, 1e150])
def test_norms_neither_overflow_nor_underflow(unit):
    values = np.array([[0, 0, 1], [3 * unit, 4 * unit, 1], [0, 0, 1], [0, 0, 2]])
    found = matrix(values, measure="euclidean").values[0]
    assert_allclose(found, [0, 5 * unit, 0, 1], rtol=1e-15)
    cubic = {"measure": {"name": "minkowski", "p": 3}} | NUMBERS
    values[1, 2] = np.nan
    assert_allclose(matrix(values, cubic).values[0, 1], (91 * 1.5) ** (1 / 3) * unit, rtol=1e-14)


def test_a_high_power_of_a_scaled_column():
    schema = {"measure": {"name": "minkowski", "p": 50}, "scale": "range"} | NUMBERS
    found = matrix(np.array([[0], [5e6], [1e7], [1]]), schema).values[0]
    assert_allclose(found, [0, 0.5, 1, 1e-7], rtol=1e-14)


def test_pearson_centres_a_pair_on_its_shared_cells():
    rows = [[1e12, 1, 2, 4], [np.nan, 2, 4, 8], [9, 0.1, 0.1, 0.1], [1, np.nan, np.nan, np.nan]]
    assert_array_equal(square(rows, "pearson")[1], [0, 0, np.nan, np.nan])


@pytest.mark.parametrize("lead", [2.0**-20, 2.0**-30, 2.0**-40])
def test_jensen_shannon_of_nearly_equal_rows(lead):
    first = np.array([0.1, 0.2, 0.3, 0.4])
    second = first + lead * np.array([1, -1, 1, -1])
    # To first order, it is the root of sum((p - q)^2 / (p + q)) / 4.
    expected = np.sqrt(((first - second) ** 2 / (first + second)).sum() / 4)
    found = matrix(np.array([first, second]), measure="jensen_shannon").values
    assert found[0, 1] == found[1, 0] == pytest.approx(expected, rel=1e-9, abs=1e-15)
