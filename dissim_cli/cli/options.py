"""Options that mean the same in every command."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from dissim_cli.errors import refusal

_COMPARING, _WRITING, _RUNNING = "What is compared", "What is written", "How it runs"


def measure_names(incomplete: str) -> list[str]:
    from dissim_cli.measuring.catalogue import BY_NAME

    return [name for name in BY_NAME if name.startswith(incomplete)]


def comparing(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel=_COMPARING, **settings)


def writing(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel=_WRITING, **settings)


def running(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel=_RUNNING, **settings)


# Paths are left for the library to check: an unreadable one is exit 3, not a usage error.
Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA",
        readable=False,
        help="The table: CSV or TSV (also .gz, .zst), Parquet, .xlsx, or - for standard input.",
    ),
]
SchemaFile = Annotated[
    Path,
    typer.Option(
        "--schema",
        "-s",
        metavar="SCHEMA",
        readable=False,
        help="The YAML file that gives each column's type; `dissim init` drafts one.",
    ),
]
Against = Annotated[
    Path | None,
    comparing(
        metavar="REFERENCE",
        readable=False,
        help="Compare DATA's rows with this table's. Every scale comes from this table.",
    ),
]
Holdout = Annotated[
    Path | None,
    comparing(
        metavar="TABLE",
        readable=False,
        help="For `memorization`: real rows that the generator never saw.",
    ),
]
MeasureName = Annotated[
    str | None,
    comparing(
        metavar="NAME",
        autocompletion=measure_names,
        help="Use this measure, not the schema's; `dissim measures` lists them.",
    ),
]
Similarity = Annotated[bool, comparing("--similarity", help="Give the similarity instead.")]
Sqrt = Annotated[bool, comparing("--sqrt", help="Give the square root of the dissimilarity.")]
Presence = Annotated[bool, comparing("--presence", help="Read numeric columns as present above 0.")]
ClusterCount = Annotated[
    int | None,
    comparing("-k", min=1, metavar="N", help="How many clusters.", show_default="by silhouette"),
]
Substitute = Annotated[
    float | None,
    comparing(
        "--undefined",
        min=0,
        metavar="VALUE",
        help="Stands in for a pair with nothing to compare.",
        show_default="an error",
    ),
]
KeepOfBoth = Annotated[
    list[str] | None, writing(metavar="COLUMNS", help="Also write both rows' values of these.")
]
RawLabels = Annotated[
    bool, writing("--raw-labels", help="Put no apostrophe before labels that look like formulae.")
]
Json = Annotated[bool, writing("--json", help="Print JSON.")]
Threads = Annotated[
    int | None,
    running(
        min=1, max=1024, metavar="N", help="Use this many threads.", show_default="all usable cores"
    ),
]
Scheduler = Annotated[
    str | None, running(metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is here.")
]
Permutations = Annotated[int, running(min=1, metavar="N", help="How many permutations give p.")]
Seed = Annotated[
    int, running(min=0, max=2**32 - 1, metavar="N", help="The seed of every random choice.")
]
Quiet = Annotated[bool, running("--quiet", "-q", help="Print no notes, progress or summary.")]
Debug = Annotated[bool, running("--debug", help="Show the traceback of an error.")]


def output(help: str) -> Any:
    return typer.Option("--output", "-o", metavar="OUT", readable=False, help=help)


def format_option(names: Sequence[str]) -> Any:
    return writing(
        "--format",
        metavar="NAME",
        autocompletion=lambda incomplete: [name for name in names if name.startswith(incomplete)],
        help=f"One of {', '.join(names)}.",
        show_default="by OUT's extension",
    )


def plot_option(help: str) -> Any:
    return writing("--plot", metavar="FILE", readable=False, help=f"{help} (.png, .svg or .pdf).")


def column_names(given: list[str] | None) -> list[str]:
    """From an option that may be repeated, each with names parted by commas, quoted as in CSV."""
    try:
        return [name.strip() for names in csv.reader(given or []) for name in names if name.strip()]
    except csv.Error:
        raise refusal("a column's name with a line break in it needs double quotes.") from None
