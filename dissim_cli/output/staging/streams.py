"""Outputs that are written directly, with no files beside them: descriptors, devices and pipes."""

import io
import os
import re
import sys
from pathlib import Path
from typing import Any, BinaryIO

from dissim_cli.errors import MachineError, Problem
from dissim_cli.text import printable

STANDARD_OUTPUT = Path("-")

_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(?P<process>\d+)(?:/task/\d+)?)/fd/(?P<number>\d{1,9})")
_CONTROL = re.compile(
    rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]"
)  # in UTF-8, but for tab and newline
_MOST_LINKS = 40  # as in Linux


def is_stream(path: Path) -> bool:
    if path == STANDARD_OUTPUT or _as_descriptor(path):
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


def descriptor_of(path: Path) -> int | None:
    """Which of this process's file descriptors the path names, as /dev/stdout names 1."""
    if path == STANDARD_OUTPUT:
        return 1
    found = _as_descriptor(path)
    is_ours = found and found["process"] in (None, str(os.getpid()))
    return int(found["number"]) if found and is_ours else None


def _as_descriptor(path: Path) -> re.Match[str] | None:
    # One link at a time, since the last leads on from the descriptor to the file behind it.
    for _ in range(_MOST_LINKS):
        path = Path(os.path.realpath(path.parent), path.name)
        if (found := _DESCRIPTOR.fullmatch(str(path))) or not path.is_symlink():
            return found
        path = path.parent / path.readlink()
    return None


class Stream:
    def __init__(self, path: Path) -> None:
        self._is_borrowed = path == STANDARD_OUTPUT
        self.file: BinaryIO
        if (descriptor := descriptor_of(path)) is None:
            self.file = io.BufferedWriter(_ForwardOnly(path, "a"))
        elif not _was_inherited(descriptor):
            what = "standard output" if descriptor == 1 else f"file descriptor {descriptor}"
            raise MachineError(Problem(f"{what} is closed.", printable(str(path))))
        elif self._is_borrowed:
            self.file = sys.stdout.buffer
        else:
            # Opening the path anew would lose the shell's position in the file, as after >>.
            self.file = io.BufferedWriter(_ForwardOnly(os.dup(descriptor), "w"))
        if self.file.isatty():
            raw = _Terminal(os.dup(self.file.fileno()), "w")
            self.close()
            self.file, self._is_borrowed = io.BufferedWriter(raw), False

    def finish(self) -> None:
        self.file.flush()

    def publish(self) -> None:
        pass

    def close(self) -> None:
        if not self._is_borrowed:
            self.file.close()


class _ForwardOnly(io.FileIO):
    """Acts as a pipe, since a writer that went back to mend a header would append it instead."""

    def seekable(self) -> bool:
        return False

    def tell(self) -> int:
        raise io.UnsupportedOperation("a stream has no position")


class _Terminal(_ForwardOnly):
    """Shows the control characters in users' text, which a terminal would obey."""

    def write(self, data: Any, /) -> int:
        data = bytes(data)
        rest = _CONTROL.sub(lambda found: printable(found[0].decode()).encode(), data)
        while rest:
            rest = rest[super().write(rest) :]
        return len(data)


def _was_inherited(descriptor: int) -> bool:
    """One that Python opened is not inheritable, and may be another of this run's outputs."""
    try:
        return os.get_inheritable(descriptor)
    except OSError:
        return False
