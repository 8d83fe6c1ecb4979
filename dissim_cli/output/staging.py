"""Publishing outputs so that a name holds the whole old file or the whole new one, never a part."""

import contextlib
import errno
import glob
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

from dissim_cli.errors import MachineError, Problem, refusal
from dissim_cli.text import printable, size

STANDARD_OUTPUT = Path("-")


@dataclass
class _Staged:
    publish: Callable[[], object]
    discard: Callable[[], object]
    file: BinaryIO | None = None


class Staging:
    """Outputs are written under hidden names, and renamed together if the block ends well.

    The first one opened is renamed last. That is the one Make takes as proof of the others.
    """

    def __init__(self, inputs: Iterable[object]) -> None:
        paths = [Path(source) for source in inputs if isinstance(source, str | os.PathLike)]
        self._inputs = [path for path in paths if path != STANDARD_OUTPUT and path.exists()]
        self._claimed: set[Path] = set()
        self._staged: list[_Staged] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            if error is None:
                for staged in self._staged:
                    if staged.file:
                        staged.file.flush()
                while self._staged:
                    self._staged[-1].publish()
                    self._staged.pop()
        finally:
            for staged in self._staged:
                with contextlib.suppress(OSError):
                    staged.discard()

    def claim(self, path: Path) -> Path:
        """Refuse a path that cannot be an output. Returns where it leads, links followed."""
        target, where = path.resolve(), printable(str(path))
        if target in self._claimed:
            raise refusal("two outputs would have this name.", where=where)
        self._claimed.add(target)
        for source in self._inputs:
            if source.resolve() in target.parents or (target.exists() and target.samefile(source)):
                raise refusal("an output may not be one of the inputs.", where=where)
            if target in source.resolve().parents:
                raise refusal("it is a folder that holds one of the inputs.", where=where)
        if not target.parent.is_dir():
            folder = printable(str(path.parent))
            raise refusal(f"there is no folder {folder}.", f"mkdir -p {folder}", where=where)
        return target

    def open(self, path: Path) -> BinaryIO:
        if path == STANDARD_OUTPUT:
            if path in self._claimed:
                raise refusal("only one output can go to standard output.")
            self._claimed.add(path)
            self._staged.append(_Staged(lambda: None, lambda: None, sys.stdout.buffer))
            return sys.stdout.buffer
        if is_stream(path):
            stream = path.open("wb")
            self._staged.append(_Staged(stream.close, stream.close, stream))
            return stream
        target = self.claim(path)
        if target.is_dir():
            raise refusal("it is a folder; name a file.", where=printable(str(path)))
        stem = f".{target.name[:50]}."
        _remove_abandoned(target.parent, stem)
        hidden = target.with_name(f"{stem}{os.urandom(4).hex()}.partial")
        try:
            if target.exists() and not os.access(target, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            file = hidden.open("xb")
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None

        def publish() -> None:
            file.close()
            hidden.replace(target)

        def discard() -> None:
            try:
                file.close()
            finally:
                hidden.unlink()

        self._staged.append(_Staged(publish, discard, file))
        try_to_lock(file)
        if target.exists():
            with contextlib.suppress(OSError):  # a private file stays private
                shutil.copymode(target, hidden)
        return file

    def add(self, publish: Callable[[], object], discard: Callable[[], object]) -> None:
        """For an output that stages itself."""
        self._staged.append(_Staged(publish, discard))


def is_stream(path: Path) -> bool:
    """Standard output, a device or a pipe: written directly, and with no files beside it."""
    if path == STANDARD_OUTPUT or path.parent in (Path("/dev"), Path("/dev/fd")):
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def require_room(path: Path, needed: float, *cheaper: str) -> None:
    if not is_stream(path) and needed > (free := shutil.disk_usage(path.resolve().parent).free):
        message = f"it would take about {size(needed)}, and the disk has {size(free)} free."
        raise MachineError(Problem(message, printable(str(path)), cheaper))


def _remove_abandoned(folder: Path, stem: str) -> None:
    """A killed run leaves its hidden file, but not its lock on it."""
    for hidden in folder.glob(f"{glob.escape(stem)}{'[0-9a-f]' * 8}.partial"):
        with contextlib.suppress(OSError), hidden.open("r+b") as file:
            if hidden.stat().st_size and try_to_lock(file):
                hidden.unlink()


def try_to_lock(file: BinaryIO) -> bool | None:
    """False if another process holds the lock, and None if this system has no locks."""
    try:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except (ImportError, OSError):
        return None
    return True
