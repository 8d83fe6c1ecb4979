"""Two encoded tables under one method: the source of every value that dissim gives."""

from functools import cached_property
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.features import Feature, complete_rows, group_numbers, take_rows
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.loops.tiles import Window, scratch_tile
from dissim_cli.measuring.tile_source import Meaning, Tile, TileSource


class PairwiseMatrix(TileSource):
    """Rows of `left` by rows of `right`. With no `right`, the table is compared with itself."""

    def __init__(
        self, method: MeasureConfig, left: list[Feature], right: list[Feature] | None = None
    ):
        self.method = method
        self.left, self.right = left, left if right is None else right
        shape, measure = (self.left[0].seen.shape[-1], self.right[0].seen.shape[-1]), method.measure
        meaning = Meaning(method.name, method.similarity, measure.symmetric, measure.zero_diagonal)
        super().__init__(
            shape, right is None, meaning, sum(f.seen.size for f in left) // max(shape[0], 1)
        )
        self._comparer = method.loops.TileKernel(method, self.left, self.right)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker lays the tables out for itself, aligned and for its own processor.
        return PairwiseMatrix, (self.method, self.left, None if self.same else self.right)

    def among(self, rows: Ints, columns: Ints | None = None) -> "PairwiseMatrix":
        """Some of the left rows by some of the right rows, or else by themselves."""
        right = None if columns is None else take_rows(self.right, columns)
        return PairwiseMatrix(self.method, take_rows(self.left, rows), right)

    def tile(self, rows: range, columns: range, purpose: str = "values") -> Tile:
        window = Window(rows.start, columns.start, len(rows), len(columns))
        out = scratch_tile(purpose, window)
        if not self._comparer.fill(window, out):
            return Tile(rows, columns, out)
        values = out[: len(rows), : len(columns)]
        self._settle_equals(rows, columns, values)
        return Tile(rows, columns, out, np.isnan(values))

    def _settle_equals(self, rows: range, columns: range, values: Floats) -> None:
        """0/0 is undefined, except on the diagonal and between equal rows with no missing cell."""
        left, right = self._twins
        left, right = left[rows.start : rows.stop], right[columns.start : columns.stop]
        if np.intersect1d(left[left >= 0], right).size:
            equal = np.isnan(values) & (left[:, None] == right) & (right >= 0)
            values[equal] = self.method.value_of_equals
        if self.same and self.method.measure.zero_diagonal:
            both = np.arange(max(rows.start, columns.start), min(rows.stop, columns.stop))
            both = both[np.isnan(values[both - rows.start, both - columns.start])]
            values[both - rows.start, both - columns.start] = self.method.value_of_equals

    @cached_property
    def _twins(self) -> tuple[Ints, Ints]:
        """A number that equal rows share, or -1 for a row with a missing cell."""
        tables = [self.left] if self.same else [self.left, self.right]
        complete = [complete_rows(table) for table in tables]
        groups = group_numbers(
            [feature.identity()[rows] for feature, rows in zip(column, complete, strict=True)]
            for column in zip(*tables, strict=True)
        )
        twins = [np.full(len(rows), -1) for rows in complete]
        for numbers, rows, found in zip(twins, complete, groups, strict=True):
            numbers[rows] = found
        return twins[0], twins[-1]
