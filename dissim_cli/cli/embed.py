from pathlib import Path
from typing import Annotated, Any

from dissim_cli.cli import options as shared
from dissim_cli.cli.options import writing
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import line, wrote
from dissim_cli.errors import refusal
from dissim_cli.output.formats import TABLE_FORMATS
from dissim_cli.output.staging import Staging, is_stream
from dissim_cli.text import figure, plural


def embed(
    data: shared.Data,
    schema: shared.SchemaFile,
    output: Annotated[Path, shared.output("Each row's coordinates, as a table; - prints CSV.")],
    dimensions: Annotated[int, writing(min=1, metavar="N", help="How many coordinates.")] = 2,
    plot: Annotated[Path | None, shared.plot_option("Also draw the first two")] = None,
    color: Annotated[
        str | None, writing(metavar="COLUMN", help="Colour the plot by this column's labels.")
    ] = None,
    measure: shared.MeasureName = None,
    sqrt: shared.Sqrt = False,
    presence: shared.Presence = False,
    undefined: shared.Substitute = None,
    format_name: Annotated[str | None, shared.format_option(TABLE_FORMATS)] = None,
    raw_labels: shared.RawLabels = False,
    seed: shared.Seed = 0,
    threads: shared.Threads = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Place the rows on a map, by classical multidimensional scaling."""
    with session(quiet, debug) as run:
        from dissim_cli.analysis.embedding import map_rows
        from dissim_cli.analysis.plots import Picture, draw_map
        from dissim_cli.jobs.job import Inputs, prepare
        from dissim_cli.output.records import SummarisedTable

        if color and not plot:
            raise refusal("--color is for the picture.", "add --plot map.png")
        inputs = Inputs(data, schema, measure=measure, sqrt=sqrt, presence=presence)
        engine = run.engine(threads)
        with Staging(inputs.sources) as staging:
            table = SummarisedTable(staging, output, format_name, raw_labels)
            picture = Picture(staging, plot) if plot else None
            job = prepare(inputs, run.notes)
            groups = (color, *job.data.column(color, "--color").distinct()) if color else None
            placed = map_rows(job, dimensions, undefined, seed, engine)
            summary = table.write_with(placed.table, placed.summary, run.notes)
            if picture:
                title = f"{summary['input']['file']}, by {job.config.name}"
                draw_map(picture, placed.embedding, job.data.ids, title, groups)
        if not quiet and not is_stream(output):
            _show(summary)
            wrote(*table.paths, plot)


def _show(summary: dict[str, Any]) -> None:
    extent = (
        f"{plural(summary['input']['rows'], 'row')} in {plural(summary['dimensions'], 'dimension')}"
    )
    shares = ", ".join(f"{share:.1%}" for share in summary["shares"][:10])
    line((extent, "bold"), f": fit {summary['fit']:.1%} ({shares})")
    negative = summary["negative_eigenvalues"]
    if not negative["count"]:
        line("no negative eigenvalues: the dissimilarities are Euclidean")
        return
    advice = "" if summary["options"]["sqrt"] else "; --sqrt often removes them"
    line(
        f"{plural(negative['count'], 'negative eigenvalue')}, down to {figure(negative['lowest'])} "
        f"and {negative['share']:.1%} of the total{advice}"
    )
