"""The report."""

from dissim_cli.analysis.clustering.request import ClusterRequest
from dissim_cli.api.arguments import checked
from dissim_cli.api.calls import Count, Seed, Substitute, engine_of
from dissim_cli.api.matrices import Matrix
from dissim_cli.api.rows import row_inputs
from dissim_cli.errors import Notes, require_extra
from dissim_cli.schema.model import SchemaSource
from dissim_cli.stored_matrices.source import MatrixSource
from dissim_cli.tables.opening import TableSource
from dissim_cli.wording import command


@checked
def report(
    table: TableSource | Matrix | None = None,
    schema: SchemaSource | None = None,
    k: Count | None = None,
    *,
    title: str | None = None,
    outcome: str | None = None,
    method: str | None = None,
    against: TableSource | None = None,
    holdout: TableSource | None = None,
    matrix: MatrixSource = None,
    metadata: TableSource | None = None,
    min_compared: float | None = None,
    measure: str | None = None,
    sqrt: bool = False,
    presence: bool = False,
    undefined: Substitute | None = None,
    seed: Seed = 0,
    threads: Count | None = None,
) -> str:
    """The HTML page that `dissim report` writes."""
    require_extra("analysis", command("report"))
    from dissim_cli.analysis.report.page import ReportRequest, render_report

    notes, clusters = Notes(), ClusterRequest(method, k, None, min_compared, undefined, seed)
    if schema is None and matrix is None:  # then it is drafted for the method's own measure
        measure = measure or clusters.own_measure
    options = {"against": against, "measure": measure, "sqrt": sqrt, "presence": presence}
    inputs = row_inputs(notes, table, schema, matrix, metadata, **options)
    with engine_of(threads) as engine:
        return render_report(
            inputs, ReportRequest(clusters, title, outcome, holdout), engine, notes
        )
