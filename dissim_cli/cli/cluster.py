from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from dissim_cli.analysis.clustering import CHAINS, METHODS
from dissim_cli.cli import options as shared
from dissim_cli.cli import row_options
from dissim_cli.cli.options import column_names, comparing, writing
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import Sheet, line, wrote
from dissim_cli.errors import require_extra
from dissim_cli.output.extensions import TABLE_FORMATS
from dissim_cli.output.staging import Staging, is_stream
from dissim_cli.text import number, plural
from dissim_cli.wording import command

Method = StrEnum("Method", METHODS)  # type: ignore[misc]
MethodName = Annotated[
    Method | None,
    comparing("--method", metavar="NAME", help=f"One of {', '.join(METHODS)}.", show_default="pam"),
]
Keep = Annotated[
    list[str] | None, writing("--keep", metavar="COLUMNS", help="Copy these columns into OUT.")
]
MOST_SHOWN = 20


def cluster(
    data: row_options.OptionalData = None,
    schema: row_options.OptionalSchema = None,
    *,
    output: Annotated[Path, shared.output("Each row's cluster, as a table; - prints CSV.")],
    k: shared.ClusterCount = None,
    method: MethodName = None,
    within: Annotated[
        float | None,
        comparing(
            metavar="D",
            help="Group rows that a chain of pairs within D joins. With a linkage, cut it at D.",
        ),
    ] = None,
    matrix: row_options.StoredMatrix = None,
    metadata: row_options.Metadata = None,
    min_compared: row_options.MinCompared = None,
    measure: shared.MeasureName = None,
    sqrt: shared.Sqrt = False,
    presence: shared.Presence = False,
    undefined: shared.Substitute = None,
    keep: Keep = None,
    model: Annotated[
        Path | None,
        writing(metavar="FILE", readable=False, help="Save the clusters, for `dissim assign`."),
    ] = None,
    tree: Annotated[
        Path | None,
        writing(metavar="FILE", readable=False, help="Write a linkage's tree, as Newick."),
    ] = None,
    plot: Annotated[
        Path | None, shared.plot_option("Draw a linkage's dendrogram, or else a map")
    ] = None,
    format_name: Annotated[str | None, shared.format_option(TABLE_FORMATS)] = None,
    raw_labels: shared.RawLabels = False,
    seed: shared.Seed = 0,
    threads: shared.Threads = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Group the rows into clusters, each with a representative row and a profile."""
    with session(quiet, debug) as run:
        require_extra("analysis", command("cluster"))
        from dissim_cli.analysis.clustering.finding import cluster_rows
        from dissim_cli.analysis.clustering.model import model_document
        from dissim_cli.analysis.clustering.plots import draw_clusters
        from dissim_cli.analysis.clustering.request import ClusterRequest
        from dissim_cli.analysis.plots import Picture
        from dissim_cli.jobs.rows import RowInputs
        from dissim_cli.output.documents import to_json
        from dissim_cli.output.records import SummarisedTable

        inputs = RowInputs.choose(
            data, schema, matrix, metadata, measure=measure, sqrt=sqrt, presence=presence
        )
        request = ClusterRequest(
            method and method.value, k, within, min_compared, undefined, seed, column_names(keep),
            needs_model=model is not None, needs_tree=tree is not None,
        )  # fmt: skip
        engine = run.engine(threads)
        with Staging(inputs.sources) as staging:
            table = SummarisedTable(staging, output, format_name, raw_labels)
            model_file, tree_file = (path and staging.open(path) for path in (model, tree))
            picture = Picture(staging, plot) if plot else None
            clusters = cluster_rows(inputs, request, engine, run.notes)
            if model_file:
                model_file.write(to_json(model_document(clusters)))
            if tree_file:
                tree_file.write(clusters.newick().encode())
            if picture:
                draw_clusters(picture, clusters, engine)
            summary = table.write_with(clusters.table(), clusters.summary(), run.notes)
        if not quiet and not any(path and is_stream(path) for path in (output, model, tree)):
            _show(summary)
            wrote(*table.paths, model, tree, plot)


def _show(summary: dict[str, Any]) -> None:
    rows, within = summary["input"]["rows"], summary["within"]
    how = "chains of pairs" if summary["method"] == CHAINS else summary["method"]
    how += "" if within is None else f" within {number(within)}"
    how += f" under {summary['measure']}" if summary["measure"] else ""
    how += f"; mean silhouette {summary['silhouette']:.2f}" if within is None else ""
    line((plural(summary["k"], "cluster"), "bold"), f" of {plural(rows, 'row')}, by {how}")
    if within is not None:
        _show_groups(summary)
        return
    if scores := summary["silhouette_by_k"]:
        line(("silhouette by k: " + "  ".join(f"{k}: {s:.2f}" for k, s in scores.items()), "dim"))
    for entry in summary["clusters"][:MOST_SHOWN]:
        line()
        line(
            (f"cluster {entry['cluster']}", "bold"),
            f": {plural(entry['size'], 'row')} ({entry['size'] / rows:.0%}), representative "
            f"{entry['representative']}, silhouette {entry['silhouette']:.2f}",
        )
        for trait in entry["traits"]:
            line(f"  {trait}")
    show_rest(summary["k"])


def _show_groups(summary: dict[str, Any]) -> None:
    alone = summary["singletons"]
    groups, joined = summary["k"] - alone, summary["input"]["rows"] - alone
    line(f"{plural(joined, 'row')} in {plural(groups, 'group')} of two or more; {alone:,} alone")
    if groups:
        line()
        sheet = Sheet([">cluster", ">rows", "representative"])
        for entry in summary["clusters"][: min(groups, MOST_SHOWN)]:
            sheet.rows.append(
                [str(entry["cluster"]), f"{entry['size']:,}", str(entry["representative"])]
            )
        sheet.show()
    show_rest(groups)


def show_rest(count: int) -> None:
    if count > MOST_SHOWN:
        line((f"and {count - MOST_SHOWN:,} more", "dim"))
    line()
