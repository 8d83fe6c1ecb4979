"""Two encoded tables under one method: the source of every value that dissim gives."""

from functools import cached_property
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.features import Feature, complete_rows, group_numbers, take_rows
from dissim_cli.compiled.patches import WIDTH
from dissim_cli.measures.loops.tiles import Window, scratch_tile
from dissim_cli.measures.method import Method

ROW_STEP, COLUMN_STEP = 4, WIDTH
TILE_ROWS, TILE_COLUMNS = 64, 4096


class Comparison:
    """Rows of `left` by rows of `right`. With no `right`, the table is compared with itself."""

    def __init__(self, method: Method, left: list[Feature], right: list[Feature] | None = None):
        self.method = method
        self.same = right is None
        self.left, self.right = left, left if right is None else right
        self.shape: tuple[int, int] = (self.left[0].seen.shape[-1], self.right[0].seen.shape[-1])
        self._comparer = method.loops.Comparer(method, self.left, self.right)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker lays the tables out for itself, aligned and for its own processor.
        return Comparison, (self.method, self.left, None if self.same else self.right)

    @property
    def mirrored(self) -> bool:
        """Whether the matrix equals its transpose."""
        return self.same and self.method.measure.symmetric

    @property
    def pair_count(self) -> int:
        """Distinct pairs: each order counts where the two can differ."""
        rows, columns = self.shape
        return rows * (columns - self.same) // (2 if self.mirrored else 1)

    @cached_property
    def column_count(self) -> int:
        return sum(feature.seen.size for feature in self.left) // self.shape[0]

    def among(self, rows: Ints, columns: Ints | None = None) -> "Comparison":
        """Some of the left rows by some of the right rows, or else by themselves."""
        right = None if columns is None else take_rows(self.right, columns)
        return Comparison(self.method, take_rows(self.left, rows), right)

    def tile(self, rows: range, columns: range, purpose: str = "values") -> tuple[Floats, bool]:
        """The values in the top left of a padded array, and whether any may be NaN.

        Rows start at a multiple of ROW_STEP and columns at one of COLUMN_STEP. The array lasts
        until the thread's next tile for the same purpose.
        """
        window = Window(rows.start, columns.start, len(rows), len(columns))
        out = scratch_tile(purpose, window)
        if undefined := self._comparer.fill(window, out):
            self._settle_equals(rows, columns, out[: len(rows), : len(columns)])
        return out, undefined

    def to_array(self, rows: range | None = None) -> Floats:
        """Whole rows of the matrix, by default all. On one thread, so for small jobs."""
        rows = range(self.shape[0]) if rows is None else rows
        lead = rows.start % ROW_STEP
        values = np.empty((lead + len(rows), self.shape[1]))
        for top in range(0, len(values), TILE_ROWS):
            for start in range(0, self.shape[1], TILE_COLUMNS):
                block = values[top : top + TILE_ROWS, start : start + TILE_COLUMNS]
                (height, width), first = block.shape, rows.start - lead + top
                tile, _ = self.tile(range(first, first + height), range(start, start + width))
                block[:] = tile[:height, :width]
        return values[lead:]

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
