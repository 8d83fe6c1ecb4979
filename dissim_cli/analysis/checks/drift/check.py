"""The check, which divides `alpha` between the columns and the whole."""

from functools import partial

from dissim_cli.analysis.checks.context import Context
from dissim_cli.analysis.checks.drift.column import ColumnDrift, column_drift
from dissim_cli.analysis.checks.drift.whole import whole_p_value
from dissim_cli.analysis.checks.outcome import Outcome
from dissim_cli.analysis.checks.phrases import SHOWN, capped, percent, some_rows
from dissim_cli.analysis.checks.requirements import cannot, require_reference
from dissim_cli.attributes.parallel import run_all
from dissim_cli.jobs.job import Job
from dissim_cli.schema.checks import Drift
from dissim_cli.text import figure, number, plural, quote

LEAST_ROWS = 30
_COLUMNS_PART = 0.25
"""Of `alpha`. Their tests see every row, so they can do with less than the test of a sample."""
_SEEN_IN_A_SAMPLE = 0.02
_LEAST_P_SHOWN = 1e-6


def evaluate(check: Drift, context: Context) -> Outcome:
    job, names = context.job, context.job.data.names
    require_reference(check, job)
    for table, which in ((job.data, "the table"), (job.reference, "the reference")):
        if table.rows < LEAST_ROWS:
            reason = f"{which} has {plural(table.rows, 'row')}, too few rows to show a change"
            raise cannot(check, f"{reason}; it takes {LEAST_ROWS}")

    each_part, whole_part = _COLUMNS_PART / len(names), 1 - _COLUMNS_PART
    tolerance = float(check.tolerance.of(job.data.rows) / job.data.rows)
    calls = [partial(column_drift, job, name, check.alpha * each_part, tolerance) for name in names]
    columns = dict(zip(names, run_all(calls, job.data.rows + job.reference.rows), strict=True))
    p_values = {name: min(c.p_value / each_part, 1) for name, c in columns.items()}
    drifted = [name for name, column in columns.items() if column.changes]
    tolerated = [name for name in names if p_values[name] <= check.alpha and name not in drifted]

    whole = 1.0
    if not drifted:  # or it would only repeat what a column has shown
        set_aside = {name for name in tolerated if columns[name].share >= _SEEN_IN_A_SAMPLE}
        whole = whole_p_value(job, check.alpha * whole_part, context.seed, set_aside) / whole_part
    p_value = min(whole, *p_values.values())

    worst_first = sorted(drifted, key=lambda name: -columns[name].share)
    findings = capped([_finding(job, n, columns[n]) for n in worst_first[:SHOWN]], len(drifted))
    if drifted:
        found = f"{plural(len(drifted), 'column')} drifted from the reference"
    elif whole <= check.alpha:
        found = "the table differs from the reference"
        findings = ["the whole table: no one column fails, but how they vary together has changed"]
    elif tolerated:
        found = f"{plural(len(tolerated), 'column')} moved, by under {check.tolerance} of rows"
    else:
        found = "no drift was detected"
    shown = f"< {_LEAST_P_SHOWN:f}" if p_value < _LEAST_P_SHOWN else f"= {figure(p_value)}"
    return Outcome(
        check.kind,
        not findings,
        p_value,
        f"{found} (p {shown}, alpha {number(check.alpha)})",
        findings,
        {
            "columns": drifted,
            "whole": whole <= check.alpha,
            "p_values": p_values,
            "shares": {name: column.share for name, column in columns.items()},
            "changes": {name: columns[name].changes for name in drifted},
        },
    )


def _finding(job: Job, name: str, column: ColumnDrift) -> str:
    examples = f", among {some_rows(job.data, column.rows)}" if len(column.rows) else ""
    changes = "; ".join(column.changes)
    return f"column {quote(name)}: {changes}; {percent(column.share)} of rows{examples}"
