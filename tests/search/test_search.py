"""The tree and both scans give the bytes that sorting the whole matrix does."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.sparse.csgraph import connected_components

import dissim_cli as dissim
from dissim_cli.blocks.numbers import Angles
from dissim_cli.engine import regions
from dissim_cli.engine.passes import Engine, Threads
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs, prepare
from dissim_cli.search import finding, splitting
from dissim_cli.search.finding import search_all
from dissim_cli.search.linking import linked_groups
from dissim_cli.search.request import Search
from dissim_cli.search.tree import SearchTree
from dissim_cli.search.tree_search import TreeSearch
from tests.random_tables import BASIC, EVERY_TYPE, MIXED_SCHEMA, NUMBERS, mixed, random_table, seeds

LABELS = ("nominal", "symmetric_binary", "asymmetric_binary")


@pytest.fixture
def always_the_tree():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (
            ("LEAST_TREE_ROWS", 1),
            ("LEAST_TREE_QUERIES", 1),
            ("TREE_PAIR_COST", 1e-9),
        ):
            patch.setattr(finding, name, value)
        patch.setattr(splitting, "LEAF_ROWS", 32)  # so that small tables make deep trees
        patch.setattr(splitting, "UNSPLIT_ROWS", 12)
        yield


@st.composite
def searches(draw, kinds, measure="gower", similarity=False, gaps=("skip",)):
    """A job of up to 700 rows, which is a tree of two levels, and a search on it."""
    frame, schema, _ = random_table(draw(seeds), kinds, most_rows=draw(st.sampled_from([30, 700])))
    schema |= {"measure": measure, "gaps": draw(st.sampled_from(gaps))}
    against = frame[::2] if draw(st.booleans()) else None
    job = prepare(Inputs(frame, schema, against, similarity=similarity), Notes())
    values = job.matrix.to_array()
    finite = values[np.isfinite(values)]
    # A bound that some pair has exactly, since ties are where a search goes wrong.
    share = draw(st.sampled_from([None, None, 0, 0.02, 0.3]))
    within = None if share is None else np.quantile(finite, abs(similarity - share), method="lower")
    k = draw(st.sampled_from([1, 4, 16, 17, 40] + [None] * (within is not None)))
    groups = None
    if draw(st.booleans()):
        numbers = np.random.default_rng(0).integers(-1, 3, len(frame))
        groups = numbers, numbers[:: 1 if against is None else 2]
    least, apart = draw(st.sampled_from([None, 0, 0.55])), bool(groups) and draw(st.booleans())
    return job, values, Search(k, within, groups, least, apart), draw(st.sampled_from([1, 3]))


def by_sorting(job, values, search):
    left, right = (
        np.concatenate([block.observed for block in table.blocks]).T
        for table in (job.left, job.reference.compared)
    )
    weights, keyed = job.left.weights, values * job.matrix.sign
    if search.min_compared is None:
        allowed = right @ weights >= np.median(right @ weights) / 2 - 1e-9
    else:
        allowed = (left * weights) @ right.T >= search.min_compared * weights.sum() - 1e-9
    if search.within is not None:
        bound = search.within * job.matrix.sign
        allowed = allowed & (keyed <= bound + abs(bound) * 1e-12)
    if search.groups:
        mine, theirs = search.groups[0][:, None], search.groups[1]
        allowed = allowed & ((mine == theirs) != search.apart) & (mine >= 0) & (theirs >= 0)
    keyed = np.where(allowed, keyed, np.nan)
    if job.matrix.same:
        np.fill_diagonal(keyed, np.nan)
    order = np.argsort(keyed, kind="stable")[:, : search.k]
    rows, ranks = np.nonzero(~np.isnan(np.take_along_axis(keyed, order, axis=1)))
    return rows, order[rows, ranks], values[rows, order[rows, ranks]]


def check(case):
    job, values, search, threads = case
    found = search_all(job.matrix, search, Engine(Threads(threads)))
    for ours, expected in zip(found, by_sorting(job, values, search), strict=True):
        assert_array_equal(ours, expected)
        assert ours.tobytes() == expected.tobytes()


@settings(max_examples=80)
@given(searches(EVERY_TYPE))
def test_the_scans(case):
    check(case)


@settings(max_examples=40)
@given(searches(("numeric",), "euclidean"))
def test_the_scans_of_squares(case):
    check(case)


@pytest.mark.parametrize("unit", [1e-200, 1e-45, 0.1, 1e45, 1e200])
@pytest.mark.parametrize("threads", [1, 3])
def test_squares_change_no_order_at_any_magnitude(monkeypatch, unit, threads):
    monkeypatch.setattr(regions, "_LEAST_TASK_CELLS", 1)  # for several squares along a side
    table = np.random.default_rng(0).integers(5, size=(400, 6)) * unit
    job = prepare(Inputs(table, NUMBERS, measure="euclidean"), Notes())
    assert job.matrix.for_search().holds_squares == (1e-50 < unit < 1e50)
    check((job, job.matrix.to_array(), Search(5), threads))


@settings(max_examples=150)
@given(searches(BASIC, gaps=("skip", "mismatch")) | searches(EVERY_TYPE))
def test_the_tree_under_gower(always_the_tree, case):
    check(case)


@pytest.mark.parametrize(
    ("measure", "kinds", "similarity"),
    [
        ("adjusted_euclidean", BASIC, False),
        ("huang", BASIC, False),
        ("euclidean", ("numeric",), False),
        ("chebyshev", ("numeric",), False),
        ({"name": "minkowski", "p": 2.5}, ("numeric",), False),
        ("hamming", LABELS, False),
        ("simple_matching", LABELS, True),
    ],
    ids=str,
)
@settings(max_examples=25)
@given(data=st.data())
def test_the_tree_under_other_measures(always_the_tree, measure, kinds, similarity, data):
    check(data.draw(searches(kinds, measure, similarity)))


def circular_case(rows=1500):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(0, 24, (rows, 2)))
    job = prepare(Inputs(frame, {"columns": {"*": {"type": "circular", "period": 24}}}), Notes())
    return job, job.matrix.to_array(), Search(5), 2


def test_a_block_with_too_high_a_bound_is_caught(always_the_tree, monkeypatch):
    check(circular_case())
    sound = Angles.lower_bounds

    def unsound(block, rules):
        return (term._replace(weight=term.weight * 1.3) for term in sound(block, rules))

    monkeypatch.setattr(Angles, "lower_bounds", unsound)
    with pytest.raises(AssertionError):
        check(circular_case())


def test_a_box_that_is_too_tight_is_caught(always_the_tree, monkeypatch):
    def case():
        job = prepare(Inputs(mixed(1500), MIXED_SCHEMA), Notes())
        return job, job.matrix.to_array(), Search(5), 2

    check(case())
    build = SearchTree.build

    def too_tight(*arguments):
        tree = build(*arguments)
        tree.boxes.numbers[:, ::2] += 0.5
        return tree

    monkeypatch.setattr(SearchTree, "build", too_tight)
    with pytest.raises(AssertionError):
        check(case())


@pytest.fixture
def probes(monkeypatch):
    """Each probed search's work, in pairs for each query, and whether it kept the tree."""
    found, probe = [], TreeSearch.probe

    def recording(plan, *arguments):
        kept = probe(plan, *arguments)
        found.append((plan.work_per_query, kept))
        return kept

    monkeypatch.setattr(TreeSearch, "probe", recording)
    monkeypatch.setattr(finding, "TREE_PAIR_COST", 2.5)
    return found


