"""Drafts for a measure, and the schema of a table that comes with none."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

import dissim_cli
from dissim_cli import InputError
from tests.drafting.drafts import draft, draft_column, drafted_values

COUNTS = np.array([[1, 0, 3, 2, 1], [0, 2, 1, 2, 1], [1, 2, 0, 2, 1], [0, 0, 7, 2, 1]])


def awkward(rows=40):
    """With every type that only Gower takes."""
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "size": random.normal(size=rows),
            "lat": random.uniform(40, 50, rows),
            "lon": random.uniform(0, 10, rows),
            "month": random.integers(1, 13, rows),
            "day": random.choice(["Mon", "Tue", "Fri", "Sun"], rows),
            "tags": random.choice(["a|b", "b|c", "a", "c|a|b"], rows),
            "name": [f"Firm {chr(97 + at % 26) * (2 + at // 26)}" for at in range(rows)],
            "sold": np.resize(["yes", "no"], rows),
        }
    )


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("bray_curtis", pdist(COUNTS, "braycurtis")),
        ("cosine", pdist(COUNTS, "cosine")),
        ("jaccard", pdist(COUNTS > 0, "jaccard")),
        ("hamming", pdist(COUNTS, "hamming") * 5),
    ],
)
def test_no_column_of_a_matrix_is_lost_or_retyped(dissim, measure, expected):
    frame = pd.DataFrame(COUNTS, columns=list("abcde"))
    assert_allclose(drafted_values(dissim, frame, measure=measure), expected)
    assert list(draft(dissim, frame, measure=measure)[0]["columns"]) == ["*"]
    for table in (COUNTS, frame, frame.assign(site=list("wxyz"))):
        found = dissim_cli.matrix(table, measure=measure, layout="condensed")
        assert_allclose(found.values, expected)


@pytest.mark.parametrize(
    ("measure", "cells", "expected"),
    [
        ("euclidean", ["Yes", "No"], {"type": "ordinal", "levels": ["no", "yes"]}),
        ("euclidean", ["oak", "ash", "elm"], "ignore"),
        ("euclidean", ["2024-01-05", "2024-02-01"], {"type": "datetime", "scale": "range"}),
        ("bray_curtis", [-1.5, 2, 7], "ignore"),
        ("jaccard", ["yes", "no"], "asymmetric_binary"),
        ("jaccard", ["male", "female"], "ignore"),
        ("hamming", ["low", "medium", "high"], "nominal"),
    ],
)
def test_a_column_takes_a_type_that_the_measure_does(dissim, measure, cells, expected):
    assert draft_column(dissim, "v", cells, measure=measure)[0] == expected


def test_mahalanobis_leaves_out_what_follows_from_other_columns(dissim):
    values = np.random.default_rng(0).integers(10, 99, (30, 3))
    frame = pd.DataFrame(values, columns=list("abc"))
    frame.insert(2, "both", frame.a + frame.b)
    found = drafted_values(dissim, frame, measure="mahalanobis")
    assert_allclose(found, pdist(values, "mahalanobis"))


def test_a_measure_that_suits_no_column_is_refused(dissim):
    with pytest.raises(InputError, match="no column that euclidean can compare"):
        draft(dissim, "a,b\noak,red\nash,blue\noak,grey\n", measure="euclidean")


@pytest.mark.parametrize("method", ["kmeans", "kprototypes"])
def test_a_method_with_its_own_measure_needs_no_schema(method):
    assert dissim_cli.cluster(awkward(), k=2, method=method)["cluster"].nunique() == 2


def test_the_delta_machine_needs_no_schema():
    model = dissim_cli.delta_fit(awkward(), target="sold", k=2, penalty=0.1)
    assert len(dissim_cli.delta_predict(awkward(), model)) == 40


def test_presences_need_no_schema():
    frame = pd.DataFrame(COUNTS, columns=list("abcde")).assign(site=list("wxyz"))
    found = dissim_cli.matrix(frame, measure="jaccard", presence=True, layout="condensed")
    assert_allclose(found.values, pdist(COUNTS > 0, "jaccard"))


@pytest.mark.parametrize("measure", [None, "euclidean", "bray_curtis", "hamming"])
def test_a_float_column_is_numeric_or_is_named_in_a_note(measure):
    rows = np.arange(60.0)
    frame = awkward(60).assign(
        row=rows,
        user_id=rows * 3,
        flag=rows % 2,
        one=1.0,
        empty=np.nan,
        zip=10001 + rows % 3,
        when=20240101 + rows % 9,
        hour=rows % 24,
    )
    result = dissim_cli.fit(frame, measure=measure)
    types = {
        run_name: run.attribute.name for run in result._job.fitted.runs for run_name in run.names
    }
    for name in frame.select_dtypes(float):
        assert types.get(name) == "numeric" or any(f'"{name}"' in note for note in result.notes)


def test_entries_of_the_mapping_can_be_edited_one_by_one():
    frame = pd.DataFrame({"a": [1.5, 2, 7, -999], "b": [3, 2.5, 7, -999]})
    columns = dissim_cli.draft_schema(frame)["columns"]
    columns["a"]["missing"].append(7)
    assert columns["b"] == {"type": "numeric", "missing": [-999]}
