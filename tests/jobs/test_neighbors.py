import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import load_npz
from sklearn.cluster import DBSCAN
from sklearn.neighbors import KNeighborsClassifier

from dissim_cli import matrix, neighbors
from dissim_cli.measuring.catalogue import MEASURES
from tests.random_tables import FLAGS, MIXED_SCHEMA, NUMBERS, mixed, random_table, seeds


def by_stable_sort(square, same, k, allowed=True, sign=1, step=1):
    """`step` is that of the reference's index."""
    keyed = np.where(allowed, sign * square, np.nan)
    if same:
        np.fill_diagonal(keyed, np.nan)
    return [
        [row, rank, column * step, square[row, column]]
        for row, order in enumerate(np.argsort(keyed, kind="stable")[:, :k])
        for rank, column in enumerate(order, 1)
        if not np.isnan(keyed[row, column])
    ]


def lines(found):
    return found.iloc[:, :4].to_numpy().tolist()


@settings(max_examples=150)
@given(seeds)
def test_equal_a_stable_sort_of_the_matrix(seed):
    frame, schema, cells = random_table(seed, most_rows=70)
    random = np.random.default_rng(seed)
    frame["ward"] = random.choice(["east", "west", "north", None], len(frame))
    against = frame[::2] if random.random() < 0.4 else None
    k, within = random.choice([1, 3, 100, None]), random.choice([None, 0, 0.5])
    by, least = random.choice(["ward", None]) or (), random.choice([0, 0.55])
    found = neighbors(frame, schema, k, against, within=within, by=by, min_compared=least)

    square, columns = matrix(frame, schema, against).values, np.s_[:: 1 if against is None else 2]
    seen = np.array([[cell is not None for cell in column] for column in cells.values()])
    weights = np.array([column["weight"] for column in schema["columns"].values()])
    compared = (seen.T * weights) @ seen[:, columns] / weights.sum()
    allowed = (compared >= least) & (square <= (np.inf if within is None else within * (1 + 1e-12)))
    if by:
        wards = pd.factorize(frame["ward"])[0]
        allowed &= (wards[:, None] == wards[columns]) & (wards[columns] >= 0)
    assert lines(found) == by_stable_sort(
        square, against is None, k or (10 if within is None else None), allowed, step=columns.step
    )
    pairs = found["id"], found["neighbor"] // (1 if against is None else 2)
    assert_allclose(found["compared"], compared[pairs], atol=1e-12)


@pytest.mark.parametrize("measure", MEASURES[::5], ids=lambda measure: measure.name)
def test_under_other_measures(measure):
    frame, similarity = (
        pd.DataFrame(np.random.default_rng(0).integers(0, 2, (50, 8))),
        measure.dissimilarity is None,
    )
    options = {
        "schema": FLAGS if measure.family == "counts" else NUMBERS,
        "measure": measure.name,
        "similarity": similarity,
    }
    expected = by_stable_sort(
        matrix(frame, **options).values, True, 4, sign=-1 if similarity else 1
    )
    assert lines(neighbors(frame, k=4, **options)) == expected


def test_across_many_tiles_and_in_batches():
    reference, data = mixed(9000).round(1), mixed(150, seed=1).round(1)
    found = neighbors(data, MIXED_SCHEMA, 20, reference)
    square, solid = matrix(data, MIXED_SCHEMA, reference).values, reference.count(axis=1) >= 3.5
    assert lines(found) == by_stable_sort(square, False, 20, solid.to_numpy())
    batches = pd.concat(
        [neighbors(batch, MIXED_SCHEMA, 20, reference) for batch in (data[:7], data[7:])]
    )
    assert_array_equal(batches.iloc[:, 1:], found.iloc[:, 1:])


def test_an_infinite_value_is_a_last_neighbour():
    found = neighbors(pd.DataFrame([[1, 0], [0, 1], [1, 1]]), FLAGS, measure="tanimoto_distance")
    assert lines(found)[:2] == [[0, 1, 2, 1], [0, 2, 1, np.inf]]


def test_a_threshold_includes_its_bound():
    frame = pd.DataFrame({"x": [0, 0.1], "y": [0, 0.2]})
    assert len(neighbors(frame, NUMBERS, within=0.3, measure="manhattan")) == 2


def test_files_and_kept_columns(dissim):
    data, schema = "name,x,note\na,0,=cmd\nb,1,\nc,4,far\n", "id: name\ncolumns: {x: numeric}"
    printed = dissim.on(data, schema, "neighbors", "-k", 1, "--keep", "note,x", "-o", "-").stdout
    assert printed.splitlines()[:2] == [
        "id,rank,neighbor,dissimilarity,compared,note,neighbor_note,x,neighbor_x",
        "a,1,b,0.25,1.0,'=cmd,,0,1",
    ]
    dissim.on(data, schema, "neighbors", "-k", 1, "-o", "n.parquet")
    assert lines(pd.read_parquet("n.parquet")) == [
        ["a", 1, "b", 0.25],
        ["b", 1, "a", 0.25],
        ["c", 1, "b", 0.75],
    ]
    assert (
        dissim.on(
            data, schema, "neighbors", "--within", 0.1, "-o", "-", "--format", "tsv"
        ).stdout.count("\n")
        == 1
    )


