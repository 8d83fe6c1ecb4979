"""The check that synthetic rows are no nearer to their training rows than to other real ones."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dissim_cli.analysis.checks import requirements
from dissim_cli.analysis.checks.context import Context
from dissim_cli.analysis.checks.matching import Closest, pair_findings
from dissim_cli.analysis.checks.outcome import Outcome
from dissim_cli.analysis.checks.phrases import percent
from dissim_cli.arrays import Array, Floats, Mask
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.schema.checks import Memorization
from dissim_cli.search.request import Found, Search
from dissim_cli.text import figure, plural
from dissim_cli.wording import argument

_LEVEL = 0.01
_MANY_TIED = 8
"""A row with this many equally near rows points to none of them."""


class _Evidence(NamedTuple):
    share: float
    """Of rows that are nearer to the reference, with each tie shared out among the tied rows."""
    p_value: float


def evaluate(check: Memorization, context: Context) -> Outcome:
    job, count = context.job, context.job.data.rows
    tables = _real_tables(check, context)
    sizes = [table.rows for table in tables]
    by_chance = sizes[0] / sum(sizes)

    # Thin rows count too: a missing cell makes nothing look close here, and a copy is a copy.
    search = Search(_MANY_TIED, min_compared=context.min_compared or 0)
    found = [context.matcher.search_strictly(job.config, job.left, t, search) for t in tables]
    trained, untrained = (Closest.of(lines, count) for lines in found)
    tied = _are_equal(trained.values, untrained.values)
    nearer = (trained.values < untrained.values) & ~tied
    share = float(nearer.sum() + tied.sum() * by_chance) / count
    evidence = _evidence(found, np.minimum(trained.values, untrained.values), sizes)

    def as_value(share: float) -> float:
        """50%, plus half of the share that is estimated to be copied."""
        return max(0.5 + (share - by_chance) / (1 - by_chance) / 2, 0)

    def is_over(share: float) -> bool:
        return not check.max.admits(as_value(share) * count * (1 - 1e-12), count)

    value = as_value(share)
    fails = is_over(share) and is_over(evidence.share) and evidence.p_value <= _LEVEL
    message = (
        f"{percent(share)} of rows are nearer to the reference than to the holdout, and "
        f"{percent(by_chance)} would be by chance; that scores {percent(value)}, "
        f"and at most {check.max} is allowed"
    )
    if fails:
        message += f"; about {max(2 * value - 1, 0):.0%} of rows seem to be copied"
    elif is_over(share):
        message += f", but chance and ties can explain it (p = {figure(evidence.p_value)})"
    rows = np.flatnonzero(nearer)
    rows = rows[np.argsort(trained.values[rows], kind="stable")]
    extra = {"rows": job.data.ids.to_list(rows), "share": share, "share_by_chance": by_chance}
    findings = pair_findings(job.data, job.reference, rows, trained)
    extra["p_value"] = evidence.p_value
    return Outcome(check.kind, not fails, value, message, findings, extra)


def _real_tables(check: Memorization, context: Context) -> tuple[EncodedTable, EncodedTable]:
    job = context.job
    requirements.require_equal_rows_at_zero(check, job)
    reference = requirements.require_reference(check, job)
    if context.holdout is None:
        reason, fix = (
            "it needs real rows that the generator never saw",
            argument("holdout", "TABLE"),
        )
        raise requirements.cannot(check, reason, fix, requirements.OTHER_CHECKS)
    holdout = context.holdout.compared
    for table in (job.left, holdout):
        requirements.require_shared_labels(check, table, reference)
        requirements.require_filled_alike(check, table, reference)
    votes = np.zeros(reference.rows + holdout.rows)
    votes[: min(job.data.rows, reference.rows)] = 1
    if _p_value(votes, reference.rows) > _LEVEL:
        reason = (
            f"with {plural(job.data.rows, 'row')}, and a holdout of {holdout.rows:,} beside a "
            f"reference of {reference.rows:,}, even a full copy could be chance"
        )
        raise requirements.cannot(check, reason, "hold out more rows, or generate more")
    return reference, holdout


def _are_equal(values: Floats, others: Floats) -> Mask:
    return np.isclose(values, others, rtol=1e-12, atol=0)


def _evidence(found: list[Found], least: Floats, sizes: list[int]) -> _Evidence:
    """Each row has one vote, which it divides among its nearest real rows.

    Several equally near rows seldom lie in a small holdout alone, so counting rows as nearer or
    tied favours the larger table. Votes do not.
    """
    nearest = [f.at(np.flatnonzero(_are_equal(f.values, least[f.rows]))) for f in found]
    ties = np.bincount(np.concatenate([lines.rows for lines in nearest]), minlength=len(least))
    weights = np.where(ties < _MANY_TIED, 1 / np.maximum(ties, 1), 0)
    votes: Array = np.concatenate(
        [
            np.bincount(lines.neighbors, weights[lines.rows], size)
            for lines, size in zip(nearest, sizes, strict=True)
        ]
    )
    undecided = (len(least) - votes.sum()) * sizes[0] / sum(sizes)
    share = float(votes[: sizes[0]].sum() + undecided) / len(least)
    return _Evidence(share, _p_value(votes, sizes[0]))


def _p_value(votes: Floats, in_reference: int) -> float:
    """That the first rows get so many votes, had the real rows been split at random."""
    count = len(votes)
    excess = float(votes[:in_reference].sum() - in_reference * votes.mean())
    variance = float(votes.var()) * in_reference * (count - in_reference) / (count - 1)
    return NormalDist().cdf(-excess / math.sqrt(variance)) if variance > 1e-20 else 1.0
