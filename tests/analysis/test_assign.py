import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

from dissim_cli import InputError, assign, cluster, matrix
from tests.analysis.test_clusters import read
from tests.conftest import STORED
from tests.random_tables import BASIC, EVERY_TYPE, MIXED_SCHEMA, mixed, random_table
from tests.strategies import tables

VERSION_1, VERSION_2 = STORED / "version_1", STORED / "version_2"


def assert_repeats(frame, found, rows=slice(None)):
    again = assign(frame.iloc[rows], json.loads(json.dumps(found.attrs["model"])))
    expected = found.drop(columns="silhouette").iloc[rows].reset_index(drop=True)
    assert_frame_equal(again, expected, check_exact=True)


@pytest.mark.parametrize("method", ["pam", "kmeans", "kprototypes"])
def test_the_clustered_rows_get_their_own_clusters_in_any_batch(method):
    frame = mixed(200, missing=0.2).round(0).assign(c3=[f"rare {row // 2}" for row in range(200)])
    schema = {"columns": {"c3": {"type": "nominal", "weight": "levels"}, **MIXED_SCHEMA["columns"]}}
    found = cluster(frame, schema, 5, method=method, model=True, undefined=1)
    for rows in (slice(None), slice(None, None, -7), slice(3, 4)):
        assert_repeats(frame, found, rows)


@settings(max_examples=25)
@given(tables(BASIC[:4], most_rows=10), st.sampled_from(["pam", "kmeans", "kprototypes"]))
def test_so_do_those_of_any_table(table, method):
    frame, schema, _ = table
    try:
        found = cluster(frame, schema, 2, method=method, model=True, undefined=1)
    except InputError:
        assume(False)
    again = assign(frame[::-1], found.attrs["model"])
    assert_array_equal(again["cluster"], found["cluster"][::-1])


def test_a_model_holds_every_type():
    parts = [random_table(5, [kind], most_rows=60, missing=0.1) for kind in EVERY_TYPE]
    frame = pd.concat([part[0] for part in parts], axis=1)
    frame["name"] = [f"someone {row**3}" for row in frame.index]
    frame["print"] = [f"{row * 37 % 256:08b}" for row in frame.index]
    columns = {name: entry for part in parts for name, entry in part[1]["columns"].items()}
    schema = {"missing": [], "columns": columns | {"name": "text", "print": "bits"}}
    assert_repeats(frame, cluster(frame, schema, 3, model=True), slice(1, None, 2))


@pytest.mark.parametrize("measure", ["mahalanobis", "jaccard"])
def test_a_model_holds_its_measure(measure):
    frame = pd.DataFrame(np.random.default_rng(0).poisson(2, (40, 6)) * 1.0)
    options = {"measure": measure, "presence": measure == "jaccard", "sqrt": measure == "jaccard"}
    assert_repeats(frame, cluster(frame, k=3, model=True, **options), slice(5, 25))


@pytest.mark.parametrize("options", [{"k": 4, "method": "average"}, {"within": 0.2}])
def test_other_methods_go_by_the_nearest_representative(options):
    old, new = mixed(60), mixed(30, seed=1)
    found = cluster(old, MIXED_SCHEMA, model=True, **options)
    representatives = found.groupby("cluster")["representative"].first()
    values = matrix(new, MIXED_SCHEMA, against=old).values[:, representatives]
    assigned = assign(new, found.attrs["model"])
    assert_array_equal(assigned["cluster"], values.argmin(axis=1) + 1)
    assert_array_equal(assigned["dissimilarity"], values.min(axis=1))
    notes = " ".join(assigned.attrs["notes"])
    assert ("within" in options) == (
        f"{(values.min(axis=1) > 0.2).sum()} rows with no rep" in notes
    )


@pytest.mark.parametrize("method", ["pam", "kmeans", "kprototypes"])
def test_a_model_says_that_it_holds_rows_and_holds_no_others(dissim, method):
    frame = mixed(90).assign(c3=[f"p{row}@example.org" for row in range(90)])
    options = "--method", method, "-k", 2, "--model", "m.json", "-o", "c.csv"
    assert (
        "holds its representatives' rows"
        in dissim.on(frame, MIXED_SCHEMA, "cluster", *options).stderr
    )
    text = (dissim.folder / "m.json").read_text()
    assert "holds its representatives' rows" in text
    assert text.count("@example.org") <= (4 if method == "kprototypes" else 2)

    frame.loc[0, "x1":] = None
    said = dissim(
        "assign", dissim.write("new.csv", frame), "--model", "m.json", "--keep", "x0", "-o", "a.csv"
    )
    assert '1 thin row, with under half of the usual cells to go by: "1"' in said.stderr
    assert list(read("a.csv")) == ["id", "cluster", "representative", "dissimilarity", "x0"]
    assert_array_equal(read("a.csv")["cluster"][1:], read("c.csv")["cluster"][1:])


