"""Two encoded tables under one measure: the source of every value that dissim computes."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.blocks.table import EncodedTable, equal_complete_rows
from dissim_cli.compiled.tiles import Window, scratch_tile
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.families import family_of
from dissim_cli.measuring.tile_source import SPARSE_PAIR_COST, Tile, TileSource

if TYPE_CHECKING:
    from dissim_cli.measuring.loops.family import TileKernel


class PairwiseMatrix(TileSource):
    """Rows of `left` by rows of `right`. With no `right`, the table is compared with itself."""

    _upper_only = False

    def __init__(
        self, config: MeasureConfig, left: EncodedTable, right: EncodedTable | None = None
    ) -> None:
        self.config = config
        self.left, self.right = left, left if right is None else right
        cost = SPARSE_PAIR_COST if config.sparse else left.cost
        super().__init__((left.rows, self.right.rows), right is None, config.meaning, cost)
        self._laying_out = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config, self.left, None if self.same else self.right)

    @cached_property
    def kernel(self) -> "TileKernel":
        with self._laying_out:  # or every thread would lay the tables out at its first tile
            kernel = family_of(self.config).kernel(self.left, None if self.same else self.right)
        kernel.upper_only = self._upper_only
        return kernel

    def among(self, rows: Ints, columns: Ints | None = None) -> "PairwiseMatrix":
        right = None if columns is None else self.right.take(columns)
        return type(self)(self.config, self.left.take(rows), right)

    def for_search(self) -> TileSource:
        config = family_of(self.config).of_squares(self.left, self.right)
        return _Squares(config, self.left, None if self.same else self.right) if config else self

    def upper_half(self) -> TileSource:
        return _UpperHalf(self.config, self.left) if self.mirrored else self

    def tile(self, rows: range, columns: range, purpose: str = "values") -> Tile:
        kernel, window = self.kernel, Window(rows.start, columns.start, len(rows), len(columns))
        out = scratch_tile(purpose, window)
        if not kernel.fill(window, out):
            return Tile(rows, columns, out)
        values = out[: len(rows), : len(columns)]
        self._settle_equals(rows, columns, values)
        return Tile(rows, columns, out, np.isnan(values))

    def values_of(self, rows: Ints, columns: Ints) -> Floats:
        """For a list of pairs off the diagonal, under a measure whose bounds are not exact."""
        values = family_of(self.config).listed_values(self.left, self.right, rows, columns)
        if (undefined := np.isnan(values)).any():
            left, right = self._twins
            equal = (left[rows] == right[columns]) & (left[rows] >= 0)
            values[undefined & equal] = self.config.value_of_equals
        return values

    def _settle_equals(self, rows: range, columns: range, values: Floats) -> None:
        """0/0 is undefined, except on the diagonal and between equal rows with no missing cell."""
        left, right = self._twins
        left, right = left[rows.start : rows.stop], right[columns.start : columns.stop]
        if np.intersect1d(left[left >= 0], right).size:
            equal = np.isnan(values) & (left[:, None] == right) & (right >= 0)
            values[equal] = self.config.value_of_equals
        if self.same and self.meaning.zero_diagonal:
            both = np.arange(max(rows.start, columns.start), min(rows.stop, columns.stop))
            both = both[np.isnan(values[both - rows.start, both - columns.start])]
            values[both - rows.start, both - columns.start] = self.config.value_of_equals

    @cached_property
    def _twins(self) -> tuple[Ints, Ints]:
        """A number that equal rows share, or -1 for a row with a missing cell."""
        if not self.left.complete_rows().any():  # which spares a query from sorting the reference
            return np.full(self.shape[0], -1), np.full(self.shape[1], -1)
        groups = equal_complete_rows(*([self.left] if self.same else [self.left, self.right]))
        return groups[0], groups[-1]


class _Squares(PairwiseMatrix):
    holds_squares = True


class _UpperHalf(PairwiseMatrix):
    _upper_only = True
