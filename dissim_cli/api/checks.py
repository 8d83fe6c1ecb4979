"""The schema's checks."""

from dissim_cli.analysis.checks.outcome import Verdict as Verdict
from dissim_cli.analysis.checks.run import run_checks
from dissim_cli.api.arguments import Names, as_names, checked
from dissim_cli.api.calls import Count, Seed, engine_of
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs
from dissim_cli.schema.model import SchemaSource
from dissim_cli.tables.opening import TableSource


@checked
def check(
    table: TableSource,
    schema: SchemaSource,
    against: TableSource | None = None,
    *,
    holdout: TableSource | None = None,
    only: Names = (),
    measure: str | None = None,
    min_compared: float | None = None,
    seed: Seed = 0,
    threads: Count | None = None,
    scheduler: str | None = None,
) -> Verdict:
    """Run the schema's checks. One that cannot be evaluated raises `InputError`."""
    inputs = Inputs(table, schema, against, measure)
    with engine_of(threads, scheduler) as engine:
        verdict = run_checks(inputs, engine, Notes(), holdout, as_names(only), seed, min_compared)
    verdict.require_evaluated()
    return verdict
