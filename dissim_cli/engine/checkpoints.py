"""An executor that keeps a checkpoint for each finished region, and skips those that have one."""

import io
import os
import pickle
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from dissim_cli.engine.passes import Executor, Results
from dissim_cli.engine.regions import Region
from dissim_cli.frozen import frozen

_ALLOWED = {
    ("collections", "Counter"),
    ("numpy", "dtype"),
    ("numpy._core.numeric", "_frombuffer"),
    ("dissim_cli.engine.summary", "Totals"),
    ("dissim_cli.engine.histogram", "Histogram"),
}


class _CheckpointReader(pickle.Unpickler):
    """Others can write to a shared folder, so a checkpoint may hold only a summary's parts."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ALLOWED:
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a checkpoint")
        return super().find_class(module, name)


@frozen
class Checkpoints:
    """A checkpoint holds a region's results, which the summary still needs, after their checksum.

    It need not be synced: one that a power cut has damaged fails its checksum.
    """

    folder: Path
    is_intact: Callable[[Region, list[Any]], bool]
    """Whether what the region's task stored elsewhere still agrees with these results."""

    def path(self, region: Region) -> Path:
        return self.folder / str(region.rows.start) / str(region.columns.start)

    def write(self, region: Region, results: list[Any]) -> None:
        pickled = pickle.dumps(results, protocol=5)
        write_atomically(self.path(region), _checksum(pickled) + pickled)

    def read(self, region: Region) -> list[Any] | None:
        """None if the region has to be computed."""
        try:
            contents = self.path(region).read_bytes()
            checksum, pickled = contents[:4], contents[4:]
            if checksum != _checksum(pickled):
                return None
            results = list(_CheckpointReader(io.BytesIO(pickled)).load())
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            return None
        return results if self.is_intact(region, results) else None


def _checksum(contents: bytes) -> bytes:
    return zlib.crc32(contents).to_bytes(4)


def write_atomically(path: Path, contents: bytes | memoryview) -> None:
    """For a file that two workers may write at once, as when one of them was given up for lost."""
    path.parent.mkdir(exist_ok=True)
    unfinished = path.with_suffix(f".{os.urandom(4).hex()}.partial")
    unfinished.write_bytes(contents)
    unfinished.replace(path)


@frozen
class _Checkpointing:
    task: Callable[[Region], list[Any]]
    checkpoints: Checkpoints

    def __call__(self, region: Region) -> list[Any]:
        if (results := self.checkpoints.read(region)) is None:
            results = self.task(region)
            self.checkpoints.write(region, results)
        return results


@frozen
class Resuming:
    executor: Executor
    checkpoints: Checkpoints

    @property
    def task_pairs(self) -> int:
        return self.executor.task_pairs

    def require_shared(self, folder: Path) -> None:
        self.executor.require_shared(folder)

    def map(self, task: Callable[[Region], list[Any]], regions: Iterable[Region]) -> Results:
        return self.executor.map(_Checkpointing(task, self.checkpoints), regions)
