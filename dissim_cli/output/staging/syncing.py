"""Getting what was written onto the disk, so that it outlasts a power cut."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import Future

_SYNCING = ContextVar("syncing", default=True)


def is_syncing() -> bool:
    return _SYNCING.get()


@contextmanager
def syncing(enabled: bool) -> Iterator[None]:
    """Sets whether outputs that are staged inside the block are synced."""
    token = _SYNCING.set(enabled)
    try:
        yield
    finally:
        _SYNCING.reset(token)


def sync_file(path: Path) -> None:
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # a file system that has no sync
            raise
    finally:
        os.close(descriptor)


def sync_folder(path: Path) -> None:
    with suppress(PermissionError):  # Windows opens no folder, and Unix none that is unreadable
        sync_file(path)


class BackgroundSync:
    """Syncs files on a thread of its own, so that the disk works while the processor does."""

    def __init__(self) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._thread = ThreadPoolExecutor(1)
        self._started: list[Future[None]] = []

    @property
    def is_idle(self) -> bool:
        return not self._started or self._started[-1].done()

    def start(self, path: Path) -> None:
        self._started.append(self._thread.submit(sync_file, path))

    def wait(self) -> None:
        """Raises the error of any sync, which the system may report only once."""
        self._thread.shutdown()
        for sync in self._started:
            sync.result()
