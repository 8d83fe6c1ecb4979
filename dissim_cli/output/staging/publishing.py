"""The outputs of one run: which paths they may have, and the order in which they appear."""

import contextlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Protocol, Self

from dissim_cli import side_files
from dissim_cli.errors import MachineError, Problem, refusal
from dissim_cli.output.staging.hidden_files import HiddenFile, remove_abandoned
from dissim_cli.output.staging.streams import Stream, descriptor_of, is_stream
from dissim_cli.output.staging.syncing import is_syncing, sync_folder
from dissim_cli.text import printable, size


class Staged(Protocol):
    """An output on its way to its name."""

    def finish(self) -> None:
        """Do all that may fail for lack of room, before any output is published."""

    def publish(self) -> None: ...

    def close(self) -> None:
        """Clear up, whether or not the output was published."""


class Staging:
    """Outputs are written under hidden names, and renamed together if the block ends well.

    The first one opened is renamed last. That is the one Make takes as proof of the others.
    """

    def __init__(self, inputs: Iterable[object]) -> None:
        names = [os.fspath(source) for source in inputs if isinstance(source, str | os.PathLike)]
        paths = [Path("/dev/stdin" if name == "-" else name) for name in names]
        self.sync = is_syncing()
        self._inputs = [path for path in paths if path.exists()]
        self._claimed: set[Path] = set()
        self._descriptors: set[int] = set()
        self._paths: list[Path] = []
        self._staged: list[Staged] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            if error is None:
                self._publish()
        finally:
            for staged in self._staged:
                with contextlib.suppress(OSError):
                    staged.close()

    def claim(self, path: Path) -> Path:
        """Refuse a path that cannot be an output. Returns where it leads, links followed."""
        target, where = path.resolve(), printable(str(path))
        if target in self._claimed:
            raise refusal("two outputs would have this name.", where=where)
        self._claimed.add(target)
        if self._is_input(target):
            raise refusal("an output may not be one of the inputs.", where=where)
        if any(target in source.resolve().parents for source in self._inputs):
            raise refusal("it is a folder that holds one of the inputs.", where=where)
        if not target.parent.is_dir():
            folder = printable(str(path.parent))
            raise refusal(f"there is no folder {folder}.", f"mkdir -p {folder}", where=where)
        return target

    def open(self, path: Path) -> BinaryIO:
        if is_stream(path):
            return self._open_stream(path)
        target = self.claim(path)
        if target.is_dir():
            raise refusal("it is a folder; name a file.", where=printable(str(path)))
        try:
            hidden = HiddenFile(target, self.sync)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        self.add(path, hidden)
        return hidden.file

    def add(self, path: Path, staged: Staged) -> None:
        """For an output that stages itself, once its path is claimed."""
        self._paths.append(path)
        self._staged.append(staged)
        remove_abandoned(path.resolve(), spare=self._is_input)

    def _open_stream(self, path: Path) -> BinaryIO:
        if (descriptor := descriptor_of(path)) is not None:
            if descriptor in self._descriptors:
                name = "standard output" if descriptor == 1 else printable(str(path))
                raise refusal(f"only one output can go to {name}.")
            self._descriptors.add(descriptor)
        stream = Stream(path)
        self._staged.append(stream)
        return stream.file

    def _is_input(self, path: Path) -> bool:
        return any(
            source.resolve() in path.resolve().parents or (path.exists() and path.samefile(source))
            for source in self._inputs
        )

    def _publish(self) -> None:
        for staged in self._staged:
            staged.finish()
        outdated = [
            side
            for path in self._paths
            for side in side_files.written_earlier(path)
            if side.resolve() not in self._claimed and not self._is_input(side)
        ]
        for side in outdated:
            side.unlink(missing_ok=True)
        for staged in reversed(self._staged):
            staged.publish()
        if self.sync:
            for folder in {path.resolve().parent for path in [*self._paths, *outdated]}:
                sync_folder(folder)


def require_room(path: Path, needed: float, *cheaper: str) -> None:
    if not is_stream(path) and needed > (free := shutil.disk_usage(path.resolve().parent).free):
        message = f"it would take about {size(needed)}, and the disk has {size(free)} free."
        raise MachineError(Problem(message, printable(str(path)), cheaper))
