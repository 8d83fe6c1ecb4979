"""The chunk files of an uncompressed Zarr array, which workers write, sync and verify.

A chunk is its values row by row, little-endian, and padded with NaN at the matrix's edges.
"""

import zlib
from pathlib import Path

import numpy as np

from dissim_cli.engine.checkpoints import write_atomically
from dissim_cli.engine.regions import Region
from dissim_cli.frozen import frozen
from dissim_cli.measuring.tile_source import Tile
from dissim_cli.output.matrices import Storage
from dissim_cli.output.staging.syncing import BackgroundSync, sync_file


@frozen
class ChunkStore:
    """Its regions are one chunk wide, and a whole number of chunks high but for the last."""

    path: Path
    chunk_shape: tuple[int, int]
    storage: Storage
    sync: bool

    def file(self, top: int, left: int) -> Path:
        height, width = self.chunk_shape
        return self.path / "c" / str(top // height) / str(left // width)

    def files(self, region: Region) -> list[Path]:
        return [self.file(top, region.columns.start) for top in region.rows[:: self.chunk_shape[0]]]

    def adopt(self, region: Region, checksums: list[int]) -> bool:
        """Take over an earlier run's chunks, if they still hold what it wrote."""
        files = self.files(region)
        if [_checksum_of(file) for file in files] != checksums:
            return False
        if self.sync:
            for file in files:
                sync_file(file)
        return True


class RegionChunks:
    """Gathers a region's tiles into chunks, and writes each as it fills."""

    def __init__(self, store: ChunkStore, region: Region) -> None:
        self._store, self._region = store, region
        self._values = np.full(store.chunk_shape, np.nan)
        self._checksums: list[int] = []
        self._background = BackgroundSync()

    def add(self, tile: Tile) -> None:
        height, width, first = len(self._values), len(self._region.columns), tile.rows.start
        for top in range(first - first % height, tile.rows.stop, height):
            bottom = min(top + height, self._region.rows.stop)
            start, stop = max(top, first), min(bottom, tile.rows.stop)
            self._values[start - top : stop - top, :width] = tile.values[
                start - first : stop - first
            ]
            if stop == bottom:
                self._values[bottom - top :] = np.nan
                self._write(self._store.file(top, self._region.columns.start))

    def finish(self) -> list[int]:
        """The checksum of each chunk."""
        self._background.wait()
        return self._checksums

    def _write(self, file: Path) -> None:
        contents = self._store.storage.rounded(self._values).data
        self._checksums.append(zlib.crc32(contents))
        if _checksum_of(file) != self._checksums[-1]:  # an interrupted run may have written it
            write_atomically(file, contents)
        if self._store.sync:
            self._background.start(file)


def _checksum_of(file: Path) -> int | None:
    try:
        return zlib.crc32(file.read_bytes())
    except FileNotFoundError:
        return None
