from pathlib import Path
from typing import Annotated, Any

import typer

from dissim_cli.cli import options as shared
from dissim_cli.cli.cluster import MOST_SHOWN, Keep, show_rest
from dissim_cli.cli.options import column_names
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import Sheet, line, wrote
from dissim_cli.output.extensions import TABLE_FORMATS
from dissim_cli.output.staging import Staging, is_stream
from dissim_cli.text import plural


def assign(
    data: shared.Data,
    model: Annotated[
        Path, typer.Option(metavar="FILE", readable=False, help="From `dissim cluster --model`.")
    ],
    output: Annotated[Path, shared.output("Each row's cluster, as a table; - prints CSV.")],
    undefined: shared.Substitute = None,
    keep: Keep = None,
    format_name: Annotated[str | None, shared.format_option(TABLE_FORMATS)] = None,
    raw_labels: shared.RawLabels = False,
    threads: shared.Threads = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Put new rows into the clusters of a saved model."""
    with session(quiet, debug) as run:
        from dissim_cli.analysis.clustering.model import assign_rows
        from dissim_cli.output.records import SummarisedTable

        engine = run.engine(threads)
        with Staging([data, model]) as staging:
            table = SummarisedTable(staging, output, format_name, raw_labels)
            assigned = assign_rows(data, model, column_names(keep), undefined, engine, run.notes)
            summary = table.write_with(assigned.table, assigned.summary, run.notes)
        if not quiet and not is_stream(output):
            _show(summary)
            wrote(*table.paths)


def _show(summary: dict[str, Any]) -> None:
    rows, used = summary["input"]["rows"], summary["clusters"]
    line((plural(rows, "row"), "bold"), f" in {len(used):,} of {plural(summary['k'], 'cluster')}")
    line()
    sheet = Sheet([">cluster", ">rows", ">share"])
    for entry in used[:MOST_SHOWN]:
        sheet.rows.append(
            [str(entry["cluster"]), f"{entry['size']:,}", f"{entry['size'] / rows:.0%}"]
        )
    sheet.show()
    show_rest(len(used))
