import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import dissim_cli
from dissim_cli.analysis.checks.run import Checker
from dissim_cli.engine.passes import Engine, Threads
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs, prepare
from tests.analysis.checks.running import outcome
from tests.random_tables import MIXED_SCHEMA, mixed
from tests.strategies import tables


def drift(data, reference, alpha=0.01, seed=0):
    job = prepare(
        Inputs(data, MIXED_SCHEMA | {"checks": [{"drift": {"alpha": alpha}}]}, reference), Notes()
    )
    return Checker(job, job.schema.checks, Engine(Threads(1)), seed=seed).run()[0]


@pytest.mark.parametrize(
    ("change", "columns"),
    [
        ({"x1": lambda f: f["x1"] + 1}, ["x1"]),
        ({"c0": "p"}, ["c0"]),
        ({"x2": None}, ["x2"]),
        ({"c1": "new"}, ["c1"]),
    ],
)
def test_drift_names_the_column(change, columns):
    assert drift(mixed(150, 1), mixed(200)).passed
    assert drift(mixed(150, 1).assign(**change), mixed(200)).extra["columns"] == columns


def test_drift_sees_columns_that_stop_varying_together():
    def table(seed):
        frame = mixed(400, seed, missing=0)
        return frame.assign(x1=frame["x0"], c1=frame["c0"], c2=frame["c0"])

    random = np.random.default_rng(0)
    found = drift(table(1).apply(lambda column: random.permutation(column.to_numpy())), table(0))
    assert (found.extra["whole"], found.extra["columns"]) == (True, [])


def test_drift_fails_about_as_often_as_alpha_says():
    splits = (mixed(60).sample(frac=1, random_state=seed) for seed in range(200))
    failures = sum(
        not drift(rows[:30], rows[30:], 0.2, seed).passed for seed, rows in enumerate(splits)
    )
    assert 26 <= failures <= 55  # 99% of a binomial with n = 200 and p = 0.2


def people(rows, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "income": random.lognormal(10.5, 0.5, rows).round(),
            "weight": random.normal(70, 12, rows).round(1),
            "job": random.choice(["clerk", "cook", "nurse"], rows),
            "left": random.choice(["Yes", "No"], rows),
        }
    )


PEOPLE = {
    "income": "numeric",
    "weight": "numeric",
    "job": "nominal",
    "left": {"type": "symmetric_binary", "weight": 0},
}


@pytest.mark.parametrize(
    ("column", "share", "change", "words"),
    [
        ("income", 0.05, lambda cells: cells / 1000, "outside the reference's range"),
        ("income", 0.03, lambda cells: -cells, "outside the reference's range"),
        ("weight", 0.03, lambda cells: cells * 2.2046, "outside the reference's range"),
        ("weight", 0.03, lambda cells: 70, "went from"),
        ("weight", 0.03, lambda cells: np.nan, "missing cells went from 0% to 3%"),
        (
            "job",
            0.05,
            lambda cells: "ERROR",
            '250 rows with a label that the reference lacks ("ERROR")',
        ),
        ("left", 1, lambda cells: "No", "to 100%"),
    ],
)
def test_a_fault_in_a_few_rows_fails(column, share, change, words):
    data = people(5000, 1)
    data[column] = data[column].mask(data.index < share * 5000, change(data[column]))
    found = outcome("drift", data, PEOPLE, people(10_000, 0))
    assert found.extra["columns"] == [column]
    assert words in found.findings[0]


def test_it_says_how_a_column_moved():
    reference = pd.DataFrame({"x": np.minimum(np.arange(1000), 990)})
    found = outcome("drift", np.minimum(reference + 200, 990), {"x": "numeric"}, reference)
    assert found.findings[0].startswith('column "x": median 499 to 699; 20% of rows, among rows')


@given(*[st.lists(st.integers(0, 9), min_size=30, max_size=60)] * 2)
def test_the_share_is_the_kolmogorov_smirnov_distance(mine, theirs):
    found = outcome("drift", np.array([mine]).T, {"*": "numeric"}, np.array([theirs]).T)
    distance = stats.ks_2samp(mine, theirs, method="asymp").statistic
    assert list(found.extra["shares"].values()) == [pytest.approx(distance)]


