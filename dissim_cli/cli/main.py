"""The `dissim` process, from its start to its exit."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress

from dissim_cli.cli.deferring import defer

_LIBRARY_SETTINGS = {
    "PYDANTIC_DISABLE_PLUGINS": "__all__",  # looking for them opens every installed package
    "OPENBLAS_THREAD_TIMEOUT": "20",  # or its idle threads keep every core busy as NumPy loads
}


def main() -> None:
    """The `dissim` script. It owns the process, and ends it without freeing Python's objects."""
    exit_codes: list[int] = []
    atexit.register(_exit_at_once, exit_codes)  # before any library's handler, so it runs after
    try:
        run()
    except SystemExit as stop:
        if isinstance(stop.code, int):
            exit_codes.append(stop.code)
        raise


def run() -> None:
    """The command that `sys.argv` names. It ends by raising SystemExit."""
    gc.set_threshold(500_000)  # collecting while the libraries load is a tenth of a small run
    for name, value in _LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)
    # The libraries import these for the sake of features that most runs never reach.
    defer("importlib.metadata", "entry_points")
    defer("pydoc")
    defer("subprocess")
    _prepare_standard_streams()
    from dissim_cli.cli.app import make_app
    from dissim_cli.cli.session import report_error

    try:
        try:
            make_app(*sys.argv[1:2])(prog_name="dissim")
        finally:
            sys.stdout.flush()
    except OSError as error:  # from printing outside a command's session, as help does
        sys.exit(report_error(error))
    finally:
        gc.freeze()  # or Python collects once more on the way out


def _prepare_standard_streams() -> None:
    # A stream that the shell closed, as by 2>&-, leads nowhere. Left closed, its descriptor would
    # go to the next file opened, and Python would print what is meant for stderr to stdout.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _exit_at_once(exit_codes: list[int]) -> None:
    if exit_codes:  # else the run ended in an exception, and Python sets the code
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(exit_codes[0])
