"""When a check cannot be evaluated. That is an error, so that it never counts as a pass."""

from dissim_cli.analysis.checks.drift import can_reach
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.errors import InputError, refusal
from dissim_cli.jobs.job import Job
from dissim_cli.schema.checks import Check, Drift
from dissim_cli.text import listing, number
from dissim_cli.wording import argument


def unshared_labels(data: EncodedTable, reference: EncodedTable) -> list[str]:
    """The columns that have labels in both tables, and none in common."""
    return [
        mine.name
        for mine, theirs in zip(data.columns(), reference.columns(), strict=True)
        if (own := mine.labels_held()) and (other := theirs.labels_held()) and own.isdisjoint(other)
    ]


def require_evaluable(check: Check, job: Job, holdout: EncodedTable | None) -> None:
    def cannot(reason: str, *fixes: str) -> InputError:
        return refusal(f"the check `{check.kind}` cannot be evaluated: {reason}.", *fixes)

    kind, others = check.kind, f"{argument('only', 'NAME')}, to run the other checks"
    if kind in ("duplicates", "leaks", "memorization") and not job.config.measure.zero_diagonal:
        raise cannot(
            f"under {job.config.name}, equal rows are not at 0", argument("measure", "jaccard")
        )
    if job.right is None:
        if kind in ("leaks", "memorization", "drift"):
            raise cannot("it needs a second table", argument("against", "REFERENCE"), others)
        if kind == "outliers" and job.data.rows < 2:
            raise cannot("there is only one row")
        return
    if kind == "memorization" and holdout is None:
        raise cannot(
            "it needs real rows that the generator never saw", argument("holdout", "TABLE"), others
        )
    if isinstance(check, Drift) and not can_reach(check.alpha, job.data.rows, job.reference.rows):
        raise cannot(f"the tables have too few rows ever to fail at alpha {number(check.alpha)}")
    if kind in ("duplicates", "missing", "drift"):
        return
    for table in [job.left, *([holdout] if holdout and kind == "memorization" else [])]:
        if names := unshared_labels(table, job.right):
            fix = "`recode` the labels to the reference's, or give the column `weight: 0`"
            raise cannot(f"the tables share no label in {listing(names)}", fix)
        # Every pair would then differ in that column, which would hide any match.
        lopsided = [
            x.name
            for x, y in zip(table.columns(), job.right.columns(), strict=True)
            if x.observed.any() != y.observed.any()
        ]
        if lopsided and kind in ("leaks", "memorization"):
            raise cannot(f"{listing(lopsided)} is empty in one table only", "give it `weight: 0`")
