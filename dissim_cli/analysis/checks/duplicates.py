"""The check for rows of DATA that repeat one another."""

from collections.abc import Collection

import numpy as np

from dissim_cli.analysis.checks.columns import held_constant
from dissim_cli.analysis.checks.context import Context
from dissim_cli.analysis.checks.keys import possible_keys, require_no_hidden_matches
from dissim_cli.analysis.checks.matching import Closest, outcome_of_rows, pair_findings
from dissim_cli.analysis.checks.outcome import Outcome
from dissim_cli.analysis.checks.requirements import require_equal_rows_at_zero
from dissim_cli.schema.checks import Duplicates
from dissim_cli.text import number


def evaluate(check: Duplicates, context: Context) -> Outcome:
    require_equal_rows_at_zero(check, context.job)
    job = context.own_job
    context.note_thin_rows(job)

    def match(ignored: Collection[str]) -> Closest:
        table = held_constant(job.left, ignored, job.left)
        return context.matcher.matches(job.config, table, None, check.within)

    closest, keys = match(()), possible_keys(job)
    require_no_hidden_matches(check, job, keys, closest.found, lambda keys: match(keys).found)
    rows = np.flatnonzero(closest.found)
    what = f"within {number(check.within)} of another row"
    findings = pair_findings(job.data, job.data, rows, closest)
    return outcome_of_rows(check, job.data, rows, what, findings)
