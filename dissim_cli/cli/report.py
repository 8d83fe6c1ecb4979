from pathlib import Path
from typing import Annotated

from dissim_cli.cli import options as shared
from dissim_cli.cli import row_options
from dissim_cli.cli.cluster import MethodName
from dissim_cli.cli.options import comparing, writing
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import wrote
from dissim_cli.errors import require_extra
from dissim_cli.output.staging import Staging, is_stream
from dissim_cli.wording import command


def report(
    data: row_options.OptionalData = None,
    schema: row_options.OptionalSchema = None,
    *,
    output: Annotated[Path, shared.output("The HTML page.")],
    title: Annotated[
        str | None, writing(metavar="TEXT", help="The page's title.", show_default="DATA's name")
    ] = None,
    outcome: Annotated[
        str | None,
        writing(metavar="COLUMN", help="Chart this column by cluster. It is never compared."),
    ] = None,
    k: shared.ClusterCount = None,
    method: MethodName = None,
    against: Annotated[
        Path | None,
        comparing(metavar="REFERENCE", readable=False, help="The second table of the checks."),
    ] = None,
    holdout: shared.Holdout = None,
    matrix: row_options.StoredMatrix = None,
    metadata: row_options.Metadata = None,
    min_compared: row_options.MinCompared = None,
    measure: shared.MeasureName = None,
    sqrt: shared.Sqrt = False,
    presence: shared.Presence = False,
    undefined: shared.Substitute = None,
    seed: shared.Seed = 0,
    threads: shared.Threads = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Write one offline page to hand over: the clusters, what sets them apart, and the checks."""
    with session(quiet, debug) as run:
        require_extra("analysis", command("report"))
        from dissim_cli.analysis.clustering.request import ClusterRequest
        from dissim_cli.analysis.report.page import ReportRequest, render_report
        from dissim_cli.jobs.rows import RowInputs

        options = {"against": against, "measure": measure, "sqrt": sqrt, "presence": presence}
        inputs = RowInputs.choose(data, schema, matrix, metadata, **options)
        clusters = ClusterRequest(method and method.value, k, None, min_compared, undefined, seed)
        request, engine = ReportRequest(clusters, title, outcome, holdout), run.engine(threads)
        with Staging([*inputs.sources, holdout]) as staging:
            file = staging.open(output)
            file.write(render_report(inputs, request, engine, run.notes).encode())
        if not quiet and not is_stream(output):
            wrote(output)
