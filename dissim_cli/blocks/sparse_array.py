"""An array of two axes that lists only its cells other than 0."""

from collections.abc import Callable, Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints, gather_runs
from dissim_cli.errors import refusal
from dissim_cli.frozen import frozen

MOST_EXPANDED_BYTES = 8 * 10**9


class Lines(NamedTuple):
    """A `SparseArray`, as kernels take it."""

    starts: Ints
    places: Ints
    values: Floats


@frozen(eq=False)
class SparseArray:
    """Line k has `values[starts[k]:starts[k + 1]]` at those `places`, and 0 at all others.

    A line's places are in order. As in other arrays of cells, the lines are a table's columns
    unless it is `transposed`.
    """

    starts: Ints
    places: Ints
    values: Floats
    """NaN is missing."""
    length: int

    @classmethod
    def of(cls, dense: Array) -> "SparseArray":
        if dense.flags.f_contiguous and not dense.flags.c_contiguous:
            return cls.of(dense.T).transposed
        count, length = dense.shape
        listed = np.flatnonzero(dense != 0)
        starts = listed.searchsorted(np.arange(count + 1) * length)
        return cls(starts, listed % length, dense.take(listed).astype(np.float64), length)

    @classmethod
    def stacked(cls, parts: Sequence["SparseArray"]) -> "SparseArray":
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum(np.concatenate([[0], *(part.sizes for part in parts)]))
        places = np.concatenate([part.places for part in parts])
        return cls(starts, places, np.concatenate([part.values for part in parts]), parts[0].length)

    def __reduce__(self) -> tuple[Any, ...]:
        return SparseArray, (self.starts, self.places, self.values, self.length)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, line: int) -> Floats:
        return np.asarray(self.select(np.array([line])).dense()[0])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.length

    @property
    def sizes(self) -> Ints:
        """How many entries each line has."""
        return np.diff(self.starts)

    def lines(self) -> Ints:
        """The line of each entry."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def transposed(self) -> "SparseArray":
        from dissim_cli.blocks.kernels import transpose_entries

        starts = np.zeros(self.length + 1, np.int64)
        np.cumsum(np.bincount(self.places, minlength=self.length), out=starts[1:])
        places, values = np.empty(len(self.places), np.int64), np.empty(len(self.places))
        transpose_entries(self.starts, self.places, self.values, starts.copy(), places, values)
        return SparseArray(starts, places, values, len(self))

    def for_kernels(self) -> Lines:
        return Lines(self.starts, self.places, self.values)

    def with_values(self, values: Floats) -> "SparseArray":
        return replace(self, values=values)

    def without_zeros(self) -> "SparseArray":
        if self.values.all():
            return self
        kept = np.flatnonzero(self.values)
        starts = kept.searchsorted(self.starts)
        return SparseArray(starts, self.places[kept], self.values[kept], self.length)

    def select(self, lines: Ints) -> "SparseArray":
        starts, entries = gather_runs(self.starts, lines)
        return SparseArray(starts, self.places[entries], self.values[entries], self.length)

    def take(self, places: Ints) -> "SparseArray":
        return self.transposed.select(places).transposed

    def reduce(self, combine: np.ufunc) -> Floats:
        """Each line's cells as one value, by a function to which one 0 is as good as many."""
        sizes, result = self.sizes, np.zeros(len(self))
        result[sizes > 0] = combine.reduceat(self.values, self.starts[:-1][sizes > 0])
        return np.where(sizes < self.length, combine(result, 0), result)

    def count(self, test: Callable[[Floats, Ints], Array]) -> Ints:
        """How many of each line's cells pass a test, which takes values and their lines."""
        lines, zeros_pass = self.lines(), test(np.zeros(len(self)), np.arange(len(self)))
        listed = np.bincount(lines[test(self.values, lines)], minlength=len(self))
        return np.asarray(listed + zeros_pass * (self.length - self.sizes))

    def require_expandable(self, cell_bytes: int = 8) -> None:
        if (count := len(self) * self.length) * cell_bytes > MOST_EXPANDED_BYTES:
            raise refusal(
                f"this job needs all {count:,} cells of a sparse table, and dissim expands up to "
                f"{MOST_EXPANDED_BYTES // cell_bytes:,}.",
                "choose settings that leave zeros alone, such as cosine with no scale",
                "compare fewer columns",
            )

    def dense(self, convert: Callable[[Floats, Ints], Array] = lambda values, _: values) -> Array:
        """Every cell, through a function that takes values and their lines."""
        of_zeros = convert(np.zeros(len(self)), np.arange(len(self)))
        self.require_expandable(of_zeros.itemsize)
        cells, lines = np.repeat(of_zeros[:, None], self.length, axis=1), self.lines()
        cells[lines, self.places] = convert(self.values, lines)
        return cells


def on_demand(expand: Callable[[Any], Any]) -> Any:
    """Redeclares a dataclass's field in a sparse subclass, to be worked out only if it is read."""
    return field(init=False, repr=False, default=cached_property(expand))
