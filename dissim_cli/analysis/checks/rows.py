"""The check that a table has about as many rows as expected."""

import math

from dissim_cli.analysis.checks.context import Context
from dissim_cli.analysis.checks.outcome import Outcome
from dissim_cli.analysis.checks.phrases import percent
from dissim_cli.analysis.checks.requirements import require_reference
from dissim_cli.schema.checks import Allowance, Rows
from dissim_cli.text import plural


def evaluate(check: Rows, context: Context) -> Outcome:
    job = context.job
    count, whole = job.data.rows, job.reference.rows
    if any(bound and bound.is_percentage for bound in (check.min, check.max)):
        require_reference(check, job)

    def in_words(word: str, bound: Allowance, rows: int) -> str:
        return f"{word} {rows:,}" + f" ({bound})" * bound.is_percentage

    least = math.ceil(check.min.of(whole)) if check.min else 0
    most = math.floor(check.max.of(whole)) if check.max else count
    bounds = [in_words("at least", check.min, least)] if check.min else []
    bounds += [in_words("at most", check.max, most)] if check.max else []
    found = plural(count, "row")
    if job.right is not None:
        found += f", {percent(count / whole)} of the reference's {whole:,}"
    message = f"{found}; there must be {' and '.join(bounds)}"
    return Outcome(check.kind, least <= count <= most, count, message)