def test_the_share_of_labels_is_the_total_variation_with_missing_as_a_state():
    data = pd.DataFrame({"c": ["p"] * 30 + ["q"] * 60 + [None] * 10})
    reference = pd.DataFrame({"c": ["p"] * 50 + ["q"] * 50})
    assert outcome("drift", data, {"c": "nominal"}, reference).extra["shares"] == {
        "c": pytest.approx(0.2)
    }


@pytest.mark.parametrize(
    ("moved", "tolerance", "passed"),
    [(50, "1%", True), (50, 0, False), (100, "1%", False), (2000, "21%", True)],
)
def test_a_significant_change_must_reach_the_tolerance(moved, tolerance, passed):
    reference, data = (pd.DataFrame({"c": np.arange(10_000) < n}) for n in (1, 1 + moved))
    found = outcome({"drift": {"tolerance": tolerance}}, data, {"c": "nominal"}, reference)
    assert (found.passed, found.value < 0.01) == (passed, True)


def test_unseen_values_fail_below_the_tolerance():
    data = people(10_000, 1)
    data.loc[:39, "job"] = "ERROR"
    assert outcome("drift", data, PEOPLE, people(10_000, 0)).extra["columns"] == ["job"]


@pytest.mark.parametrize(
    ("labels", "shift", "passed"), [(10**9, 0, True), (800, 0, True), (800, 300, False)]
)
def test_new_labels_are_judged_by_how_many_are_rare(labels, shift, passed):
    mine, theirs = np.random.default_rng(0).integers(labels, size=(2, 2000, 1))
    assert outcome("drift", mine + shift, {"*": "nominal"}, theirs).passed == passed


def test_small_moves_of_many_labels_add_up():
    shares = np.tile([0.75, 1.25], 100) / 200
    random = np.random.default_rng(0)
    mine, theirs = (random.choice(200, (10_000, 1), p=p) for p in (shares, None))
    assert outcome("drift", mine, {"*": "nominal"}, theirs).extra["columns"]


@pytest.mark.parametrize(
    ("entry", "healthy", "broken", "words"),
    [
        ("datetime", ["2024-01-01", "2024-03-01"], "2025-01-01", '"2024-01-01" to "2024-03-01"'),
        ({"type": "numeric", "transform": "log", "scale": "rank"}, [1, 10], 0.5, "1 to 10 (0.5)"),
        (
            {"type": "ordinal", "levels": ["a", "b", "c"], "scale": "podani"},
            "ac",
            "b",
            'lacks ("b")',
        ),
        ({"type": "circular", "period": 24}, [1, 23], 12, "12"),
        ("set", ["a,b", "b"], "b,z", '"z" went from 0% to 50%'),
        ("text", ["some words", "others"], "lorem", '"lorem" went from 0% to 50%'),
    ],
)
def test_every_type_is_tested_and_described_in_its_own_terms(entry, healthy, broken, words):
    reference = pd.DataFrame({"x": list(healthy) * 50})
    data = pd.DataFrame({"x": [broken, broken, *healthy] * 25})
    assert outcome("drift", reference, {"x": entry}, reference).passed
    assert words in outcome("drift", data, {"x": entry}, reference).findings[0]


@pytest.mark.parametrize(
    "entry", [{"type": "geo", "lat": "a", "lon": "b"}, {"type": "shares", "columns": ["a", "b"]}]
)
def test_each_part_of_an_attribute_is_tested(entry):
    reference = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (200, 2)), columns=["a", "b"])
    found = outcome("drift", reference.assign(b=reference["b"] * 9), {"x": entry}, reference)
    assert '"b" median' in found.findings[0] or '"a" median' in found.findings[0]


def test_under_30_rows_it_cannot_be_evaluated():
    assert outcome("drift", people(30, 1), PEOPLE, people(30, 0)).passed
    for sizes in ((29, 1000), (1000, 29)):
        with pytest.raises(dissim_cli.InputError, match="29 rows, too few"):
            outcome("drift", people(sizes[0], 1), PEOPLE, people(sizes[1], 0))


@given(tables())
def test_a_table_has_not_drifted_from_its_own_rows(table):
    frame, schema, _ = table
    checks = {"checks": [{"drift": {"tolerance": 0}}, "unseen"]}
    data, reference = (pd.concat([frame] * times, ignore_index=True) for times in (15, 20))
    verdict = dissim_cli.check(data, schema | checks, reference)
    assert verdict.passed
    assert max(verdict.checks[0].extra["shares"].values()) == pytest.approx(0)
