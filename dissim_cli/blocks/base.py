"""What every kind of block provides."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints, Mask, reduce_columns
from dissim_cli.blocks.terms import Coverage, ExtraTerm, Term, TermRules
from dissim_cli.compiled.tiles import Window
from dissim_cli.frozen import frozen

PairValues = Callable[[Window], Floats]


@frozen(kw_only=True, eq=False)
class Block(ABC):
    """Some neighbouring columns of one kind and one weight.

    An array of cells has the columns on its first axis and the rows on its last. An array with a
    single axis has one entry for each column. Models store the arrays of cells by their names.
    """

    kind: ClassVar[str] = "other"
    """What a measure's record calls it."""
    cost: ClassVar[int] = 1
    """Roughly, of one column's term, in columns of numbers."""

    names: Sequence[str]
    weight: float
    observed: Mask
    """Where the cell is not missing."""
    absent: Mask | None = None
    """Where it holds nothing. Gower skips a pair of those."""
    far_outside: Mask | None = None
    """Where it lies more than one whole range outside the reference's range."""

    @abstractmethod
    def terms(self, rules: TermRules) -> Iterator[Term]:
        """What the columns add to a pair's total."""

    @abstractmethod
    def identity(self) -> Array:
        """A sortable key for each row, equal where all of two rows' cells are, in any table."""

    def lower_bounds(self, rules: TermRules) -> Iterator[Term]:
        """Terms with no formula of their own, whose sum never exceeds that of `terms`.

        The search tree prunes by them. A column that gives none adds 0 to its bounds.
        """
        return (term for term in self.terms(rules) if not isinstance(term, ExtraTerm))

    def coverage(self, rules: TermRules) -> Iterator[Coverage]:
        """What the columns add to the weight that a pair is compared on."""
        absent = self.absent if rules.skips_absence else None
        yield Coverage(self.weight, self.observed, self.observed if absent is None else ~absent)

    def pair_values(self, reference: Self) -> PairValues | None:
        """For a term that needs more than a few numbers of each row: a value for each pair."""
        return None

    def listed_pair_values(self, reference: Self, rows: Ints, columns: Ints) -> Floats:
        """What `pair_values` gives, for a list of pairs. Only a block with those is asked."""
        raise NotImplementedError

    def labels_held(self) -> set[float]:
        """The codes of the labels that occur, for a column of labels that another may not share."""
        return set()

    def centres(self, groups: Ints, ordinals: str) -> Self:
        """Of one column: a row for each group, with the group's most frequent cell."""
        rows = np.flatnonzero(self.observed[0])
        stands_for = np.zeros(int(groups.max()) + 1, np.int64)
        stands_for[groups] = np.arange(len(groups))  # any member, where all cells are missing
        cells = np.unique(self.identity()[rows], return_inverse=True)[1]
        keys = groups[rows] * (int(cells.max(initial=0)) + 1) + cells
        _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        rarest_first = rows[firsts[np.lexsort((-np.arange(len(counts)), counts))]]
        stands_for[groups[rarest_first]] = rarest_first  # of several for one group, the last stays
        return self.take(stands_for)

    @property
    def whole_weight(self) -> float:
        """The weight that a pair of complete rows is compared on."""
        return self.weight * len(self.names)

    @property
    def name(self) -> str:
        """Of the first column."""
        return self.names[0]

    @property
    def rows(self) -> int:
        return int(self.observed.shape[1])

    @cached_property
    def is_complete(self) -> bool:
        return bool(self.observed.all())

    def observed_in_rows(self) -> Ints:
        """How many of each row's cells are not missing."""
        return np.asarray(self.observed.sum(axis=0))

    def empty_columns(self) -> Mask:
        return ~reduce_columns(np.logical_or, self.observed)

    def arrays(self) -> dict[str, Array]:
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        return {key: value for key, value in values if isinstance(value, np.ndarray)}

    def take(self, rows: Ints) -> Self:
        # NumPy's `take` is the faster, but first copies any array that is not contiguous.
        arrays: Any = {
            key: cells.take(rows, axis=-1) if cells.flags.c_contiguous else cells[..., rows]
            for key, cells in self.arrays().items()
            if cells.ndim > 1
        }
        return replace(self, **arrays)

    def column(self, at: int) -> Self:
        if len(self.names) == 1:
            return self
        arrays: Any = {key: cells[at : at + 1] for key, cells in self.arrays().items()}
        return replace(self, names=self.names[at : at + 1], **arrays)


def row_keys(cells: Array) -> Array:
    """An `identity` from numbers, of which each row may have several."""
    cells = cells.reshape(math.prod(cells.shape[:-1]), cells.shape[-1])
    if len(cells) == 1:
        return np.asarray(cells[0])
    if cells.dtype.kind == "f":
        cells = np.where(np.isnan(cells), np.inf, cells) + 0.0  # one spelling of NaN, and of zero
    return np.ascontiguousarray(cells.T).view(f"V{cells.itemsize * len(cells)}")[:, 0]
