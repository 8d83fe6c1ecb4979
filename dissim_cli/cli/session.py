"""What surrounds every command: notes, progress, errors and the exit code."""

import logging
import os
import signal
import sys
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import typer

from dissim_cli.cli.deferring import defer
from dissim_cli.cli.terminal import is_terminal, progress_bar
from dissim_cli.errors import DissimError, MachineError, Notes, Problem
from dissim_cli.tables.early_reading import reading_early
from dissim_cli.text import printable
from dissim_cli.wording import in_shell

if TYPE_CHECKING:
    from dissim_cli.engine.passes import Engine

_MOST_PROBLEMS = 100
_BROKEN_PIPE = 141  # what a shell reports for a program that SIGPIPE ended
_PATIENCE_SECONDS = 0.5  # shorter work shows no progress bar
_COLOURS = {"note": "yellow", "error": "red"}


def say(kind: str, text: str) -> None:
    plain = not is_terminal(sys.stderr) or os.environ.get("NO_COLOR")
    label = f"{kind}:" if plain else typer.style(f"{kind}:", fg=_COLOURS[kind], bold=True)
    _print_to_stderr(label, "\n".join(map(printable, text.split("\n"))))


def _print_to_stderr(*texts: str) -> None:
    """A message that cannot be shown changes neither the results nor the exit code."""
    try:
        print(*texts, file=sys.stderr, flush=True)
    except OSError:
        _abandon(sys.stderr)


class Session:
    def __init__(self, quiet: bool, resources: ExitStack) -> None:
        self.quiet = quiet
        self.notes = Notes(None if quiet else lambda line: say("note", line), in_shell)
        self._resources = resources

    def start_reading(self, table: Path) -> None:
        """Call it before the imports that the command needs."""
        self._resources.enter_context(reading_early(table))
        import pyarrow

        # Arrow's usual allocator takes huge pages, and clearing them slows both small and big jobs.
        with suppress(NotImplementedError):
            pyarrow.set_memory_pool(pyarrow.jemalloc_memory_pool())
        # As it loads, pyarrow.compute parses a hundred docstrings for help that no command shows.
        defer("pyarrow.vendored.docscrape", NumpyDocString=lambda text: defaultdict(list))

    def engine(self, threads: int | None, scheduler: str | None = None) -> "Engine":
        import pyarrow

        from dissim_cli.engine.passes import Engine, Threads, no_progress

        if threads:
            pyarrow.set_cpu_count(threads)  # for reading tables
        progress = _progress if is_terminal(sys.stderr) and not self.quiet else no_progress
        if scheduler is None:
            return Engine(Threads(threads), progress)
        from dissim_cli.engine.dask_executor import connect

        return Engine(self._resources.enter_context(connect(scheduler)), progress)


@contextmanager
def session(quiet: bool = False, debug: bool = False) -> Iterator[Session]:
    """Turns whatever goes wrong into a message and an exit code, after outputs are cleared up."""
    logger, handler = logging.getLogger("dissim"), _Status()
    logger.setLevel(logging.ERROR if quiet else logging.INFO)
    logger.addHandler(handler)
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    try:
        with ExitStack() as resources:
            yield Session(quiet, resources)
            sys.stdout.flush()
    except typer.Exit:
        raise
    except KeyboardInterrupt:
        say("error", "interrupted; earlier outputs are as they were.")
        raise typer.Exit(128 + signal.SIGINT) from None
    except Exception as error:
        raise typer.Exit(report_error(error, debug)) from None
    finally:
        logger.removeHandler(handler)


def report_error(error: Exception, debug: bool = False) -> int:
    """Say what went wrong, and return the exit code."""
    try:
        sys.stdout.flush()
    except OSError:
        _abandon(sys.stdout)
    if isinstance(error, BrokenPipeError):  # the reader has had enough, as `| head` does
        return _BROKEN_PIPE
    if debug:
        _print_to_stderr("".join(traceback.format_exception(error)).rstrip())
    known = as_known(error)
    for problem in known.unworded[:_MOST_PROBLEMS]:
        say("error", str(problem.worded(in_shell)))
    if (more := len(known.unworded) - _MOST_PROBLEMS) > 0:
        say("error", f"and {more:,} more.")
    return known.exit_code


def _abandon(stream: TextIO) -> None:
    """Or Python would try to flush it again on the way out, and change the exit code."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def as_known(error: Exception) -> DissimError:
    if isinstance(error, DissimError):
        return error
    if isinstance(error, MemoryError):
        return MachineError("the machine ran out of memory.")
    if isinstance(error, OSError):
        return MachineError(Problem(f"{error.strerror or error}.", str(error.filename or "")))
    message = f"this is a bug in dissim: {type(error).__name__}: {error}"
    return MachineError(Problem(message, fixes=("run again with --debug, and report the output",)))


class _Status(logging.Handler):
    """Says once why a run waits or resumes. These are not notes, which repeat runs must share."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            _print_to_stderr(message)


@contextmanager
def _progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    started, done = time.monotonic(), 0
    bar: Any = None

    def advance(amount: int) -> None:
        nonlocal bar, done
        done += amount
        elapsed = time.monotonic() - started
        if bar is None and elapsed > _PATIENCE_SECONDS and done < 0.8 * total:
            bar = progress_bar(label, total)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.stop()
