from pathlib import Path
from typing import Annotated

from dissim_cli.cli import options as shared
from dissim_cli.cli import row_options
from dissim_cli.cli.options import comparing
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import wrote
from dissim_cli.output.extensions import NEIGHBOR_FORMATS
from dissim_cli.output.staging import is_stream
from dissim_cli.text import plural


def neighbors(
    data: row_options.OptionalData = None,
    schema: row_options.OptionalSchema = None,
    *,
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
    matrix: row_options.StoredMatrix = None,
    metadata: row_options.Metadata = None,
    measure: shared.MeasureName = None,
    similarity: shared.Similarity = False,
    sqrt: shared.Sqrt = False,
    presence: shared.Presence = False,
    keep: shared.KeepOfBoth = None,
    format_name: Annotated[str | None, shared.format_option(NEIGHBOR_FORMATS)] = None,
    raw_labels: shared.RawLabels = False,
    threads: shared.Threads = None,
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Find each row's nearest rows, exactly and with no matrix."""
    with session(quiet, debug) as run:
        from dissim_cli.jobs.neighbors import Query, write_neighbors
        from dissim_cli.jobs.rows import RowInputs

        inputs = RowInputs.choose(
            data,
            schema,
            matrix,
            metadata,
            against=against,
            measure=measure,
            similarity=similarity,
            sqrt=sqrt,
            presence=presence,
        )
        query = Query(k, within, shared.column_names(by), min_compared, shared.column_names(keep))
        engine = run.engine(threads, scheduler)
        found = write_neighbors(inputs, query, output, engine, run.notes, format_name, raw_labels)
        if not quiet and not is_stream(output):
            searched = found.rows.matrix
            extent = f"{plural(found.lines, 'neighbour')} of {plural(searched.shape[0], 'row')}"
            wrote(output, detail=f"{extent}, by {searched.meaning.measure}")
