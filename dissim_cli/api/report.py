"""The report."""

from dissim_cli.api.arguments import checked
from dissim_cli.api.calls import Count, Seed, Substitute, engine_of, inputs_of
from dissim_cli.errors import Notes, require_extra
from dissim_cli.jobs.job import prepare
from dissim_cli.schema.model import SchemaSource
from dissim_cli.tables.opening import TableSource
from dissim_cli.wording import command


@checked
def report(
    table: TableSource,
    schema: SchemaSource | None = None,
    k: Count | None = None,
    *,
    against: TableSource | None = None,
    holdout: TableSource | None = None,
    measure: str | None = None,
    sqrt: bool = False,
    presence: bool = False,
    undefined: Substitute | None = None,
    seed: Seed = 0,
    threads: Count | None = None,
) -> str:
    """The HTML page that `dissim report` writes."""
    require_extra("analysis", command("report"))
    from dissim_cli.analysis.report.page import render_report

    notes = Notes()
    inputs = inputs_of(notes, table, schema, against, measure, sqrt=sqrt, presence=presence)
    with engine_of(threads) as engine:
        return render_report(prepare(inputs, notes), engine, k, undefined, holdout, seed)
