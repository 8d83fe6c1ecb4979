from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer.core import TyperCommand

from dissim_cli.cli import options as shared
from dissim_cli.cli import row_options
from dissim_cli.cli.options import comparing, writing
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import line, wrote
from dissim_cli.errors import refusal
from dissim_cli.output.extensions import TABLE_FORMATS
from dissim_cli.output.staging import Staging, is_stream
from dissim_cli.text import figure, plural


class Method(StrEnum):
    classical = "classical"
    nonmetric = "nonmetric"


class EmbedCommand(TyperCommand):
    """Lets --label stand without a column, as Typer has no option whose value is optional."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [
            "--label=" if word == "--label" and following.startswith("-") else word
            for word, following in zip(args, [*args[1:], "-"], strict=False)
        ]
        return super().parse_args(ctx, words)


PARSER = EmbedCommand


def embed(
    data: row_options.OptionalData = None,
    schema: row_options.OptionalSchema = None,
    *,
    output: Annotated[Path, shared.output("Each row's coordinates, as a table; - prints CSV.")],
    method: Annotated[
        Method, comparing(help="Keep the dissimilarities themselves, or only their order.")
    ] = Method.classical,
    dimensions: Annotated[int, writing(min=1, metavar="N", help="How many coordinates.")] = 2,
    plot: Annotated[Path | None, shared.plot_option("Also draw the first two")] = None,
    color: Annotated[
        str | None,
        writing(metavar="COLUMN", help="Colour the plot by labels, or shade it by a number."),
    ] = None,
    label: Annotated[
        str | None, writing(metavar="[COLUMN]", help="Name the points by a column, or else by ID.")
    ] = None,
    title: Annotated[str | None, writing(metavar="TEXT", help="The plot's title.")] = None,
    matrix: row_options.StoredMatrix = None,
    metadata: row_options.Metadata = None,
    min_compared: row_options.MinCompared = None,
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
    """Place the rows on a map, by classical or non-metric multidimensional scaling."""
    with session(quiet, debug) as run:
        from dissim_cli.analysis.mapping import Layout, map_rows
        from dissim_cli.analysis.maps import Captions, draw_map
        from dissim_cli.analysis.plots import Picture
        from dissim_cli.jobs.rows import RowInputs, open_rows
        from dissim_cli.output.records import SummarisedTable

        for flag, value in {"--color": color, "--label": label, "--title": title}.items():
            if value is not None and not plot:
                raise refusal(f"{flag} is for the picture.", "add --plot map.png")
        inputs = RowInputs.choose(
            data, schema, matrix, metadata, measure=measure, sqrt=sqrt, presence=presence
        )
        layout = Layout(method.value, dimensions, min_compared, undefined, seed)
        engine = run.engine(threads)
        with Staging(inputs.sources) as staging:
            table = SummarisedTable(staging, output, format_name, raw_labels)
            picture = Picture(staging, plot) if plot else None
            rows = open_rows(inputs, run.notes, [color, label])
            captions = Captions.of(rows, color, label)
            placed = map_rows(rows, layout, engine)
            if picture:
                captions = captions if title is None else replace(captions, title=title)
                draw_map(picture, placed.embedding, captions, run.notes)
            summary = table.write_with(placed.table, placed.summary, run.notes)
        if not quiet and not is_stream(output):
            _show(summary)
            wrote(*table.paths, plot)


def _show(summary: dict[str, Any]) -> None:
    extent = (
        f"{plural(summary['input']['rows'], 'row')} in {plural(summary['dimensions'], 'dimension')}"
    )
    if summary["method"] == "nonmetric":
        line((extent, "bold"), f": stress {summary['stress']:.4f}")
        return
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
