from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dissim_cli.cli import options as shared
from dissim_cli.cli.options import comparing, writing
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import line, print_json
from dissim_cli.output.staging import Staging, is_stream

if TYPE_CHECKING:
    from dissim_cli.analysis.checks.outcome import Outcome


def check(
    data: shared.Data,
    schema: shared.SchemaFile,
    against: shared.Against = None,
    holdout: shared.Holdout = None,
    only: Annotated[
        list[str] | None, comparing(metavar="NAME", help="Run only the checks of this kind.")
    ] = None,
    measure: shared.MeasureName = None,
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
        from dissim_cli.analysis.checks.outcome import to_junit
        from dissim_cli.analysis.checks.run import run_checks
        from dissim_cli.jobs.job import Inputs

        with Staging([data, schema, against, holdout]) as staging:
            report = staging.open(junit) if junit else None
            inputs, engine = Inputs(data, schema, against, measure), run.engine(threads, scheduler)
            verdict = run_checks(
                inputs, holdout, shared.column_names(only), seed, engine, run.notes
            )
            if report:
                report.write(to_junit(verdict.checks, verdict.provenance["input"]["file"]))
        if json:
            print_json(verdict.to_document())
        elif not (junit and is_stream(junit)):
            _show(verdict.checks, quiet)
    raise typer.Exit(0 if verdict.passed else 1)


def _show(outcomes: list["Outcome"], quiet: bool) -> None:
    for outcome in outcomes:
        if not outcome.passed:
            line(("FAIL ", "bold red"), (outcome.name, "bold"), f": {outcome.message}")
            for finding in outcome.findings:
                line(f"       {finding}")
        elif not quiet:
            line(("pass ", "green"), (outcome.name, "bold"), f": {outcome.message}")
    if not quiet:
        failed = sum(not outcome.passed for outcome in outcomes)
        line(f"{failed} of {len(outcomes)} checks failed" if failed else "all checks passed")
