"""Whether one column has drifted, and how."""

import numpy as np

from dissim_cli.analysis.checks.drift.column_tests import RARE, missing_test, value_tests
from dissim_cli.analysis.checks.values import ItemValues, OrderedValues, Values, values_of
from dissim_cli.arrays import Ints
from dissim_cli.frozen import frozen
from dissim_cli.jobs.job import Job

_SLACK = 1e-9


@frozen
class ColumnDrift:
    p_value: float
    """It allows for all of the column's tests."""
    share: float
    """The least share of rows that would have to change."""
    changes: list[str]
    """What makes the column fail, if anything does."""
    rows: Ints
    """Rows of DATA where the surplus lies."""


def column_drift(job: Job, name: str, level: float, tolerance: float) -> ColumnDrift:
    """A change counts if its p-value is at most `level`, and it is new or `tolerance` or more."""
    mine, theirs = (~t.attributes.column(name).observed[0] for t in (job.data, job.reference))
    n, m = len(mine) - int(mine.sum()), len(theirs) - int(theirs.sum())
    parts, tests = values_of(job, name), list(missing_test(mine, theirs))
    if n and m:
        tests += [test for values in parts for test in value_tests(values, n, m)]
    share = max(_distance(values, len(mine), len(theirs)) for values in parts)
    share = max(share, abs(n / len(mine) - m / len(theirs)))

    changes, rows = dict[str, str](), np.empty(0, np.int64)
    for test in tests:
        shares = test.shares * (1 if test.topic == "missing" else n / len(mine))
        is_large = np.minimum(shares, share) >= tolerance - _SLACK
        failing = np.flatnonzero((test.p_values * len(tests) <= level) & (is_large | test.new))
        if len(failing) and test.topic not in changes:
            worst = int(failing[shares[failing].argmax()])
            changes[test.topic], surplus = test.explain(worst)
            rows = rows if len(rows) else np.flatnonzero(surplus)
            if test.topic == "unseen":  # each such row must change, whatever the distance says
                share = max(share, float(shares[worst]))
    p_value = min(float(test.p_values.min()) for test in tests) * len(tests)
    return ColumnDrift(min(p_value, 1), share, list(changes.values()), rows)


def _distance(values: Values, n: int, m: int) -> float:
    """Kolmogorov-Smirnov for ordered values, and total variation for labels. Missing is a state."""
    mine, theirs = values.counts
    surplus = mine / n - theirs / m
    if isinstance(values, OrderedValues):
        up_to = np.cumsum(surplus)
        return float(np.abs([up_to, surplus.sum() - up_to]).max(initial=0))
    if isinstance(values, ItemValues):
        return float(np.abs(surplus).max())
    # Rare labels count as one, or two samples of a column of names would differ in every row.
    is_rare = mine + theirs < RARE
    moved = np.abs(surplus[~is_rare]).sum() + abs(surplus[is_rare].sum()) + abs(surplus.sum())
    return float(moved / 2)
