"""The parsed cells of binary columns."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.labels import Labels
from dissim_cli.blocks.sparse_array import SparseArray, on_demand
from dissim_cli.frozen import frozen


@frozen
class States:
    """Some columns that share their two labels. The codes are columns by rows."""

    cells: Labels
    present: list[bool] | None
    """Which labels mean presence, where that is known."""

    @property
    def labels(self) -> list[str]:
        return self.cells.labels

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.cells.codes.shape)

    def two_labels(self) -> Labels:
        """Absence and presence, each named by its labels."""
        if self.present is None:
            return self.cells
        sides = sorted(set(self.present))
        flagged = list(zip(self.cells.labels, self.present, strict=True))
        names = [
            "/".join(label or "blank" for label, flag in flagged if flag == side) for side in sides
        ]
        return Labels(names, self.cells.recoded([sides.index(flag) for flag in self.present]))

    def take(self, rows: Ints) -> "States":
        return States(self.cells.take(rows), self.present)

    def column(self, at: int) -> Labels:
        return Labels(self.cells.labels, self.cells.codes[at])

    def counts(self) -> Iterator[Ints]:
        """For each column, how often each label occurs."""
        return (self.column(at).counts() for at in range(self.shape[0]))


@frozen(kw_only=True)
class SparseStates(States):
    """One label, which means absence, stands wherever no other is listed."""

    all_labels: list[str]
    unlisted: int
    """That label's code."""
    listed: SparseArray
    """Each cell's code less `unlisted`."""
    cells: Labels = on_demand(lambda self: Labels(self.all_labels, self._expanded(self.listed)))

    @property
    def labels(self) -> list[str]:
        return self.all_labels

    @property
    def shape(self) -> tuple[int, ...]:
        return self.listed.shape

    def take(self, rows: Ints) -> Self:
        return replace(self, listed=self.listed.take(rows))

    def column(self, at: int) -> Labels:
        return Labels(self.labels, self._expanded(self.listed.select(np.array([at])))[0])

    def counts(self) -> Iterator[Ints]:
        codes = range(len(self.labels))
        return iter(np.array([self._count(code) for code in codes]).T)

    def presences(self) -> SparseArray:
        """1 where present, and NaN where missing."""
        flags = np.array([*(self.present or ()), np.nan])[self._codes(self.listed.values)]
        return self.listed.with_values(flags).without_zeros()

    def _count(self, code: int) -> Ints:
        return self.listed.count(lambda values, _: self._codes(values) == code)

    def _codes(self, values: Floats) -> Ints:
        return (values + self.unlisted).astype(np.int32)

    def _expanded(self, listed: SparseArray) -> Ints:
        return listed.dense(lambda values, _: self._codes(values))


@frozen
class BinaryCells:
    """A run of columns, in as few parts as their labels allow."""

    parts: list[States]

    def take(self, rows: Ints) -> "BinaryCells":
        return BinaryCells([part.take(rows) for part in self.parts])

    def within(self, field: Field) -> Iterator[tuple[States, Field, slice]]:
        """Each part, with its columns as a field and as a slice of the run."""
        first = 0
        for part in self.parts:
            columns = slice(first, first := first + part.shape[0])
            yield part, field.part(columns), columns
