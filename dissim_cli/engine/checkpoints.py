"""An executor that keeps a checkpoint for each finished region, and skips those that have one."""

import os
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dissim_cli.engine.passes import Executor, Results
from dissim_cli.engine.regions import Region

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


@dataclass(frozen=True)
class Checkpoints:
    """A checkpoint holds the region's results, which the summary still needs."""

    folder: Path
    is_stored: Callable[[Region], bool]

    def path(self, region: Region) -> Path:
        return self.folder / str(region.rows.start) / str(region.columns.start)

    def has(self, region: Region) -> bool:
        return self.path(region).exists() and self.is_stored(region)

    def read(self, region: Region) -> list[Any] | None:
        try:
            with self.path(region).open("rb") as file:
                return list(_CheckpointReader(file).load())
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            return None


@dataclass(frozen=True)
class _Checkpointing:
    task: Callable[[Region], list[Any]]
    checkpoints: Checkpoints

    def __call__(self, region: Region) -> list[Any]:
        if self.checkpoints.has(region) and (results := self.checkpoints.read(region)) is not None:
            return results
        results = self.task(region)
        path = self.checkpoints.path(region)
        path.parent.mkdir(exist_ok=True)
        unsigned = path.with_suffix(f".{os.urandom(4).hex()}")
        unsigned.write_bytes(pickle.dumps(results, protocol=5))
        unsigned.replace(path)
        return results


@dataclass(frozen=True)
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
