"""The check for labels that the reference lacks, and values outside its range."""

import numpy as np

from dissim_cli.analysis.checks.context import Context
from dissim_cli.analysis.checks.outcome import Outcome
from dissim_cli.analysis.checks.phrases import SHOWN, capped, count_and_share, some_rows
from dissim_cli.analysis.checks.requirements import require_reference
from dissim_cli.analysis.checks.values import values_of
from dissim_cli.schema.checks import Unseen
from dissim_cli.text import quote


def evaluate(check: Unseen, context: Context) -> Outcome:
    job, data = context.job, context.job.data
    require_reference(check, job)
    names = [data.attribute_named(name, "the check `unseen`") for name in check.columns]
    at_fault, counts = np.zeros(data.rows, bool), dict[str, int]()
    for name in names or data.names:
        unseen = np.logical_or.reduce([values.unseen() for values in values_of(job, name)])
        if unseen.any():
            at_fault |= unseen
            counts[name] = int(unseen.sum())
    worst_first = sorted(counts, key=lambda name: -counts[name])
    findings = [
        f"column {quote(name)}: {count_and_share(len(rows), 'row', data.rows)} "
        f"{values.unseen_in_words()}: {some_rows(data, rows)}"
        for name in worst_first[:SHOWN]
        for values in values_of(job, name)
        if len(rows := np.flatnonzero(values.unseen()))
    ]
    rows = np.flatnonzero(at_fault)
    return Outcome(
        check.kind,
        check.max.admits(len(rows), data.rows),
        len(rows),
        f"{count_and_share(len(rows), 'row', data.rows)} with a label that the reference lacks, "
        f"or a value outside its range; at most {check.max} may be",
        capped(findings, max(len(counts), len(findings))),
        {"share": len(rows) / data.rows, "rows": data.ids.to_list(rows), "columns": worst_first},
    )
