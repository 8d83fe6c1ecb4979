from pathlib import Path
from typing import Annotated

from dissim_cli.cli import options as shared
from dissim_cli.cli import row_options
from dissim_cli.cli.options import comparing, writing
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import wrote
from dissim_cli.output.formats import NEIGHBOR_FORMATS
from dissim_cli.output.staging import is_stream
from dissim_cli.text import plural


def neighbors(
    data: shared.Data,
    schema: shared.SchemaFile,
    output: Annotated[
        Path, shared.output("A table of neighbours, or .npz for a sparse graph; - prints CSV.")
    ],
    k: Annotated[
        int | None,
        comparing(
            "-k", min=1, metavar="N", help="Neighbours per row.", show_default="10, or all --within"
        ),
    ] = None,
    within: Annotated[
        float | None, comparing(metavar="D", help="Find only rows at D or nearer.")
    ] = None,
    by: Annotated[
        list[str] | None,
        comparing(metavar="COLUMNS", help="Search only among rows equal on these."),
    ] = None,
    min_compared: row_options.MinCompared = None,
    against: shared.Against = None,
    measure: shared.MeasureName = None,
    similarity: shared.Similarity = False,
    sqrt: shared.Sqrt = False,
    presence: shared.Presence = False,
    keep: Annotated[
        list[str] | None, writing(metavar="COLUMNS", help="Also write both rows' values of these.")
    ] = None,
    format_name: Annotated[str | None, shared.format_option(NEIGHBOR_FORMATS)] = None,
    raw_labels: shared.RawLabels = False,
    threads: shared.Threads = None,
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Find each row's nearest rows, exactly and with no matrix."""
    with session(quiet, debug) as run:
        from dissim_cli.jobs.job import Inputs
        from dissim_cli.jobs.neighbors import Query, write_neighbors

        inputs = Inputs(data, schema, against, measure, similarity, sqrt, presence)
        query = Query(k, within, shared.column_names(by), min_compared, shared.column_names(keep))
        engine = run.engine(threads, scheduler)
        found = write_neighbors(inputs, query, output, engine, run.notes, format_name, raw_labels)
        if not quiet and not is_stream(output):
            extent = f"{plural(found.lines, 'neighbour')} of {plural(found.job.data.rows, 'row')}"
            wrote(output, detail=f"{extent}, by {found.job.config.name}")