@pytest.mark.parametrize(
    ("entry", "measure"),
    [("nominal", "hamming"), ("set", "gower"), ({"type": "text", "compare": "words"}, "gower")],
)
def test_rare_labels_of_any_kind_are_forgotten_and_change_no_value(entry, measure):
    names = [f"group{row % 3},secret{row // 2}" for row in range(60)]
    frame = mixed(60, missing=0)[["c0", "c1"]].assign(name=names)
    schema = {"measure": measure, "columns": {"c*": "nominal", "name": entry}}
    found = cluster(frame, schema, 3, model=True)
    needed = {f"secret{row // 2}" for row in found["representative"]}
    assert set(re.findall(r"secret\d+", json.dumps(found.attrs["model"]))) == needed
    assert_repeats(frame, found)


def test_what_version_2_stored_still_opens():
    table, schema = VERSION_1 / "table.csv", VERSION_1 / "schema.yaml"
    stored = json.loads((VERSION_2 / "clusters_pam.json").read_text())
    rows = [int(entry["representative"]) - 1 for entry in stored["clusters"]]
    values = matrix(table, schema).values[:, rows]
    found = assign(table, VERSION_2 / "clusters_pam.json")
    assert_array_equal(found["cluster"], values.argmin(axis=1) + 1)
    assert_allclose(found["dissimilarity"], values.min(axis=1))

    # At a solution of K-means, every row is nearest to the mean of its own cluster.
    frame, found = pd.read_csv(table), assign(table, VERSION_2 / "clusters_kmeans.json")
    numbers = pd.get_dummies(frame["colour"]) * 0.5**0.5
    numbers["x"] = frame["x"] / frame["x"].std()
    means = numbers.groupby(found["cluster"]).mean().to_numpy()
    nearest = ((numbers.to_numpy()[:, None] - means) ** 2).sum(axis=2).argmin(axis=1)
    assert_array_equal(found["cluster"], nearest + 1)
    assert len(means) == 3


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        (["kind"], "dissim delta-machine", "not a model from `cluster"),
        (["format_version"], 3, "upgrade"),
        (["clusters"], [], "damaged"),
        (["clusters", 0, "cluster"], 7, "damaged"),
        (["centres"], None, "damaged"),
        (["centres", "clusters", 0], 99, "damaged"),
        (["centres", "indicators"], {}, "damaged"),
        (["centres", "encoded", 0, "values", 0], None, "damaged"),
        (["centres", "encoded", 0, "values"], [1.0], "damaged"),
        (["representatives", "encoded", 1, "codes", 0], -5, "damaged"),
        (["scales", "x", "spread"], None, "damaged"),
        (["scales", "x", "spread"], -1, "damaged"),
        (["schema"], None, "damaged"),
    ],
)
def test_unusable_models(path, value, words):
    part = model = json.loads((VERSION_2 / "clusters_kmeans.json").read_text())
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    with pytest.raises(InputError, match=words):
        assign(VERSION_1 / "table.csv", model)


def test_both_fixes_for_a_column_that_new_rows_lack_work():
    old = pd.DataFrame({"age": [20, 21, 60, 61], "left": ["yes", "yes", "no", "no"]})
    new = pd.DataFrame({"age": [61, 20]})

    def model(weight):
        columns = {"age": "numeric", "left": {"type": "nominal", "weight": weight}}
        return cluster(old, {"columns": columns}, k=2, model=True).attrs["model"]

    with pytest.raises(InputError, match=r'(?s)no column "left".*may be blank.*`weight: 0`'):
        assign(new, model(1))
    for found in assign(new.assign(left=""), model(1)), assign(new, model(0)):
        assert (old["age"][found["representative"]] > 40).tolist() == [True, False]


def test_a_cut_file_is_no_model(dissim):
    cut = dissim.write("m.json", (VERSION_2 / "clusters_pam.json").read_bytes()[:900])
    said = dissim("assign", VERSION_1 / "table.csv", "--model", cut, "-o", "a.csv", exit_code=2)
    assert "or is damaged" in said.stderr
    assert dissim.files() == ["m.json"]


@pytest.mark.parametrize(
    "columns",
    [
        {"column_1": "ignore", "column_2": "ignore", "*": "numeric"},
        {"home": {"type": "geo", "lat": "lat", "lon": "lon", "weight": 0}, "x": "numeric"},
    ],
)
def test_a_model_finds_the_fields_of_a_file_with_no_header(dissim, columns):
    data = dissim.write("data.csv", "5,5,0\n5,6,1\n6,5,2\n5,5,10\n6,6,9\n")
    schema = {"csv": {"header": False}, "columns": columns}
    model = cluster(data, schema, 2, model=True).attrs["model"]
    found = assign(dissim.write("new.csv", "9,9,3\n"), model)
    assert found.iloc[0].tolist() == ["1", 1, "2", pytest.approx(0.2)]
