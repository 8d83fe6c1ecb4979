"""The `dissim` process, from its start to its exit."""

import atexit
import gc
import io
import os
import sys

_LIBRARY_SETTINGS = {
    "PYDANTIC_DISABLE_PLUGINS": "__all__",  # looking for them opens every installed package
    "OPENBLAS_THREAD_TIMEOUT": "20",  # or its idle threads keep every core busy as NumPy loads
}


def main() -> None:
    gc.set_threshold(500_000)  # collecting while the libraries load is a tenth of a small run
    for name, value in _LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)
    _prepare_standard_streams()
    exit_codes: list[int] = []
    atexit.register(_exit_at_once, exit_codes)  # the first to be registered runs last
    exit_codes.append(_run())
    sys.exit(exit_codes[0])


def _prepare_standard_streams() -> None:
    # A stream that the shell closed, as by 2>&-, leads nowhere. Left closed, its descriptor would
    # go to the next file opened, and Python would print what is meant for stderr to stdout.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _run() -> int:
    from dissim_cli.cli.app import make_app
    from dissim_cli.cli.session import report_error

    try:
        try:
            make_app(*sys.argv[1:2])(prog_name="dissim")
        finally:
            sys.stdout.flush()
    except OSError as error:  # from printing outside a command's session, as help does
        return report_error(error)
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def _exit_at_once(exit_codes: list[int]) -> None:
    """Outputs are closed, and the libraries' own handlers have run. Freeing every object one by one
    would only take time."""
    if exit_codes:  # else the run ended in an exception, and Python knows the code
        os._exit(exit_codes[0])
