"""The `dissim` command."""

import gc
import io
import os
import sys
from typing import Annotated

import typer
from typer.core import TyperCommand

from dissim_cli.cli import delta
from dissim_cli.cli.assign import assign
from dissim_cli.cli.check import check
from dissim_cli.cli.check_reports import CheckCommand
from dissim_cli.cli.cluster import cluster
from dissim_cli.cli.compute import compute
from dissim_cli.cli.describe import describe
from dissim_cli.cli.embed import EmbedCommand, embed
from dissim_cli.cli.explain import explain
from dissim_cli.cli.init import init
from dissim_cli.cli.match import match
from dissim_cli.cli.measures import measures
from dissim_cli.cli.neighbors import neighbors
from dissim_cli.cli.no_sync import add_no_sync
from dissim_cli.cli.report import report
from dissim_cli.cli.session import report_error
from dissim_cli.cli.significance import mantel, permanova
from dissim_cli.version import __version__

app = typer.Typer(
    name="dissim",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit codes: 0 done; 1 a check failed; 2 bad input or usage; 3 the machine or a bug.",
)
_PARSERS: dict[str, type[TyperCommand]] = {"check": CheckCommand, "embed": EmbedCommand}
for command in (
    init,
    describe,
    compute,
    neighbors,
    match,
    explain,
    check,
    measures,
    cluster,
    assign,
    embed,
    permanova,
    mantel,
    report,
):
    parser = _PARSERS.get(command.__name__)
    app.command(cls=parser, no_args_is_help=command is not measures)(command)
app.add_typer(delta.app, name="delta")
add_no_sync(app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"dissim {__version__}")
        raise typer.Exit


@app.callback()
def dissim(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """How unlike are the rows of a table? Start with `dissim init DATA`, then `dissim compute`."""


def _prepare_standard_streams() -> None:
    # A stream that the shell closed, as by 2>&-, leads nowhere. Left closed, its descriptor would
    # go to the next file opened, and Python would print what is meant for stderr to stdout.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def main() -> None:
    # Collecting garbage while the libraries load, and again at exit, is a fifth of a small run.
    gc.set_threshold(500_000)
    _prepare_standard_streams()
    try:
        try:
            app(prog_name="dissim")
        finally:
            sys.stdout.flush()
    except OSError as error:  # from printing outside a command's session, as help does
        sys.exit(report_error(error))
    finally:
        gc.freeze()
