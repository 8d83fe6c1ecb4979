"""How a table holds its cells. A store hands them out by column, or many columns at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from dissim_cli.arrays import Array
from dissim_cli.tables import arrow


class CellStore(ABC):
    @abstractmethod
    def columns(self, positions: Sequence[int]) -> list[Any]:
        """An Arrow array for each column."""

    def stacked(self, positions: Sequence[int]) -> Any | None:
        """The columns end to end in one Arrow array, or None if their types differ."""
        arrays = [arrow.whole(cells) for cells in self.columns(positions)]
        kind = arrays[0].type
        if pa.types.is_dictionary(kind) or any(cells.type != kind for cells in arrays):
            return None
        return pa.concat_arrays(arrays)

    def numbers(self, positions: Sequence[int]) -> Array | None:
        """Columns by rows, if NumPy already holds them as numbers or booleans. NaN is missing."""
        return None

    def snapshot(self, width: int) -> "CellStore":
        """A store that pickles, and that later changes to the source do not reach."""
        return ArrowCells(self.columns(range(width)))


@dataclass(frozen=True)
class ArrowCells(CellStore):
    arrays: Sequence[Any]

    def columns(self, positions: Sequence[int]) -> list[Any]:
        return [self.arrays[at] for at in positions]


@dataclass(frozen=True)
class LazyCells(CellStore):
    """For a file whose columns are read only when they are asked for."""

    fetch: Callable[[Sequence[int]], list[Any]]

    def columns(self, positions: Sequence[int]) -> list[Any]:
        return self.fetch(positions)
