"""Blocks that hold only their cells other than 0.

Each is a kind of its dense block, and expands that block's arrays if they are read. So any code
can take one, while the code for wide tables asks only for what is cheap.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints, Mask
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.labels import Flags
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.sparse_array import SparseArray, on_demand
from dissim_cli.blocks.terms import Coverage, Term, TermRules
from dissim_cli.frozen import frozen

LEAST_COLUMNS = 16
"""A run of fewer columns is held dense, even if its table is sparse."""
_CELLS_AT_ONCE = 2**24


@frozen(kw_only=True, eq=False)
class SparseBlock(Block):
    cells: SparseArray
    observed: Mask = on_demand(lambda self: self._observed())

    @abstractmethod
    def expanded(self, columns: slice) -> Any:
        """Some of the columns, as a dense block."""

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.init}

    def identity(self) -> Array:
        return _identity(self.cells)

    @property
    def rows(self) -> int:
        return self.cells.length

    @cached_property
    def is_complete(self) -> bool:
        return not np.isnan(self.cells.values).any()

    def observed_in_rows(self) -> Ints:
        missing = self.cells.places[np.isnan(self.cells.values)]
        return len(self.names) - np.bincount(missing, minlength=self.rows)

    def empty_columns(self) -> Mask:
        return np.asarray(self.cells.count(lambda values, _: np.isnan(values)) == self.rows)

    def take(self, rows: Ints) -> Self:
        return replace(self, cells=self.cells.take(rows))

    def column(self, at: int) -> Any:
        return self.expanded(slice(at, at + 1))

    def _cells_of(self, columns: slice) -> SparseArray:
        return self.cells.select(np.arange(*columns.indices(len(self.names))))

    def _observed(self) -> Mask:
        if self.is_complete:
            return np.broadcast_to(True, self.cells.shape)
        return self.cells.dense(lambda values, _: ~np.isnan(values))


def _identity(cells: SparseArray) -> Array:
    by_row = cells.without_zeros().transposed
    entries = np.stack([by_row.places, np.nan_to_num(by_row.values, nan=np.inf)], axis=1)
    rows = np.split(entries, by_row.starts[1:-1])[: len(by_row)]
    return np.array([row.tobytes() for row in rows], object)


@frozen(kw_only=True, eq=False)
class SparseNumbers(SparseBlock, Numbers):
    far_limits: tuple[Floats, Floats] | None = None
    """Below and above these a column's values are `far_outside`. None if no value is."""
    values: Floats = on_demand(lambda self: self.cells.dense())
    far_outside: Mask | None = on_demand(lambda self: self._far_outside(slice(None)))

    @classmethod
    def of(cls, cells: SparseArray, names: Sequence[str], weight: float) -> "SparseNumbers":
        """With no scale."""
        origins, spreads = np.zeros(len(cells)), np.ones(len(cells))
        return cls(names=names, weight=weight, cells=cells, origins=origins, spreads=spreads)

    def expanded(self, columns: slice) -> Numbers:
        dense = self._like(self._cells_of(columns).dense(), columns)
        return replace(dense, names=self.names[columns], far_outside=self._far_outside(columns))

    def listed(self, form: Callable[[Numbers], Floats] | None = None) -> SparseArray:
        if form is None:
            return self.cells
        cells = self.cells
        if self.is_scaled:  # each entry stands as a column of its own
            values = form(self._like(cells.values[:, None], cells.lines()))[:, 0]
        else:
            values = form(self._like(cells.values[None], slice(1)))[0]
        if not np.may_share_memory(values, cells.values):  # else its transpose can be used again
            cells = cells.with_values(values)
        of_zeros = form(self._like(np.zeros((len(cells), 1)), slice(None)))[:, 0]
        if not len(moved := np.flatnonzero(of_zeros)):
            return cells
        # A column whose zeros do not stay 0 has to list them all.
        whole = SparseArray.of(form(self._like(self.cells.select(moved).dense(), moved)))
        order = np.arange(len(cells))
        order[moved] = len(cells) + np.arange(len(moved))
        return SparseArray.stacked([cells, whole]).select(order)

    def lowest(self) -> Floats:
        return self.listed(Numbers.standardised).reduce(np.fmin)

    def totals(self) -> Floats:
        cells = self.listed(Numbers.standardised)
        return cells.with_values(np.nan_to_num(cells.values)).reduce(np.add)

    def _like(self, values: Floats, columns: slice | Ints) -> Numbers:
        """Any values, on the scales of some of the columns."""
        return Numbers(
            names=(),
            weight=self.weight,
            observed=~np.isnan(values),
            values=values,
            origins=self.origins[columns],
            spreads=self.spreads[columns],
        )

    def _far_outside(self, columns: slice) -> Mask | None:
        if self.far_limits is None:
            return None
        lows, highs = (limits[columns] for limits in self.far_limits)
        return self._cells_of(columns).dense(lambda x, at: (x < lows[at]) | (x > highs[at]))


@frozen(kw_only=True, eq=False)
class SparseFlags(SparseBlock, Flags):
    """A cell that is present holds 1."""

    is_asymmetric: bool = False
    present: Mask = on_demand(lambda self: self.cells.dense(lambda values, _: values > 0))
    absent: Mask | None = on_demand(lambda self: self.expanded(slice(None)).absent)

    def expanded(self, columns: slice) -> Flags:
        cells = self._cells_of(columns)
        present, absent = cells.dense(lambda x, _: x > 0), cells.dense(lambda x, _: x == 0)
        return Flags(
            names=self.names[columns],
            weight=self.weight,
            observed=present | absent,
            absent=absent if self.is_asymmetric else None,
            present=present,
            oriented=self.oriented[columns],
        )

    def terms(self, rules: TermRules) -> Iterator[Term]:
        return (term for part in self._parts() for term in part.terms(rules))

    def coverage(self, rules: TermRules) -> Iterator[Coverage]:
        return (coverage for part in self._parts() for coverage in part.coverage(rules))

    def labels_held(self) -> set[float]:
        return set()  # every column tells presence from absence

    @property
    def skips_absence(self) -> bool:
        return self.is_asymmetric

    def listed(self) -> SparseArray:
        return self.cells

    def as_numbers(self) -> Numbers:
        return SparseNumbers.of(self.cells, self.names, self.weight)

    def _parts(self) -> Iterator[Flags]:
        step = max(_CELLS_AT_ONCE // max(self.rows, 1), 1)
        return (self.expanded(slice(at, at + step)) for at in range(0, len(self.names), step))


def identities(blocks: Sequence[Block]) -> list[Array]:
    """The `identity` of the same columns in several tables, of which some may be sparse."""
    if any(isinstance(block, SparseBlock) for block in blocks):
        return [_identity(b.listed()) for b in blocks if isinstance(b, Numbers | Flags)]
    return [block.identity() for block in blocks]
