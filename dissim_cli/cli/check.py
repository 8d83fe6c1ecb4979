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
        from dissim_cli.analysis.checks.run import Checker, choose_checks
        from dissim_cli.jobs.job import Inputs, prepare
        from dissim_cli.schema.model import load_schema

        with Staging([data, schema, against, holdout]) as staging:
            report = staging.open(junit) if junit else None
            loaded = load_schema(schema)
            checks = choose_checks(loaded, shared.column_names(only))
            engine = run.engine(threads, scheduler)
            job = prepare(Inputs(data, loaded, against, measure), run.notes)
            outcomes = Checker(job, checks, engine, holdout, seed).run()
            if report:
                report.write(to_junit(outcomes, job.data.provenance()["file"]))
        passed = all(outcome.passed for outcome in outcomes)
        if json:
            documents = [outcome.to_document() for outcome in outcomes]
            print_json(
                job.provenance() | {"passed": passed, "checks": documents, "notes": list(run.notes)}
            )
        elif not (junit and is_stream(junit)):
            _show(outcomes, quiet)
    raise typer.Exit(0 if passed else 1)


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
