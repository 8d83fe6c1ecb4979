"""Tables that list only their cells other than 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dissim_cli.arrays import Array, Ints, gather_runs
from dissim_cli.tables import arrow
from dissim_cli.tables.stores import CellStore


@dataclass(frozen=True, eq=False)
class SparseCells(CellStore):
    """Compressed sparse columns: column k lists `rows[starts[k]:starts[k + 1]]`, each once."""

    height: int
    starts: Ints
    rows: Ints
    values: Array
    """Numbers or booleans. NaN is missing."""

    def sparse(self, positions: Sequence[int]) -> "SparseCells":
        starts, entries = gather_runs(self.starts, np.asarray(positions))
        return SparseCells(self.height, starts, self.rows[entries], self.values[entries])

    def numbers(self, positions: Sequence[int]) -> Array:
        part = self.sparse(positions)
        dense = np.zeros((len(positions), self.height), self.values.dtype)
        dense[np.repeat(np.arange(len(positions)), np.diff(part.starts)), part.rows] = part.values
        return dense

    def columns(self, positions: Sequence[int]) -> list[Any]:
        return [arrow.from_numpy(column) for column in self.numbers(positions)]

    def snapshot(self, width: int) -> CellStore:
        return self.sparse(range(width))
