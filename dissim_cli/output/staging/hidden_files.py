"""A file that is written under a hidden name, and the removal of those that killed runs left.

A run locks its hidden files, and the system drops the locks when the run ends. So a hidden file
that can be locked belongs to nobody.
"""

import errno
import io
import os
import platform
import re
import shutil
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO

from dissim_cli.output.staging.syncing import BackgroundSync, sync_file
from dissim_cli.side_files import SUFFIXES

_NAME_CHARACTERS = 50  # at four bytes each, a hidden name still fits the usual 255
_WRITE_BACK_BYTES = 2**25
_HIDDEN_NAME = re.compile(
    r"(?s)\.(?P<name>.+)\.[0-9a-f]{8}(?P<host>\.dissim-[0-9a-f]{8})?\.partial"
)


class HiddenFile:
    def __init__(self, target: Path, sync: bool) -> None:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        self._target, self._sync, self._lock = target, sync, ExitStack()
        self._raw = _create_locked(target, _WritingBack if sync else _Plain)
        self.file: BinaryIO = io.BufferedWriter(self._raw)
        if os.name == "posix":  # a second descriptor keeps the lock from closing until renaming
            self._lock.callback(os.close, os.dup(self._raw.fileno()))
        with suppress(OSError):  # a private file stays private
            shutil.copymode(target, self._raw.path)

    def finish(self) -> None:
        self.file.close()
        if self._sync:
            sync_file(self._raw.path)

    def publish(self) -> None:
        self._raw.path.replace(self._target)

    def close(self) -> None:
        with self._lock:
            try:
                self.file.close()
            finally:
                self._raw.path.unlink(missing_ok=True)


class _Plain(io.FileIO):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "x")
        self.path = path


class _WritingBack(_Plain):
    """Syncs as it grows, which leaves little for the last sync to wait for."""

    def __init__(self, path: Path) -> None:
        self._background, self._unsynced = BackgroundSync(), 0
        super().__init__(path)

    def write(self, data: Any, /) -> int:
        count = super().write(data)
        self._unsynced += count
        if self._unsynced >= _WRITE_BACK_BYTES and self._background.is_idle:
            self._background.start(self.path)
            self._unsynced = 0
        return count

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._background.wait()


def _create_locked(target: Path, create: type[_Plain]) -> _Plain:
    while True:
        name = f".{target.name[:_NAME_CHARACTERS]}.{os.urandom(4).hex()}{_host_mark()}.partial"
        file = create(target.with_name(name))
        # Until it is locked, another run may take the new file for abandoned and remove it.
        if try_to_lock(file.fileno()) is not False and file.path.exists():
            return file
        file.close()


def remove_abandoned(target: Path, spare: Callable[[Path], bool]) -> None:
    """Remove from the target's folder what killed runs left: for this output, or on this machine.

    Other machines' other outputs are left alone, as some shared disks keep each machine's locks
    apart.
    """
    names = {(target.name + suffix)[:_NAME_CHARACTERS] for suffix in ("", *SUFFIXES)}
    for hidden in target.parent.glob(".*.partial"):
        found = _HIDDEN_NAME.fullmatch(hidden.name)
        if found and (found["name"] in names or found["host"] == _host_mark()):
            with suppress(OSError):
                if hidden.is_file() and not spare(hidden):
                    _remove_unless_locked(hidden)


def _remove_unless_locked(hidden: Path) -> None:
    with hidden.open("r+b") as file:
        if try_to_lock(file.fileno()):
            if os.name == "nt":  # Windows removes no file that is open
                file.close()
            hidden.unlink()


def _host_mark() -> str:
    return f".dissim-{zlib.crc32(os.fsencode(platform.node())):08x}"


def try_to_lock(descriptor: int) -> bool | None:
    """False if another run holds the lock, and None if the file system has no locks."""
    from filelock import lock_descriptor

    try:
        return lock_descriptor(descriptor, blocking=False)
    except OSError:
        return None
