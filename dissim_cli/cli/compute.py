import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from dissim_cli.cli import options as shared
from dissim_cli.cli.options import comparing, writing
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import ACCENT, Sheet, bars, is_terminal, line, wrote
from dissim_cli.output.formats import MATRIX_FORMATS
from dissim_cli.output.staging import is_stream
from dissim_cli.text import figure, plural, size

if TYPE_CHECKING:
    from dissim_cli.jobs.compute import Computed, Outputs

Layout = StrEnum("Layout", ["square", "condensed", "pairs"])
Dtype = StrEnum("Dtype", ["float64", "float32"])
Between = StrEnum("Between", ["rows", "columns"])
_READABLE_ROWS, _READABLE_COLUMNS = 15, 8


def compute(
    data: shared.Data,
    schema: shared.SchemaFile,
    output: Annotated[
        Path | None,
        shared.output("The matrix, in the format that its extension names; - prints CSV."),
    ] = None,
    against: shared.Against = None,
    measure: shared.MeasureName = None,
    similarity: shared.Similarity = False,
    sqrt: shared.Sqrt = False,
    presence: shared.Presence = False,
    between: Annotated[Between, comparing(help="Compare the rows or the columns.")] = Between.rows,
    undefined: Annotated[
        str,
        comparing(
            metavar="WHAT", help="For a pair with nothing to compare: nan, error or a number."
        ),
    ] = "nan",
    format_name: Annotated[str | None, shared.format_option(MATRIX_FORMATS)] = None,
    layout: Annotated[
        Layout | None,
        writing(help="Condensed is SciPy's and R's triangle.", show_default="by format"),
    ] = None,
    dtype: Annotated[Dtype, writing(help="The precision of the values.")] = Dtype.float64,
    digits: Annotated[
        int | None, writing(min=1, max=17, metavar="N", help="Round to N significant digits.")
    ] = None,
    summary: Annotated[
        Path | None,
        writing(
            metavar="FILE",
            readable=False,
            show_default="OUT.summary.json",
            help="Where the statistics go. With no -o, only they are written.",
        ),
    ] = None,
    no_summary: Annotated[bool, writing("--no-summary", help="Write no statistics.")] = False,
    raw_labels: shared.RawLabels = False,
    threads: shared.Threads = None,
    scheduler: shared.Scheduler = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Write the matrix of dissimilarities between rows, and its summary."""
    with session(quiet, debug) as run:
        run.start_reading(data)
        from dissim_cli.engine.undefined import undefined_policy
        from dissim_cli.jobs import compute as job
        from dissim_cli.jobs.job import Inputs

        inputs = Inputs(data, schema, against, measure, similarity, sqrt, presence, between.value)
        outputs = job.Outputs(
            output,
            summary,
            no_summary,
            format_name,
            layout and layout.value,
            dtype.value,
            digits,
            raw_labels,
            undefined_policy(undefined),
        )
        computed = job.compute(inputs, outputs, run.engine(threads, scheduler), run.notes)
        if not quiet and not any(path and is_stream(path) for path in (output, summary)):
            _show(computed, outputs)


def _show(computed: "Computed", outputs: "Outputs") -> None:
    job, summary = computed.job, computed.summary
    rows, columns = job.matrix.shape
    noun = job.fitted.between.removesuffix("s")
    extent = plural(rows, noun) + ("" if job.matrix.same else f" against {columns:,}")
    title = f"{job.config.name} {job.matrix.value_name}{' (root)' * job.config.sqrt}"
    line((title, "bold"), f": {extent}, {plural(job.matrix.pair_count, 'pair')}")
    if is_terminal(sys.stdout):
        if rows <= _READABLE_ROWS and columns <= _READABLE_COLUMNS:
            _show_matrix(computed, outputs)
        elif summary and summary["pairs"]["histogram"]:
            _show_histogram(summary["pairs"]["histogram"])
    if summary and summary["pairs"]["quantiles"]:
        _show_statistics(summary, job.matrix.value_name)
    if outputs.matrix:
        weight = f", {size(outputs.matrix.stat().st_size)}" if outputs.matrix.is_file() else ""
        wrote(outputs.matrix, detail=f"{computed.layout}{weight}")
    wrote(computed.summary_path)


def _show_matrix(computed: "Computed", outputs: "Outputs") -> None:
    from dissim_cli.engine.undefined import with_policy

    values = with_policy(computed.job.matrix, outputs.undefined).to_array()
    row_ids, column_ids = (ids.to_list() for ids in computed.job.ids)
    rows = [[name, *map(figure, row)] for name, row in zip(row_ids, values.tolist(), strict=True)]
    line()
    Sheet(["", *(f">{name}" for name in column_ids)], list(rows)).show()
    line()


def _show_histogram(histogram: dict[str, Any]) -> None:
    counts = histogram["counts"]
    wide = [count for count in counts for _ in range(max(70 // max(len(counts), 10), 1))]
    low, high = figure(histogram["edges"][0]), figure(histogram["edges"][-1])
    line()
    for row in bars(wide, height=6):
        line((row, ACCENT))
    line((f"{low} ".ljust(len(wide) - len(high)) + high, "dim"))
    line()


def _show_statistics(summary: dict[str, Any], value_name: str) -> None:
    pairs, nearest = summary["pairs"], summary["nearest"]

    def figures(values: dict[str, Any], *keys: str) -> str:
        return "  ".join(f"{key} {figure(values[key])}" for key in keys)

    pairs = pairs | {"median": pairs["quantiles"]["0.5"]}
    rows = [["all pairs", figures(pairs, "min", "median", "mean", "max", "std")]]
    for closest, isolated in zip(nearest["closest"][:1], nearest["isolated"], strict=False):
        pair = f"{closest['id_a']} and {closest['id_b']}, at {figure(closest[value_name])}"
        farthest = f"{isolated['id']}, at {figure(isolated[value_name])} from {isolated['nearest']}"
        rows.append(["nearest", figures(nearest, "min", "median", "mean", "max")])
        rows += [["closest", pair], ["most isolated", farthest]]
    if odd := [key for key in ("zero", "undefined", "infinite") if pairs[key]]:
        rows.append(["counts", figures(pairs, *odd)])
    Sheet(["", ""], list(rows), styles=["dim"]).show()
