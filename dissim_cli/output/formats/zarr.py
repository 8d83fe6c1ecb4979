"""A Zarr 3 array in uncompressed chunks, with IDs and provenance among its attributes.

Workers write their own chunks. The store is built inside OUT.partial and moved to OUT once whole,
so a run that was interrupted can go on from there.
"""

import logging
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from dissim_cli.engine.checkpoints import Checkpoints, Resuming
from dissim_cli.engine.passes import Consumer, Engine, Part, Regions
from dissim_cli.engine.regions import Region, RegionGrid
from dissim_cli.errors import refusal, require_extra
from dissim_cli.measuring.tile_source import TILE_COLUMNS, Tile
from dissim_cli.output.matrices import MatrixOutput, MatrixWriter, Shape
from dissim_cli.output.staging import Staging, beside, try_to_lock

CHUNK_ROWS, CHUNK_COLUMNS = 512, TILE_COLUMNS
_CHUNKS_PER_TASK = 8
_MARKER = "dissim.lock"
# Not notes, since a resumed run must give the summary of an unbroken one.
_LOG = logging.getLogger("dissim")


@dataclass(frozen=True)
class _Store:
    path: Path
    chunk: tuple[int, int]
    shape: Shape

    def open(self) -> Any:
        import zarr

        # A chunk of nothing but NaN must be written too, to tell it from one that is not done.
        return zarr.open_array(self.path, mode="r+").with_config({"write_empty_chunks": True})

    @property
    def chunk_bytes(self) -> int:
        return self.chunk[0] * self.chunk[1] * np.dtype(self.shape.dtype).itemsize

    def has_chunk(self, top: int, left: int) -> bool:
        file = self.path / "c" / str(top // self.chunk[0]) / str(left // self.chunk[1])
        return file.exists() and file.stat().st_size == self.chunk_bytes

    def has(self, region: Region) -> bool:
        return all(
            self.has_chunk(top, region.columns.start) for top in region.rows[:: self.chunk[0]]
        )


class _Chunks:
    """Fills and writes the chunks of a region that is one chunk wide."""

    def __init__(self, store: _Store, region: Region) -> None:
        self._store, self._region, self._array = store, region, store.open()
        self._values = np.empty((store.chunk[0], len(region.columns)))

    def add(self, tile: Tile) -> None:
        height, columns, row = len(self._values), self._region.columns, tile.rows.start
        while row < tile.rows.stop:
            top = row - row % height
            bottom = min(top + height, self._region.rows.stop)
            stop = min(bottom, tile.rows.stop)
            self._values[row - top : stop - top] = tile.values[
                row - tile.rows.start : stop - tile.rows.start
            ]
            if stop == bottom and not self._store.has_chunk(top, columns.start):
                numbers = self._store.shape.rounded(self._values[: bottom - top])
                self._array[top:bottom, columns.start : columns.stop] = numbers
            row = stop

    def finish(self) -> None:
        pass


class Writer(MatrixWriter):
    layouts = ("square",)

    def __init__(self, output: MatrixOutput, staging: Staging) -> None:
        require_extra("distributed", "Zarr output")
        super().__init__(output, staging)
        self._target = staging.claim(output.path)
        if self._target.exists() and not _is_array(self._target):
            raise refusal(
                "it exists and is no Zarr array, so it is left alone.", where=str(output.path)
            )
        self._partial = staging.claim(beside(self._target, ".partial"))
        if self._partial.exists() and not (self._partial / _MARKER).exists():
            if not self._partial.is_dir() or any(self._partial.iterdir()):
                raise refusal(
                    "it is in the way, and dissim did not make it.", where=str(self._partial)
                )
        # A folder for each job, so that stragglers of another job cannot write into this one.
        self._work = self._partial / output.fingerprint[:32]
        rows, columns = output.matrix.shape
        chunk = min(rows, CHUNK_ROWS), min(columns, CHUNK_COLUMNS)
        self._store = _Store(self._work / "store", chunk, output.shape)
        self._checkpoints = Checkpoints(self._work / "checkpoints", self._store.has)
        self._grid = RegionGrid(
            (rows, columns), CHUNK_ROWS * _CHUNKS_PER_TASK, CHUNK_COLUMNS, upper=False
        )
        self._lock = ExitStack()
        staging.add(self._publish, discard=self._lock.close)  # the work stays, to be resumed

    def regions(self, value_bytes: float, task_pairs: int) -> Regions:
        return self._grid

    def bytes_written(self) -> int:
        return self._pairs_done * np.dtype(self.output.shape.dtype).itemsize

    @cached_property
    def _pairs_done(self) -> int:
        started = self._checkpoints.folder.exists()
        return (
            sum(region.pairs for region in self._grid if self._checkpoints.has(region))
            if started
            else 0
        )

    @property
    def start(self) -> Callable[[Region], Part]:
        return partial(_Chunks, self._store)

    def collect(self, encoded: None) -> None:
        pass

    def write(self, engine: Engine, regions: Regions, others: Sequence[Consumer]) -> None:
        import zarr

        output, is_new = self.output, not self._partial.exists()
        self._partial.mkdir(exist_ok=True)
        try:
            engine.executor.require_shared(self._partial)
        except BaseException:
            if is_new:
                self._partial.rmdir()
            raise
        self._take_over()
        if not _is_array(self._store.path):
            zarr.create_array(
                self._store.path,
                shape=output.matrix.shape,
                chunks=self._store.chunk,
                dtype=output.shape.dtype,
                fill_value=np.nan,
                compressors=None,
                dimension_names=("id", "reference_id"),
            )
        super().write(
            replace(engine, executor=Resuming(engine.executor, self._checkpoints)), regions, others
        )
        ids = {"ids": output.row_ids.to_pylist()}
        if not output.matrix.same:
            ids["reference_ids"] = output.column_ids.to_pylist()
        self._store.open().update_attributes(output.provenance | ids)

    def _take_over(self) -> None:
        if try_to_lock(self._lock.enter_context((self._partial / _MARKER).open("ab"))) is False:
            raise refusal("another run is writing it.", where=str(self.output.path))
        if others := [
            path for path in self._partial.iterdir() if path.is_dir() and path != self._work
        ]:
            _LOG.warning(
                "starting afresh: the unfinished store is of another input, schema, option or "
                "version"
            )
            for other in others:
                shutil.rmtree(other, ignore_errors=True)
        self._checkpoints.folder.mkdir(parents=True, exist_ok=True)
        if self._pairs_done:
            _LOG.warning(
                f"resuming: {self._pairs_done:,} of {self._grid.pairs:,} values are written"
            )

    def _publish(self) -> None:
        for torn in self._store.path.rglob("*.partial"):  # what a killed worker was writing
            torn.unlink()
        if self._target.exists():
            shutil.copymode(self._target, self._store.path)
            self._target.rename(self._work / "replaced")
        self._store.path.rename(self._target)
        os.utime(self._target)  # for Make, which goes by the folder's time
        self._lock.close()
        shutil.rmtree(self._partial, ignore_errors=True)


def _is_array(path: Path) -> bool:
    """A group is not, since it may hold other people's arrays."""
    metadata = path / "zarr.json"
    return metadata.is_file() and b'"node_type": "array"' in metadata.read_bytes()
