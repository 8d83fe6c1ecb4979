"""The loop for tables that are mostly 0 gives what the dense loops give."""

import pickle
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

import dissim_cli as dissim
from dissim_cli.blocks.sparse_array import SparseArray
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs, prepare
from dissim_cli.measuring.catalogue import BY_NAME
from tests.strategies import sparse_arrays

# One of each kind: a norm, a ratio of sums, centred rows, prepared rows, and the other families.
CASES = [
    ("euclidean", "numeric"),
    ("bray_curtis", "numeric"),
    ("pearson", "numeric"),
    ("horn", "numeric"),
    ("gower", "numeric"),
    ("gower", "asymmetric_binary"),
    ("simple_matching", "asymmetric_binary"),
]


def matrix(takes_sparse_loop, *arguments):
    with patch("dissim_cli.measuring.families.sparse_loop_pays", lambda *_: takes_sparse_loop):
        return dissim.matrix(*arguments).values


def is_sparse(table, measure, against=None):
    schema = {"measure": measure, "columns": {"*": "numeric"}}
    return prepare(Inputs(table, schema, against), Notes()).config.sparse


@pytest.fixture(scope="module")
def counts():
    random = np.random.default_rng(0)
    return (random.random((300, 600)) < 0.02) * random.integers(1, 9, (300, 600)) * 0.1


def check_against_dense(measure, kind, data):
    record = BY_NAME[measure if isinstance(measure, str) else measure["name"]]
    cells = data.draw(sparse_arrays(negative=not record.non_negative))
    weight = 3
    if kind == "numeric":
        scales = ["none", "max_abs"] + ["range", "zscore"] * (not record.non_negative)
        entry, weight = {"type": kind, "scale": data.draw(st.sampled_from(scales))}, 0.3
    else:
        entry, cells = {"type": kind}, np.where(np.isnan(cells), np.nan, cells != 0)
    weights = {"0": entry | {"weight": weight}, "*": entry}
    schema = {"measure": measure, "missing": [], "columns": weights}

    found = matrix(True, sparse.csr_array(cells), schema)
    assert_allclose(found, matrix(False, cells, schema), rtol=1e-12, atol=1e-12)
    assert_array_equal(found, found.T)
    assert not (found < 0).any()
    assert not found[(cells[:, None] == cells).all(axis=2)].any()

    query, reference = cells[-2:], cells[:-1]
    found = matrix(True, query, schema, sparse.csr_array(reference))
    assert_allclose(found, matrix(False, query, schema, reference), rtol=1e-12, atol=1e-12)
    alone = matrix(True, sparse.csr_array(query[:1]), schema, sparse.csr_array(reference))
    assert_array_equal(alone, found[:1])


@pytest.mark.parametrize(("measure", "kind"), CASES)
@settings(max_examples=30)
@given(st.data())
def test_sparse_equals_dense(measure, kind, data):
    check_against_dense(measure, kind, data)


def test_rows_that_nearly_cancel_keep_their_digits():
    cells = np.zeros((4, 20))
    cells[:2, 0], cells[1, 1], cells[2, 2:4] = 1e9, 1e-3, (3e200, 4e200)
    found = matrix(True, cells, {"measure": "euclidean", "columns": {"*": "numeric"}})
    assert_allclose([found[0, 1], found[2, 3]], [1e-3, 5e200], rtol=1e-15)


def test_the_reference_alone_chooses_the_loop(counts):
    full = np.ones_like(counts)
    assert is_sparse(counts, "cosine") and is_sparse(sparse.csr_array(counts), "cosine")
    assert is_sparse(full, "cosine", counts)
    assert not is_sparse(counts, "cosine", full)
    assert not is_sparse(counts[:, :50], "cosine")
    assert not is_sparse(counts, "spearman")


def test_threads_and_tiles_change_no_byte(counts):
    reference = sparse.csr_array(np.tile(counts, (15, 1)))  # more than one tile across
    one, three = (
        dissim.matrix(counts, None, reference, measure="bray_curtis", threads=threads).values
        for threads in (1, 3)
    )
    assert_array_equal(one, three)
    assert_array_equal(one[:, :300], one[:, -300:])
    assert_allclose(one[:, :300], cdist(counts, counts, "braycurtis"), atol=1e-12)


@pytest.mark.parametrize(
    "keys",
    [
        {"measure": "bray_curtis", "normalize": "wisconsin"},
        {"measure": "euclidean", "scale": "iqr"},
        {"columns": {"*": {"type": "numeric", "transform": "sqrt", "range": [0, 1]}}},
        {"columns": {"*": {"type": "asymmetric_binary", "above": 0.2}}},
    ],
)
def test_a_sparse_matrix_is_never_expanded(counts, keys):
    schema, table = {"columns": {"*": "numeric"}} | keys, sparse.csr_array(counts)
    expected = matrix(False, counts[:40], schema, counts)
    with (
        patch("dissim_cli.blocks.sparse_array.MOST_EXPANDED_BYTES", counts.size // 10),
        patch("dissim_cli.measuring.sparsity._MOST_DENSE_CELLS", counts.size // 10),
    ):
        reference = pickle.loads(pickle.dumps(dissim.fit(table, schema)))
        assert_allclose(reference.matrix(table[:40]).values, expected, atol=1e-12)
        assert len(dissim.compute(table, schema).summary["columns"]) == 600
        assert len(dissim.neighbors(table, schema, k=2)) == 600


@pytest.mark.parametrize("keys", [{"measure": "spearman"}, {"balance": True}])
def test_a_job_that_needs_every_cell_is_refused_past_a_limit(keys):
    table = sparse.csr_array(([1.0], ([0], [0])), shape=(100_000, 20_000))
    with pytest.raises(dissim.InputError, match="all 2,000,000,000 cells of a sparse table"):
        dissim.neighbors(table, {"columns": {"*": "numeric"}} | keys)


def test_columns_of_a_sparse_matrix(counts):
    found = dissim.matrix(sparse.csr_array(counts.T), measure="euclidean", between="columns")
    assert_allclose(found.values, cdist(counts, counts), atol=1e-12)


@given(sparse_arrays())
def test_a_sparse_array_holds_its_cells(cells):
    listed, places = SparseArray.of(cells), np.array([3, 0, 3])
    assert_array_equal(listed.transposed.dense(), cells.T)
    assert_array_equal(listed.take(places).dense(), cells[:, places])
    assert_array_equal(listed.reduce(np.fmax), np.fmax.reduce(cells, axis=1))
