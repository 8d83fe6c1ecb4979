"""A table as the measures take it."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints, Mask
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.sparse import identities

T = TypeVar("T")
Kind = TypeVar("Kind", bound=Block)


class EncodedTable:
    """Blocks in the order of the attributes. It never changes."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.blocks = tuple(blocks)
        self._derived: dict[Hashable, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        # Whoever unpickles it lays it out afresh, aligned and for their own processor.
        return EncodedTable, (self.blocks,)

    @property
    def rows(self) -> int:
        return self.blocks[0].rows

    @cached_property
    def width(self) -> int:
        return sum(len(block.names) for block in self.blocks)

    @cached_property
    def cost(self) -> int:
        """Of comparing two rows in the dense loops, in columns of numbers."""
        return sum(block.cost * len(block.names) for block in self.blocks)

    @cached_property
    def names(self) -> list[str]:
        return [name for block in self.blocks for name in block.names]

    @property
    def weights(self) -> Floats:
        """Of each column."""
        return np.concatenate([np.full(len(b.names), float(b.weight)) for b in self.blocks])

    @property
    def is_complete(self) -> bool:
        return all(block.is_complete for block in self.blocks)

    def complete_rows(self) -> Mask:
        complete = np.ones(self.rows, bool)
        for block in self.blocks:
            if not block.is_complete:
                complete &= block.observed_in_rows() == len(block.names)
        return complete

    def take(self, rows: Ints) -> "EncodedTable":
        """Taking all of the rows in order gives the table itself, with its layouts."""
        if len(rows) == self.rows and (rows == np.arange(len(rows))).all():
            return self
        return EncodedTable(block.take(rows) for block in self.blocks)

    def of_kind(self, kind: type[Kind]) -> list[Kind]:
        return [block for block in self.blocks if isinstance(block, kind)]

    def columns(self) -> Iterator[Block]:
        """Each column as a block of its own."""
        return (block.column(at) for block in self.blocks for at in range(len(block.names)))

    def column(self, name: str) -> Block:
        block, at = self._places[name]
        return block.column(at)

    def select(self, names: Iterable[str]) -> "EncodedTable":
        return EncodedTable(map(self.column, names))

    def derived(self, key: Hashable, make: Callable[[], T]) -> T:
        """Something costly that follows from the table, such as a layout, made just once."""
        if key not in self._derived:
            self._derived.setdefault(key, make())
        found: T = self._derived[key]
        return found

    @cached_property
    def _places(self) -> dict[str, tuple[Block, int]]:
        return {name: (block, at) for block in self.blocks for at, name in enumerate(block.names)}


def side_by_side(*tables: EncodedTable) -> Iterator[tuple[Block, ...]]:
    """The same columns of each table: whole blocks, where the tables are divided alike."""
    divisions = {tuple(len(block.names) for block in table.blocks) for table in tables}
    parts = (table.blocks if len(divisions) == 1 else table.columns() for table in tables)
    return zip(*parts, strict=True)


def equal_rows(*tables: EncodedTable) -> list[Ints]:
    """Number the rows of some tables alike where their cells are equal or both missing."""
    return group_numbers(map(identities, side_by_side(*tables)))


def equal_complete_rows(*tables: EncodedTable) -> list[Ints]:
    """As `equal_rows`, with -1 for a row with a missing cell, which is equal to none."""
    groups = zip(tables, equal_rows(*tables), strict=True)
    return [np.where(table.complete_rows(), numbers, -1) for table, numbers in groups]


def group_numbers(keys: Iterable[Sequence[Array]]) -> list[Ints]:
    """Number the rows of some tables alike where all their keys agree.

    Each item of `keys` holds one key for every row, as an array for each table.
    """
    groups: Ints | int = 0
    for per_table in keys:
        own = np.unique(np.concatenate(per_table), return_inverse=True)[1]
        distinct, groups = np.unique(groups * len(own) + own, return_inverse=True)
        if len(distinct) == len(own):
            break
    return np.split(
        np.asarray(groups), np.cumsum([len(table) for table in per_table[:-1]], dtype=int)
    )
