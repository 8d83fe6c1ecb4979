from pathlib import Path
from typing import Annotated, Any

from dissim_cli.cli import options as shared
from dissim_cli.cli import row_options
from dissim_cli.cli.options import comparing
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import Sheet, line, wrote
from dissim_cli.errors import refusal
from dissim_cli.output.extensions import TABLE_FORMATS
from dissim_cli.output.staging import Staging, is_stream
from dissim_cli.text import figure, plural, quote

_MOST_SHOWN = 30


def match(
    data: shared.Data,
    schema: shared.SchemaFile,
    against: Annotated[
        Path,
        comparing(
            metavar="REFERENCE",
            readable=False,
            help="The rows to choose from. Every scale comes from this table.",
        ),
    ],
    output: Annotated[Path, shared.output("A table of the matches; - prints CSV.")],
    k: Annotated[int, comparing("-k", min=1, metavar="N", help="Matches for each row.")] = 1,
    within: Annotated[
        float | None, comparing(metavar="D", help="Match only rows at D or nearer.")
    ] = None,
    by: Annotated[
        list[str] | None, comparing(metavar="COLUMNS", help="Match only rows equal on these.")
    ] = None,
    caliper: Annotated[
        list[str] | None,
        comparing(
            metavar="COLUMN=N",
            help="Match only rows that differ by at most N in a column; days for dates.",
        ),
    ] = None,
    min_compared: row_options.MinCompared = None,
    metadata: row_options.Metadata = None,
    measure: shared.MeasureName = None,
    sqrt: shared.Sqrt = False,
    presence: shared.Presence = False,
    keep: shared.KeepOfBoth = None,
    format_name: Annotated[str | None, shared.format_option(TABLE_FORMATS)] = None,
    raw_labels: shared.RawLabels = False,
    threads: shared.Threads = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Give each row reference rows of its own, with the least total dissimilarity."""
    with session(quiet, debug) as run:
        from dissim_cli.analysis.matching import matches
        from dissim_cli.jobs.neighbors import Query
        from dissim_cli.jobs.rows import RowInputs
        from dissim_cli.output.records import SummarisedTable

        inputs = RowInputs.choose(
            data,
            schema,
            None,
            metadata,
            against=against,
            measure=measure,
            sqrt=sqrt,
            presence=presence,
        )
        query = Query(k, within, shared.column_names(by), min_compared, shared.column_names(keep))
        widths = _widths(shared.column_names(caliper))
        with Staging(inputs.sources) as staging:
            table = SummarisedTable(staging, output, format_name, raw_labels)
            found = matches.match(inputs, query, widths, run.engine(threads), run.notes)
            summary = table.write_with(found.table, found.summary, run.notes)
        if not quiet and not is_stream(output):
            _show(summary)
            wrote(*table.paths)


def _widths(calipers: list[str]) -> dict[str, float]:
    widths: dict[str, float] = {}
    for caliper in calipers:
        name, _, width = (part.strip() for part in caliper.rpartition("="))
        if name in widths:
            raise refusal(f"--caliper names {quote(name)} twice.")
        try:
            widths[name] = float(width if name else "")
        except ValueError:
            message = f"--caliper is a column and a number, not {quote(caliper)}."
            raise refusal(message, "--caliper age=5") from None
    return widths


def _show(summary: dict[str, Any]) -> None:
    rows, count = summary["input"]["rows"], summary["matches"]
    matched = f"matched {rows - len(summary['unmatched']):,} of {plural(rows, 'row')}"
    mean = f", at a mean dissimilarity of {figure(summary['total'] / count)}" if count else ""
    line((matched, "bold"), f" to {plural(count, 'reference row')}{mean}")
    balance = summary["balance"]
    if not (count and balance):
        return
    worst = set(sorted(balance, key=lambda name: -abs(balance[name]["after"] or 0))[:_MOST_SHOWN])
    sheet = Sheet(["standardised difference", ">before", ">after"])
    for name, entry in balance.items():
        if name in worst:
            sizes = (entry[stage] for stage in ("before", "after"))
            sheet.rows.append([name, *("-" if size is None else f"{size:z.2f}" for size in sizes)])
    line()
    sheet.show()
    if len(balance) > len(worst):
        line((f"and {len(balance) - len(worst):,} better balanced, in the summary", "dim"))
    line()
