"""Tables that list only their cells other than 0."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dissim_cli.arrays import Array, Ints, gather_runs
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow
from dissim_cli.tables.stores import CellStore, as_slice


@frozen(eq=False)
class SparseCells(CellStore):
    """Compressed sparse columns: column k lists `rows[starts[k]:starts[k + 1]]`, each once."""

    height: int
    starts: Ints
    rows: Ints
    values: Array
    """Numbers or booleans. NaN is missing."""

    def sparse(self, positions: Sequence[int]) -> "SparseCells":
        if len(positions) == len(self.starts) - 1 and isinstance(as_slice(positions), slice):
            return self
        starts, entries = gather_runs(self.starts, np.asarray(positions))
        return SparseCells(self.height, starts, self.rows[entries], self.values[entries])

    def keys(self) -> Ints:
        """Each entry's place in the columns laid end to end."""
        firsts = np.arange(len(self.starts) - 1) * self.height
        return np.repeat(firsts, np.diff(self.starts)) + self.rows

    def widened(self, count: int) -> "SparseCells":
        """With more columns, which list nothing."""
        return replace(self, starts=np.pad(self.starts, (0, count), mode="edge"))

    def dense(self, unlisted: float = 0) -> Array:
        """Columns by rows."""
        dense = np.zeros((len(self.starts) - 1, self.height), self.values.dtype)
        if unlisted != 0:
            dense[:] = unlisted
        dense.reshape(-1)[self.keys()] = self.values
        return dense

    def numbers(self, positions: Sequence[int]) -> Array:
        return self.sparse(positions).dense()

    def columns(self, positions: Sequence[int]) -> list[Any]:
        return [arrow.from_numpy(column) for column in self.numbers(positions)]

    def snapshot(self, width: int) -> CellStore:
        return replace(self, values=self.values.copy())
