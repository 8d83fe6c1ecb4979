"""When a check cannot be evaluated. That is an error, so that it never counts as a pass."""

from collections.abc import Collection

import numpy as np

from dissim_cli.blocks.table import EncodedTable, side_by_side
from dissim_cli.errors import InputError, refusal
from dissim_cli.jobs.job import Job
from dissim_cli.schema.checks import Check
from dissim_cli.text import listing
from dissim_cli.wording import argument

OTHER_CHECKS = f"{argument('only', 'NAME')}, to run the other checks"


def cannot(check: Check, reason: str, *fixes: str) -> InputError:
    return refusal(f"the check `{check.kind}` cannot be evaluated: {reason}.", *fixes)


def require_reference(check: Check, job: Job) -> EncodedTable:
    if job.right is None:
        raise cannot(
            check, "it needs a second table", argument("against", "REFERENCE"), OTHER_CHECKS
        )
    return job.right


def require_equal_rows_at_zero(check: Check, job: Job) -> None:
    if not job.config.measure.zero_diagonal:
        reason = f"under {job.config.name}, equal rows are not at 0"
        raise cannot(check, reason, argument("measure", "jaccard"))


def require_shared_labels(
    check: Check, table: EncodedTable, reference: EncodedTable, exempt: Collection[str] = ()
) -> None:
    """Labels that are spelt another way in one table would put every pair far apart."""
    names = []
    for mine, theirs in side_by_side(table, reference):
        for at, name in enumerate(mine.names if mine.labels_held() else ()):
            own, other = mine.column(at).labels_held(), theirs.column(at).labels_held()
            if own and other and own.isdisjoint(other) and name not in exempt:
                names.append(name)
    if names:
        fix = "`recode` the labels to the reference's, or give the column `weight: 0`"
        raise cannot(check, f"the tables share no label in {listing(names)}", fix)


def require_filled_alike(check: Check, table: EncodedTable, reference: EncodedTable) -> None:
    """A column that one table leaves empty would hide any match."""
    names = [
        mine.names[int(at)]
        for mine, theirs in side_by_side(table, reference)
        if not (mine.is_complete and theirs.is_complete)
        for at in np.flatnonzero(mine.empty_columns() != theirs.empty_columns())
    ]
    if names:
        raise cannot(check, f"{listing(names)} is empty in one table only", "give it `weight: 0`")