def test_it_prunes_where_it_can_and_otherwise_scans(probes):
    random = np.random.default_rng(0)
    for table in (random.random((8000, 2)), np.ones((8000, 3)), random.random((10_000, 20))):
        dissim.neighbors(table, NUMBERS, k=2)
    assert [kept for _, kept in probes] == [True, True, False]
    assert max(work for work, kept in probes if kept) < 400


def test_a_fitted_reference_builds_its_tree_once(monkeypatch):
    builds, build = [], SearchTree.build
    monkeypatch.setattr(SearchTree, "build", lambda *given: builds.append(1) or build(*given))
    frame = mixed(5000, missing=0)
    reference = dissim.fit(frame, MIXED_SCHEMA)
    assert [reference.neighbors(frame.iloc[row], k=1)["neighbor"][0] for row in (7, 8)] == [7, 8]
    reference.neighbors(k=1)
    assert len(builds) == 1


@pytest.mark.parametrize("least_tree_rows", [1, 10**9])
@pytest.mark.parametrize("within", [0, 0.03, 0.06, 0.3])
def test_linked_groups_are_the_connected_components(monkeypatch, least_tree_rows, within):
    monkeypatch.setattr(finding, "LEAST_TREE_ROWS", least_tree_rows)
    monkeypatch.setattr(finding, "TREE_PAIR_COST", 1e-9)
    frame = mixed(400, missing=0)[["x0", "x1", "c0"]].round(1)
    schema = {"columns": {"x*": "numeric", "c0": {"type": "nominal", "weight": 0.2}}}
    matrix = prepare(Inputs(pd.concat([frame] * 3, ignore_index=True), schema), Notes()).matrix
    expected = connected_components(matrix.to_array() <= within * (1 + 1e-12))[1]
    found = linked_groups(matrix, within, Engine())
    assert_array_equal(pd.factorize(found)[0], pd.factorize(expected)[0])


def test_a_thin_row_joins_a_group_and_links_none():
    frame = pd.DataFrame({"x0": [0, 0, 9, 9, None], "x1": [0, 0, 9, 9, None], "c0": "p"})
    matrix = prepare(Inputs(frame, MIXED_SCHEMA), Notes()).matrix
    assert linked_groups(matrix, 0.1, Engine()).tolist() == [0, 0, 1, 1, 0]
    assert linked_groups(matrix, 0.1, Engine(), min_compared=0).tolist() == [0] * 5


def test_bands_of_rows_come_in_order(monkeypatch):
    job = prepare(Inputs(mixed(900), MIXED_SCHEMA), Notes())
    monkeypatch.setattr(finding, "_MOST_HELD", 500)
    monkeypatch.setattr(finding, "_BAND_LINES", 2000)
    for search in (Search(3), Search(None, 0.1)):
        check((job, job.matrix.to_array(), search, 2))
