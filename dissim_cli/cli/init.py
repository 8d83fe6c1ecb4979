import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from dissim_cli.cli import options as shared
from dissim_cli.cli.session import session
from dissim_cli.cli.terminal import line, wrote
from dissim_cli.errors import refusal
from dissim_cli.output.staging import STANDARD_OUTPUT, Staging, is_stream
from dissim_cli.text import plural
from dissim_cli.wording import in_shell

_READING = "If the file is misread"


def _reading(help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=_READING, **settings)


def init(
    data: shared.Data,
    output: Annotated[Path, shared.output("Where the schema goes; - prints it.")] = STANDARD_OUTPUT,
    force: Annotated[bool, typer.Option("--force", help="Replace OUT if it exists.")] = False,
    measure: Annotated[
        str | None,
        shared.comparing(
            metavar="NAME",
            autocompletion=shared.measure_names,
            help="Draft for this measure, and not for Gower.",
        ),
    ] = None,
    transpose: Annotated[
        bool, shared.comparing("--transpose", help="The samples are the file's columns.")
    ] = False,
    long: Annotated[
        str | None,
        shared.comparing(
            metavar="ID,COLUMN,VALUE",
            help="The file has a line for each cell. With no VALUE, a line is a presence.",
        ),
    ] = None,
    checks: Annotated[
        bool,
        typer.Option(
            "--checks", help="Also draft checks that another sample like DATA would pass."
        ),
    ] = False,
    delimiter: Annotated[str | None, _reading("The separator of cells.", metavar="CHAR")] = None,
    encoding: Annotated[str | None, _reading("The text's encoding.", metavar="NAME")] = None,
    header: Annotated[
        bool | None, _reading("Whether the first row names the columns.", "--header/--no-header")
    ] = None,
    skip_rows: Annotated[int | None, _reading("Lines above the header.", metavar="N")] = None,
    sheet: Annotated[str | None, _reading("A workbook's sheet.", metavar="NAME")] = None,
    quiet: shared.Quiet = False,
    debug: shared.Debug = False,
) -> None:
    """Draft a schema for a table, with a comment on each doubtful guess."""
    with session(quiet, debug) as run, Staging([data]) as staging:
        run.start_reading(data)
        from dissim_cli.drafting.draft import DraftOptions, draft_schema

        if not is_stream(output) and output.exists() and not force:
            raise refusal("it exists already.", "add --force to replace it", where=str(output))
        file = staging.open(output)
        csv = {
            "delimiter": delimiter,
            "encoding": encoding,
            "header": header,
            "skip_rows": skip_rows,
            "sheet": sheet,
        }
        names = [] if long is None else shared.column_names([long]) or [long]
        draft = draft_schema(data, DraftOptions(csv, measure, transpose, names, checks=checks))
        file.write(draft.text(in_shell).encode())
    if not quiet and not is_stream(output):
        extent = f"{plural(draft.columns, 'column')}, {plural(draft.comments, 'comment')} to read"
        wrote(output, detail=extent)
        line(("next: ", "dim"), shlex.join(["dissim", "describe", str(data), "-s", str(output)]))
