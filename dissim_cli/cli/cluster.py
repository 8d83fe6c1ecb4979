from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from dissim_cli.analysis.clustering import METHODS
from dissim_cli.cli import options as shared
from dissim_cli.cli.options import comparing
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import line, wrote
from dissim_cli.output.formats import TABLE_FORMATS
from dissim_cli.output.staging import Staging, is_stream
from dissim_cli.text import plural

Method = StrEnum("Method", METHODS)  # type: ignore[misc]
_MOST_SHOWN = 20


def cluster(
    data: shared.Data,
    schema: shared.SchemaFile,
    output: Annotated[Path, shared.output("Each row's cluster, as a table; - prints CSV.")],
    k: shared.ClusterCount = None,
    method: Annotated[
        Method, comparing(metavar="NAME", help=f"One of {', '.join(METHODS)}.")
    ] = Method("pam"),  # noqa: B008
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
    """Group the rows into clusters, each with a representative row and a profile."""
    with session(quiet, debug) as run:
        from dissim_cli.analysis.clustering.clusters import cluster_table
        from dissim_cli.jobs.job import Inputs
        from dissim_cli.output.records import SummarisedTable

        inputs = Inputs(data, schema, measure=measure, sqrt=sqrt, presence=presence)
        engine = run.engine(threads)
        with Staging(inputs.sources) as staging:
            table = SummarisedTable(staging, output, format_name, raw_labels)
            clusters = cluster_table(inputs, method.value, k, undefined, seed, engine, run.notes)
            summary = table.write_with(clusters.table(), clusters.summary(), run.notes)
        if not quiet and not is_stream(output):
            _show(summary)
            wrote(*table.paths)


def _show(summary: dict[str, Any]) -> None:
    rows = summary["input"]["rows"]
    how = f"{summary['method']} under {summary['measure']}"
    line(
        (plural(summary["k"], "cluster"), "bold"),
        f" of {rows:,} rows, by {how}; mean silhouette {summary['silhouette']:.2f}",
    )
    if scores := summary["silhouette_by_k"]:
        line(("silhouette by k: " + "  ".join(f"{k}: {s:.2f}" for k, s in scores.items()), "dim"))
    for entry in summary["clusters"][:_MOST_SHOWN]:
        line()
        line(
            (f"cluster {entry['cluster']}", "bold"),
            f": {plural(entry['size'], 'row')} ({entry['size'] / rows:.0%}), representative "
            f"{entry['representative']}, silhouette {entry['silhouette']:.2f}",
        )
        for trait in entry["traits"]:
            line(f"  {trait}")
    line()
