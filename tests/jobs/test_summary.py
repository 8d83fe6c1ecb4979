import hashlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from dissim_cli import matrix
from tests.random_tables import MIXED_SCHEMA, NUMBERS, mixed, random_table, seeds


def summarise(dissim, frame, schema, *options):
    dissim.on(frame, schema, "compute", "--summary", "summary.json", *options)
    return dissim.json("summary.json")


def check_pairs(pairs, values):
    finite = values[np.isfinite(values)]
    counts = [len(values), np.isnan(values).sum(), np.isinf(values).sum(), (values == 0).sum()]
    assert [pairs[key] for key in ("count", "undefined", "infinite", "zero")] == counts
    if not len(finite):
        assert pairs["mean"] is None
        return
    found = [pairs[key] for key in ("min", "max", "mean", "std")]
    assert_allclose(
        found, [finite.min(), finite.max(), finite.mean(), finite.std()], rtol=1e-11, atol=1e-15
    )
    expected = np.quantile(finite, [float(share) for share in pairs["quantiles"]])
    assert_allclose(
        list(pairs["quantiles"].values()), expected, rtol=1e-14, atol=pairs["quantile_error"]
    )
    assert pairs["quantile_error"] <= 1e-4 * np.ptp(finite) * (len(values) > 2e6)
    assert (
        pairs["histogram"]["counts"]
        == np.histogram(finite, pairs["histogram"]["edges"])[0].tolist()
    )


@given(seeds)
def test_agrees_with_numpy_on_the_matrix(dissim, seed):
    frame, schema, cells = random_table(seed, most_rows=45)
    schema["csv"], options = {"blank_rows": "keep"}, ["--similarity"] * (seed % 4 == 0)
    against = dissim.write("reference.csv", frame[:2]) if seed % 3 == 0 else None
    summary = summarise(dissim, frame, schema, *options, *["--against", against] * bool(against))
    square = matrix("data.csv", schema, against, similarity=bool(options)).values
    values = square.ravel() if against else square[np.triu_indices(len(square), 1)]
    check_pairs(summary["pairs"], values)

    sign, name = (-1, "similarity") if options else (1, "dissimilarity")
    keyed = np.nan_to_num(sign * square, nan=np.inf)
    if not against:
        np.fill_diagonal(keyed, np.inf)
    weights = sum(
        np.array([cell is not None for cell in cells[key]]) * column["weight"]
        for key, column in schema["columns"].items()
    )
    thin = weights < np.median(weights[: keyed.shape[1]]) / 2 - 1e-9
    assert summary["thin_rows"]["count"] == thin.sum()
    keyed[thin] = keyed[:, thin[: keyed.shape[1]]] = np.inf
    solid = keyed.ravel() if against else keyed[np.triu_indices(len(keyed), 1)]
    nearest, found = keyed.min(axis=1), summary["nearest"]
    if (nearest := np.sort(nearest[nearest < np.inf]) * sign).size:
        expected = [nearest.min(), np.median(nearest), nearest.mean(), nearest.max()]
        assert_allclose([found[key] for key in ("min", "median", "mean", "max")], expected)
    assert [row[name] for row in found["isolated"]] == nearest[::-1][:10].tolist()
    assert [pair[name] for pair in found["closest"]] == (
        np.sort(solid[solid < np.inf])[:10] * sign
    ).tolist()
    assert all(square[int(p["id_a"]) - 1, int(p["id_b"]) - 1] == p[name] for p in found["closest"])


def test_past_two_million_pairs_quantiles_keep_their_bound_however_it_is_cut(dissim):
    summary = summarise(dissim, mixed(4300), MIXED_SCHEMA)
    check_pairs(summary["pairs"], matrix("data.csv", MIXED_SCHEMA, layout="condensed").values)
    for options in (["-o", "m.npy", "--threads", 1], ["-o", "m.bin"], ["-o", "m.zarr"]):
        assert summarise(dissim, mixed(4300), MIXED_SCHEMA, *options) == summary


def test_a_long_tail_gets_a_second_pass(dissim):
    values = np.random.default_rng(0).lognormal(0, 3, (2100, 1))
    pairs = summarise(dissim, pd.DataFrame(values), NUMBERS, "--measure", "manhattan")["pairs"]
    check_pairs(pairs, pdist(values, "cityblock"))
    assert 0 < pairs["quantile_error"] < 0.01 * pairs["quantiles"]["0.5"] < 1e-5 * pairs["max"]


def test_infinite_values_are_written_and_counted_apart(dissim):
    schema = "measure: tanimoto_distance\ncolumns: {'*': asymmetric_binary}"
    summary = summarise(dissim, "a,b\n1,0\n0,1\n1,1\n", schema, "-o", "m.csv")
    assert pd.read_csv("m.csv", index_col=0).iloc[0].tolist() == [0, np.inf, 1]
    check_pairs(summary["pairs"], np.array([np.inf, 1, 1]))


def test_a_late_pair_with_no_finite_value_leaves_the_other_sums_right(dissim):
    rows = np.ones((70, 2))
    rows[::3, 1], rows[40], rows[50] = 0, [0, 1], [np.nan, 1]
    schema = {
        "measure": "tanimoto_distance",
        "missing": [""],
        "columns": {"*": "asymmetric_binary"},
    }
    pairs = summarise(dissim, pd.DataFrame(rows), schema)["pairs"]
    assert pairs["infinite"]
    check_pairs(pairs, matrix("data.csv", schema).values[np.triu_indices(70, 1)])


def test_substitutes_are_counted_and_described(dissim):
    data, schema = "x,c\n0,\n,q\n10,q\n", "columns: {x: numeric, c: nominal}"
    pairs = summarise(dissim, data, schema, "--undefined", "0.5")["pairs"]
    assert (pairs["undefined"], pairs["mean"]) == (1, pytest.approx(0.5))


def test_provenance_and_the_weights_used(dissim):
    summary = summarise(
        dissim, "x,c\n0,p\n5,p\n10,p\n", "balance: true\ncolumns: {x: numeric, c: nominal}"
    )
    digest = hashlib.sha256((dissim.folder / "data.csv").read_bytes()).hexdigest()
    assert summary["input"] == {"file": "data.csv", "sha256": digest, "rows": 3}
    assert (summary["format_version"], summary["measure"], summary["against"]) == (1, "gower", None)
    assert [column["weight"] for column in summary["columns"].values()] == pytest.approx([1.5, 20])
    assert (summary["columns"]["x"]["scale"], summary["columns"]["x"]["divisor"]) == ("range", 10)
