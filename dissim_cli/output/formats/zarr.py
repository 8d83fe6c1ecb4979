"""A Zarr 3 array in uncompressed chunks, with IDs and provenance among its attributes.

Workers write their own chunks. The store is built inside OUT.partial and moved to OUT once whole,
so a run that was interrupted can go on from there.
"""

import logging
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from dissim_cli.engine.checkpoints import Checkpoints, Resuming
from dissim_cli.engine.passes import Consumer, Engine, Executor, Part, Regions
from dissim_cli.engine.regions import Region, RegionGrid
from dissim_cli.errors import refusal, require_extra
from dissim_cli.measuring.tile_source import TILE_COLUMNS
from dissim_cli.output.chunks import ChunkStore, RegionChunks
from dissim_cli.output.matrices import MatrixOutput, MatrixWriter
from dissim_cli.output.staging import Staging
from dissim_cli.output.staging.hidden_files import try_to_lock
from dissim_cli.output.staging.syncing import sync_file, sync_folder
from dissim_cli.side_files import beside
from dissim_cli.text import printable

CHUNK_ROWS, CHUNK_COLUMNS = 512, TILE_COLUMNS
_CHUNKS_PER_TASK = 8
_LOCK_FILE, _METADATA = "dissim.lock", "zarr.json"
# Resuming is logged and not noted, since a resumed run must give the summary of an unbroken one.
_LOG = logging.getLogger("dissim")


class Writer(MatrixWriter):
    layouts = ("square",)

    def __init__(self, output: MatrixOutput, staging: Staging) -> None:
        require_extra("distributed", "Zarr output")
        super().__init__(output, staging)
        self._staged = _StagedStore(output, staging)
        rows, columns = output.matrix.shape
        chunk_shape = min(rows, CHUNK_ROWS), min(columns, CHUNK_COLUMNS)
        self._store = ChunkStore(self._staged.store, chunk_shape, output.storage, staging.sync)
        self._checkpoints = Checkpoints(
            self._staged.work / "checkpoints", partial(_adopt, self._store)
        )
        self._grid = RegionGrid(
            (rows, columns), CHUNK_ROWS * _CHUNKS_PER_TASK, CHUNK_COLUMNS, upper=False
        )

    def regions(self, value_bytes: float, task_pairs: int) -> Regions:
        return self._grid

    def bytes_written(self) -> int:
        return self._pairs_done * np.dtype(self.output.storage.dtype).itemsize

    @cached_property
    def _pairs_done(self) -> int:
        """By the checkpoints alone. The workers verify the chunks, which takes reading them."""
        if not self._checkpoints.folder.exists():
            return 0
        return sum(region.pairs for region in self._grid if self._checkpoints.path(region).exists())

    @property
    def start(self) -> Callable[[Region], Part]:
        return partial(RegionChunks, self._store)

    def collect(self, encoded: list[int]) -> None:
        pass

    def write(self, engine: Engine, regions: Regions, others: Sequence[Consumer]) -> None:
        self._staged.take_over(engine.executor)
        self._checkpoints.folder.mkdir(parents=True, exist_ok=True)
        for folder in (self._store.path, self._store.path / "c"):
            folder.mkdir(exist_ok=True)
        if done := self._pairs_done:
            _LOG.warning(f"resuming: {done:,} of {self._grid.pairs:,} values are written")
        resuming = replace(engine, executor=Resuming(engine.executor, self._checkpoints))
        super().write(resuming, regions, others)
        self._write_metadata()

    def _write_metadata(self) -> None:
        import zarr
        from zarr.codecs import BytesCodec

        output = self.output
        ids = {"ids": output.row_ids.to_pylist()}
        if not output.matrix.same:
            ids["reference_ids"] = output.column_ids.to_pylist()
        (self._store.path / _METADATA).unlink(missing_ok=True)
        zarr.create_array(
            self._store.path,
            shape=output.matrix.shape,
            chunks=self._store.chunk_shape,
            dtype=output.storage.dtype,
            fill_value=np.nan,
            serializer=BytesCodec(endian="little"),
            compressors=None,
            dimension_names=("id", "reference_id"),
            attributes=output.provenance | ids,
            zarr_format=3,
        )


def _adopt(store: ChunkStore, region: Region, results: list[Any]) -> bool:
    return store.adopt(region, checksums=results[-1])  # the writer is the last consumer


class _StagedStore:
    """OUT.partial, which one run at a time may use. It outlasts a failure, to be resumed."""

    def __init__(self, output: MatrixOutput, staging: Staging) -> None:
        self._where = printable(str(output.path))
        self._target = staging.claim(output.path)
        if self._target.exists() and not _is_array(self._target):
            raise refusal("it exists and is no Zarr array, so it is left alone.", where=self._where)
        self._folder = staging.claim(beside(self._target, ".partial"))
        if self._folder.exists() and not (self._folder / _LOCK_FILE).exists():
            if not self._folder.is_dir() or any(self._folder.iterdir()):
                where = printable(str(self._folder))
                raise refusal("it is in the way, and dissim did not make it.", where=where)
        # A folder for each job, so that stragglers of another job cannot write into this one.
        self.work = self._folder / output.fingerprint[:32]
        self.store = self.work / "store"
        self._sync, self._lock, self._is_published = staging.sync, ExitStack(), False
        staging.add(output.path, self)

    def take_over(self, executor: Executor) -> None:
        is_new = not self._folder.exists()
        self._folder.mkdir(exist_ok=True)
        lock_file = self._lock.enter_context((self._folder / _LOCK_FILE).open("ab"))
        if try_to_lock(lock_file.fileno()) is False:
            raise refusal("another run is writing it.", where=self._where)
        try:
            executor.require_shared(self._folder)
        except BaseException:
            if is_new:
                self._remove()
            raise
        if others := [p for p in self._folder.iterdir() if p.is_dir() and p != self.work]:
            _LOG.warning(
                "starting afresh: the unfinished store is of another input, schema, option or "
                "version"
            )
            for other in others:
                shutil.rmtree(other, ignore_errors=True)

    def finish(self) -> None:
        for unfinished in self.store.rglob("*.partial"):  # what a killed worker was writing
            unfinished.unlink()
        if self._target.exists():
            shutil.copymode(self._target, self.store)
        if self._sync:
            sync_file(self.store / _METADATA)
            for folder in (*(self.store / "c").iterdir(), self.store / "c", self.store):
                sync_folder(folder)

    def publish(self) -> None:
        if self._target.exists():  # a folder cannot be renamed over another
            self._target.rename(self.work / f"replaced-{os.urandom(4).hex()}")
        self.store.rename(self._target)
        os.utime(self._target)  # for Make, which goes by the folder's time
        self._is_published = True

    def close(self) -> None:
        if self._is_published:
            self._remove()
        self._lock.close()

    def _remove(self) -> None:
        # The lock file goes last, as it shows a later run that the folder is dissim's.
        shutil.rmtree(self.work, ignore_errors=True)
        self._lock.close()
        shutil.rmtree(self._folder, ignore_errors=True)


def _is_array(path: Path) -> bool:
    """A group is not, since it may hold other people's arrays."""
    metadata = path / _METADATA
    return metadata.is_file() and b'"node_type": "array"' in metadata.read_bytes()
