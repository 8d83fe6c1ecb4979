from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from dissim_cli.analysis.checks.outcome import Outcome
from dissim_cli.cli import options as shared
from dissim_cli.cli import row_options
from dissim_cli.cli.check_reports import CheckCommand, Reports
from dissim_cli.cli.options import comparing, writing
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import line
from dissim_cli.text import plural

PARSER = CheckCommand


def check(
    data: shared.Data,
    schema: shared.SchemaFile,
    against: shared.Against = None,
    holdout: shared.Holdout = None,
    only: Annotated[
        list[str] | None, comparing(metavar="NAME", help="Run only the checks of this kind.")
    ] = None,
    measure: shared.MeasureName = None,
    min_compared: row_options.MinCompared = None,
    json: shared.Json = False,
    junit: Annotated[
        Path | None, writing(metavar="FILE", readable=False, help="Also write JUnit XML, for CI.")
    ] = None,
    seed: shared.Seed = 0,
    threads: shared.Threads = None,
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Run the schema's checks: exit 0 if all pass, 1 if one fails, 2 if one cannot be run."""
    with session(quiet, debug) as run:
        reports = Reports(junit, json, [data, schema, against, holdout])
        with reports.on_error(run.notes):
            from dissim_cli.analysis.checks.run import run_checks
            from dissim_cli.jobs.job import Inputs

            inputs, engine = Inputs(data, schema, against, measure), run.engine(threads, scheduler)
            names = shared.column_names(only)
            verdict = run_checks(inputs, engine, run.notes, holdout, names, seed, min_compared)
        reports.write(verdict)
        if not reports.take_stdout:
            _show(verdict.checks, quiet)
        verdict.require_evaluated()
    raise typer.Exit(0 if verdict.passed else 1)


_LABELS = {
    "pass": ("pass ", "green"),
    "warn": ("WARN ", "bold yellow"),
    "fail": ("FAIL ", "bold red"),
}


def _show(outcomes: list[Outcome], quiet: bool) -> None:
    """An error is left to the session, which prints it with its fixes."""
    for outcome in outcomes:
        if outcome.status != "error" and not (quiet and outcome.passed):
            line(_LABELS[outcome.status], (outcome.name, "bold"), f": {outcome.message}")
            for finding in () if outcome.passed else outcome.findings:
                line(f"       {finding}")
    if not quiet:
        line(_tally(Counter(outcome.status for outcome in outcomes)))


def _tally(counts: Mapping[Any, int]) -> str:
    words = {"fail": "failed", "error": "could not be evaluated", "warn": "warned"}
    parts = [(counts[status], word) for status, word in words.items() if counts[status]]
    if not parts:
        return "all checks passed"
    (count, word), *others = parts
    first = f"{count} of {plural(sum(counts.values()), 'check')} {word}"
    return ", ".join([first, *(f"{count} {word}" for count, word in others)])
