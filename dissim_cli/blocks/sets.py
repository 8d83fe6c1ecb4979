"""A block of one column whose cells hold several items."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints, gather_runs
from dissim_cli.blocks.base import Block, PairValues
from dissim_cli.blocks.sparse_array import Lines, SparseArray
from dissim_cli.blocks.terms import ExtraTerm, Term, TermRules, capped, size_bound
from dissim_cli.compiled.arithmetic import Value
from dissim_cli.compiled.tiles import Window, scratch_tile
from dissim_cli.frozen import frozen


@frozen(eq=False)
class Bags:
    """Row i holds `items[starts[i]:starts[i + 1]]`, in order and each `counts` times."""

    starts: Ints
    items: Ints
    counts: Floats

    @cached_property
    def rows(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def total(self, per_entry: Array) -> Floats:
        return np.bincount(self.rows, per_entry, len(self.starts) - 1).astype(np.float64)

    def take(self, rows: Ints) -> "Bags":
        starts, entries = gather_runs(self.starts, rows)
        return Bags(starts, self.items[entries], self.counts[entries])

    def overlaps(self, reference: "Bags", window: Window) -> Floats:
        """How many items each pair of a tile shares."""
        from dissim_cli.blocks.kernels import count_shared_items

        out = scratch_tile("pair values", window)
        count_shared_items(self.starts, self.items, self.counts, reference._holders, *window, out)
        return out

    def listed_overlaps(self, reference: "Bags", rows: Ints, columns: Ints) -> Floats:
        """The same for a list of pairs."""
        from dissim_cli.blocks.kernels import count_listed_shared_items

        shared = np.zeros(len(rows))
        count_listed_shared_items(
            *(self.starts[rows], self.starts[rows + 1], self.items, self.counts),
            *(reference.starts[columns], reference.starts[columns + 1]),
            *(reference.items, reference.counts, shared),
        )
        return shared

    @cached_property
    def _holders(self) -> Lines:
        """For each item, the rows that hold it and how often."""
        count = int(self.items.max(initial=-1)) + 1
        return SparseArray(self.starts, self.items, self.counts, count).transposed.for_kernels()


@frozen(kw_only=True, eq=False)
class Sets(Block):
    kind = "set"
    cost = 20

    bags: Bags
    states: int
    """How many different items the reference has. Other items are numbered after those."""

    def terms(self, rules: TermRules) -> Iterator[Term]:
        """A row's numbers are its size and how many of its items the reference has. The factor is
        the reference's count of items. The count coefficients need all three."""
        sizes = [self._totals(self.bags.counts), self._totals(self.bags.items < self.states)]
        yield ExtraTerm(self.weight, jaccard, sizes, self.states)

    def pair_values(self, reference: Self) -> PairValues:
        return partial(self.bags.overlaps, reference.bags)

    def listed_pair_values(self, reference: Self, rows: Ints, columns: Ints) -> Floats:
        return self.bags.listed_overlaps(reference.bags, rows, columns)

    def lower_bounds(self, rules: TermRules) -> Iterator[Term]:
        yield size_bound(self.weight, self._totals(self.bags.counts))

    def identity(self) -> Array:
        entries = np.stack([self.bags.items, self.bags.counts], axis=1)
        rows = zip(np.split(entries, self.bags.starts[1:-1]), self.observed[0], strict=False)
        return np.array([row.tobytes() if observed else b"?" for row, observed in rows], object)

    def labels_held(self) -> set[float]:
        return set(self.bags.items.tolist())

    def take(self, rows: Ints) -> Self:
        return replace(super().take(rows), bags=self.bags.take(rows))

    def _totals(self, per_entry: Array) -> Floats:
        return np.where(self.observed[0], self.bags.total(per_entry), np.nan)


@frozen(kw_only=True, eq=False)
class Multisets(Sets):
    kind = "multiset"


def jaccard(shared: Value, x: list[Value], y: list[Value], states: Value) -> Value:
    either = x[0] + y[0] - shared
    return capped((either - shared) / either)