def test_the_graph_gives_dbscan_what_the_matrix_does(dissim):
    frame = pd.concat([mixed(300), mixed(20)])
    dissim.on(frame, MIXED_SCHEMA, "neighbors", "--within", 0.08, "-o", "g.npz")
    model = DBSCAN(eps=0.08, min_samples=3, metric="precomputed")
    expected = model.fit_predict(matrix("data.csv", MIXED_SCHEMA).values)
    assert expected.max() > 2
    assert_array_equal(model.fit_predict(load_npz("g.npz")), expected)


@pytest.mark.filterwarnings("error")
def test_the_graph_gives_a_classifier_what_the_matrix_does(dissim):
    train, test = mixed(200, missing=0), mixed(50, seed=1, missing=0)
    dissim.on(train, MIXED_SCHEMA, "neighbors", "-k", 5, "-o", "train.npz")
    dissim.on(
        test,
        MIXED_SCHEMA,
        "neighbors",
        "-k",
        5,
        "-o",
        "test.npz",
        "--against",
        dissim.write("train.csv", train),
    )
    sparse, dense = (
        KNeighborsClassifier(5, metric="precomputed")
        .fit(fitted, train["x0"] > 0)
        .predict_proba(asked)
        for fitted, asked in (
            (load_npz("train.npz"), load_npz("test.npz")),
            (matrix(train, MIXED_SCHEMA).values, matrix(test, MIXED_SCHEMA, train).values),
        )
    )
    assert_array_equal(sparse, dense)


def explanation(dissim, frame, schema, *arguments):
    return json.loads(dissim.on(frame, schema, "explain", *arguments, "--json").stdout)


@given(seeds)
def test_an_explanation_adds_up_to_the_matrixs_value(dissim, seed):
    frame, schema, _ = random_table(seed, missing=0.2)
    schema["csv"] = {"blank_rows": "keep"}
    found = explanation(dissim, frame, schema, 1, 2)
    value = matrix("data.csv", schema).values[0, 1]
    assert found["dissimilarity"] == (None if np.isnan(value) else value)
    counted = [column for column in found["columns"].values() if not column["skipped"]]
    if counted:
        terms, weights = ([column[key] for column in counted] for key in ("term", "weight"))
        assert np.average(terms, weights=weights) == pytest.approx(value)


def test_an_explanation_says_why_a_column_is_skipped(dissim):
    data = "name,x,y,flag,site\na,0,1,no,p\nb,3,,no,q\nc,4,2,yes,q\n"
    schema = (
        "id: name\ncolumns: "
        "{x: numeric, y: numeric, flag: asymmetric_binary, site: {type: nominal, weight: 0}}"
    )
    columns = explanation(dissim, data, schema, "a", "b")["columns"]
    assert [column["skipped"] for column in columns.values()] == [
        None,
        "missing in b",
        "absent in both",
        "weight 0",
    ]
    assert [columns["x"][key] for key in ("a", "b", "term")] == ["0", "3", 0.75]
    assert "gower dissimilarity: 0.75" in dissim.on(data, schema, "explain", "a", "b").stdout
    assert 'no row "z"' in dissim.on(data, schema, "explain", "a", "z", exit_code=2).stderr


@pytest.mark.parametrize(
    ("measure", "terms"),
    [
        ("euclidean", [4, 9, 0]),
        ("manhattan", [2, 3, 0]),
        ("cosine", [3, 0, 4]),
        ("pearson", [-4 / 3, -5 / 3, 0]),
        ("jaccard", [0, 1, 0]),
    ],
)
def test_terms_under_other_measures(dissim, measure, terms):
    found = explanation(
        dissim,
        "x,y,z\n1,3,2\n3,0,2\n",
        NUMBERS,
        1,
        2,
        "--measure",
        measure,
        *["--presence"] * (measure == "jaccard"),
    )
    assert [column["term"] for column in found["columns"].values()] == pytest.approx(terms)


THIN = "x,y,z,c\n0,0,0,p\n1,1,1,p\n10,10,10,p\n,,,p\n"
THIN_SCHEMA = "columns: {x: numeric, y: numeric, z: numeric, c: nominal}"


def test_a_thin_row_is_nobodys_neighbour_unless_asked(dissim):
    def nearest(*options):
        result = dissim.on(THIN, THIN_SCHEMA, "neighbors", "-k", 1, "-o", "-", *options)
        return [line.split(",")[2] for line in result.stdout.splitlines()[1:]], result.stderr

    found, notes = nearest()
    assert (
        found == ["2", "1", "2", "1"]
        and '1 thin row, with under half of the usual cells: "4"' in notes
    )
    assert nearest("--min-compared", 0) == (["4", "4", "4", "1"], "")


def test_the_summary_counts_thin_rows_and_leaves_them_out_of_nearest(dissim):
    dissim.on(THIN, THIN_SCHEMA, "compute", "-o", "m.npy")
    summary = dissim.json("m.npy.summary.json")
    assert summary["thin_rows"] == {"count": 1, "ids": ["4"]} and summary["pairs"]["zero"] == 3
    assert_allclose([summary["nearest"][key] for key in ("min", "max")], [0.075, 0.675])
    assert "4" not in [row for pair in summary["nearest"]["closest"] for row in pair.values()]
    assert (
        "all pairs" in dissim.on(THIN[:16] + ",,,p\n", THIN_SCHEMA, "compute", "-o", "m.npy").stdout
    )


def test_a_list_of_billions_of_pairs_is_refused_at_once(dissim):
    arguments = "neighbors", "--within", 0, "-o", "n.csv"
    result = dissim.on("x\n" + "1\n" * 100_000, NUMBERS, *arguments, exit_code=2)
    assert "`dissim cluster` with --within" in result.stderr
