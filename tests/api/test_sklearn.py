import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import DBSCAN, HDBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from dissim_cli.sklearn import Dissimilarities, NeighborsGraph

SCHEMA = {"columns": {"x": "numeric", "y": "numeric", "kind": "nominal"}}
GROUPS = np.repeat([0, 1, 2], 30)


@pytest.fixture(scope="module")
def frame():
    x, y = GROUPS * 10 + np.random.default_rng(0).random((2, 90))
    return pd.DataFrame({"x": x, "y": y, "kind": np.array(list("abc"))[GROUPS]})


@parametrize_with_checks([Dissimilarities(), NeighborsGraph(k=3)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_cross_validation_in_other_processes(frame):
    model = make_pipeline(Dissimilarities(SCHEMA, similarity=True), SVC(kernel="precomputed"))
    assert cross_val_score(model, frame, GROUPS, cv=3, n_jobs=2).tolist() == [1, 1, 1]


def test_grid_search(frame):
    model = make_pipeline(NeighborsGraph(SCHEMA), KNeighborsClassifier(metric="precomputed"))
    grid = {"neighborsgraph__k": [5, 15], "neighborsgraph__measure": [None, "huang"]}
    search = GridSearchCV(model, grid, cv=3, error_score="raise").fit(frame, GROUPS)
    assert_array_equal(search.predict(frame[["kind", "y", "x"]]), GROUPS)


@pytest.mark.parametrize(
    ("transformer", "clusterer"),
    [
        (Dissimilarities(SCHEMA), DBSCAN(0.1, metric="precomputed")),
        (NeighborsGraph(SCHEMA, None, within=0.1), DBSCAN(0.1, metric="precomputed")),
        (Dissimilarities(), HDBSCAN(20, metric="precomputed", copy=True)),
        (NeighborsGraph(SCHEMA, 35, symmetric=True), HDBSCAN(20, metric="precomputed", copy=True)),
    ],
)
def test_density_clustering(frame, transformer, clusterer):
    labels = make_pipeline(transformer, clusterer).fit_predict(frame)
    assert adjusted_rand_score(GROUPS, labels) == 1


def test_the_graph_is_that_of_scikit_learn():
    train, test = np.random.default_rng(0).random((2, 30, 4))
    ours, theirs = NeighborsGraph(k=4, measure="euclidean"), KNeighborsTransformer(n_neighbors=4)
    for method, table in (("fit_transform", train), ("transform", test)):
        found, expected = (getattr(transformer, method)(table) for transformer in (ours, theirs))
        assert_array_equal(found.indices, expected.indices)
        assert_allclose(found.data, expected.data, atol=1e-12)
