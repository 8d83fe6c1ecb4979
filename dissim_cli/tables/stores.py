"""How a table holds its cells. A store hands them out by column, or many columns at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import field
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.arrays import Array
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow
from dissim_cli.tables.column import Column
from dissim_cli.tables.source import Source

_PLAIN = str, int, np.integer, np.bool_


class CellStore(ABC):
    @abstractmethod
    def columns(self, positions: Sequence[int]) -> list[Any]:
        """An Arrow array for each column."""

    def column(self, source: Source, header: str, position: int) -> Column:
        return Column(source, header, *self.columns([position]))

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

    def plain_cell(self, position: int) -> Hashable | None:
        """In a table of one row that Python holds: the cell, if it is text or a whole number."""
        return None

    def holds_numbers(self, positions: Sequence[int]) -> bool:
        """Whether NumPy holds all of these columns, as numbers or booleans."""
        return self.numbers(positions[:1]) is not None

    def holding(self, positions: Sequence[int]) -> "CellStore":
        """The store under any views, in which these columns have the same positions."""
        return self

    def prefetched(self, positions: Iterable[int]) -> "CellStore":
        return self

    def snapshot(self, width: int) -> "CellStore":
        """A store that pickles, and that later changes to the source do not reach."""
        return ArrowCells(self.columns(range(width)))


@frozen
class ArrowCells(CellStore):
    arrays: Sequence[Any]

    def columns(self, positions: Sequence[int]) -> list[Any]:
        return [self.arrays[at] for at in positions]


@frozen
class LazyCells(CellStore):
    """For a file whose columns are read only when they are asked for."""

    fetch: Callable[[Sequence[int]], list[Any]]
    held: Mapping[int, Any] = field(default_factory=dict)

    def columns(self, positions: Sequence[int]) -> list[Any]:
        if all(at in self.held for at in positions):
            return [self.held[at] for at in positions]
        return self.fetch(positions)

    def prefetched(self, positions: Iterable[int]) -> CellStore:
        wanted = sorted(set(positions))
        return LazyCells(self.fetch, dict(zip(wanted, self.columns(wanted), strict=True)))


def if_plain(cell: object) -> Hashable | None:
    return cell if isinstance(cell, _PLAIN) else None


def as_slice(positions: Sequence[int]) -> slice | list[int]:
    """An index for some columns. Where they are neighbours it is a slice, which copies nothing."""
    first, chosen = positions[0], list(positions)
    stop = first + len(chosen)
    return slice(first, stop) if chosen == list(range(first, stop)) else chosen
