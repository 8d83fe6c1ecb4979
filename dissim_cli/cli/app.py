"""The commands, as Typer takes them."""

from importlib import import_module
from typing import Annotated

import typer

from dissim_cli.cli.no_sync import with_no_sync
from dissim_cli.version import __version__

COMMANDS = (
    *("init", "describe", "compute", "neighbors", "match", "explain", "check", "measures"),
    *("cluster", "assign", "embed", "permanova", "mantel", "report", "delta"),
)
"""Each is a function or a group of that name, in the module of that name. A module may have a
`PARSER` for it."""


def make_app(asked: str = "") -> typer.Typer:
    """If a command is `asked` for, the others are left out, as they take time to set up."""
    app = typer.Typer(
        name="dissim",
        callback=dissim,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        epilog="Exit codes: 0 done; 1 a check failed; 2 bad input or usage; "
        "3 the machine or a bug.",
    )
    for name in [asked] if asked in COMMANDS else COMMANDS:
        module = import_module(f"dissim_cli.cli.{name}")
        if isinstance(command := getattr(module, name), typer.Typer):
            app.add_typer(command, name=name)
        else:
            parser = getattr(module, "PARSER", None)
            app.command(cls=parser, no_args_is_help=name != "measures")(with_no_sync(command))
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"dissim {__version__}")
        raise typer.Exit


def dissim(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """How unlike are the rows of a table? Start with `dissim init DATA`, then `dissim compute`."""
