from pathlib import Path
from typing import Annotated

from dissim_cli.cli import options as shared
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import wrote
from dissim_cli.errors import require_extra
from dissim_cli.output.staging import Staging, is_stream


def report(
    data: shared.Data,
    schema: shared.SchemaFile,
    output: Annotated[Path, shared.output("The HTML page.")],
    k: shared.ClusterCount = None,
    against: Annotated[
        Path | None,
        shared.comparing(
            metavar="REFERENCE", readable=False, help="The second table of the checks."
        ),
    ] = None,
    holdout: shared.Holdout = None,
    measure: shared.MeasureName = None,
    sqrt: shared.Sqrt = False,
    presence: shared.Presence = False,
    undefined: shared.Substitute = None,
    seed: shared.Seed = 0,
    threads: shared.Threads = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Write one offline page of pictures: clusters, map, heat map, columns and checks."""
    with session(quiet, debug) as run:
        require_extra("analysis", "`dissim report`")
        from dissim_cli.analysis.report.page import render_report
        from dissim_cli.jobs.job import Inputs, prepare

        inputs = Inputs(data, schema, against, measure, sqrt=sqrt, presence=presence)
        engine = run.engine(threads)
        with Staging([*inputs.sources, holdout]) as staging:
            file, job = staging.open(output), prepare(inputs, run.notes)
            file.write(render_report(job, engine, k, undefined, holdout, seed).encode())
        if not quiet and not is_stream(output):
            wrote(output)
