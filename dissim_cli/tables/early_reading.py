"""Reading and hashing a file on a spare core, while the program is still loading its libraries."""

import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")

STANDARD_INPUT = "-"
_MOST_BYTES = 2**29  # a run that stops at its schema must still wait for the reading to end


class Contents(NamedTuple):
    data: bytes
    sha256: Future[str]

    @classmethod
    def of(cls, data: bytes) -> "Contents":
        return cls(data, _in_background(lambda: hashlib.sha256(data).hexdigest()))


_begun: dict[Path, Future[Contents]] = {}


@contextmanager
def reading_early(path: Path) -> Iterator[None]:
    """Anything but an ordinary file is left alone, as a pipe may never end."""
    with suppress(OSError):  # opening the table meets it again, and reports it
        if str(path) != STANDARD_INPUT and path.is_file() and path.stat().st_size <= _MOST_BYTES:
            _begun[path] = _in_background(lambda: Contents.of(path.read_bytes()))
    try:
        yield
    finally:
        _begun.pop(path, None)


def take(path: Path) -> Contents | None:
    """What was read early. It is handed over once, so that its memory can be freed."""
    return _begun.pop(path).result() if path in _begun else None


def _in_background(work: Callable[[], T]) -> Future[T]:
    pool = ThreadPoolExecutor(1)
    result = pool.submit(work)
    pool.shutdown(wait=False)
    return result
