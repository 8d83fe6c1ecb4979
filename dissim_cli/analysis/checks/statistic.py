"""The check that a number in the summary lies within bounds."""

import math
from collections.abc import Iterator
from typing import Any

from dissim_cli.analysis.checks.context import Context
from dissim_cli.analysis.checks.outcome import Outcome
from dissim_cli.analysis.checks.requirements import require_shared_labels
from dissim_cli.errors import refusal
from dissim_cli.schema.checks import Statistic
from dissim_cli.search.request import inclusive, inclusive_minimum
from dissim_cli.text import number, quote, suggestion


def evaluate(check: Statistic, context: Context) -> Outcome:
    job = context.job
    if job.right is not None:
        require_shared_labels(check, job.left, job.right)
    numbers = dict(_numbers_in(context.summary, ""))
    if (value := numbers.get(check.name)) is None or not math.isfinite(value):
        known = check.name in numbers
        near = "" if known else suggestion(check.name, list(numbers)[:2000])
        raise refusal(
            f"the summary has no {'value for' if known else 'number'} {quote(check.name)}.{near}",
            where=job.schema.document.where("checks"),
        )
    low = check.min is None or value >= inclusive_minimum(check.min)
    high = check.max is None or value <= inclusive(check.max)
    bounds = {"at least": check.min, "at most": check.max}
    expected = " and ".join(f"{word} {number(b)}" for word, b in bounds.items() if b is not None)
    message = f"{check.name} is {value:.6g}; it must be {expected}"
    return Outcome(check.kind, low and high, value, message, extra={"statistic": check.name})


def _numbers_in(node: Any, path: str) -> Iterator[tuple[str, float | None]]:
    """Every number in a document, by its dotted path."""
    if isinstance(node, dict | list):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _numbers_in(value, f"{path}{key}.")
    elif not isinstance(node, str | bool):
        yield path[:-1], node
