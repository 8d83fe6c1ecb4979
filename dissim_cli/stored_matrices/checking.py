"""Making sure that stored values are a matrix of dissimilarities, or of similarities."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dissim_cli.arrays import Array, Ints, Mask
from dissim_cli.errors import InputError, refusal
from dissim_cli.frozen import frozen
from dissim_cli.measuring.tile_source import Meaning
from dissim_cli.stored_matrices.source import condensed_rows, row_count
from dissim_cli.text import number, plural, quote
from dissim_cli.wording import argument, command

IF_IT_IS_DATA = f"if it is a table of data, give it as one, or run {command('compute')} on it"
_BLOCK = 256
_ZARR_BLOCK = 4096  # a whole number of chunks, so that none is read many times
_FLOAT32_ROUNDING = 1e-6
_NOISE = 1e-12


def require_shape(
    values: Any, ids: Sequence[str] | None, column_ids: Sequence[str] | None, name: str
) -> None:
    if values.dtype.kind not in "fiu" or values.ndim not in (1, 2):
        found = f"{plural(values.ndim, 'dimension')} of {values.dtype}"
        raise refusal(
            f"a matrix is a square or a list of numbers, but this has {found}.", where=name
        )
    rows = row_count(values)
    if values.ndim == 1 and rows * (rows - 1) // 2 != len(values):
        raise refusal(
            f"it has {plural(len(values), 'value')}, which no condensed matrix has: "
            f"{plural(rows, 'row')} would have {rows * (rows - 1) // 2:,}.",
            where=name,
        )
    if values.ndim == 2 and rows != (columns := values.shape[1]):
        side, labels = ("row", ids) if rows > columns else ("column", column_ids)
        extra = min(rows, columns)
        named = quote(labels[extra]) if labels and extra < len(labels) else f"{extra + 1:,}"
        raise refusal(
            f"it is not square: it has {plural(rows, 'row')} and {plural(columns, 'column')}, so "
            f"{side} {named} has no cell on the diagonal.",
            IF_IT_IS_DATA,
            where=name,
        )
    if not rows:
        raise refusal("it has no rows.", where=name)
    if ids is not None and len(ids) != rows:
        raise refusal(f"it has {plural(rows, 'row')}, but {plural(len(ids), 'ID')}.", where=name)
    for labels in (ids, column_ids):
        if labels and len(set(labels)) < len(labels):
            repeated = Counter(labels).most_common(1)[0][0]
            raise refusal(f"the ID {quote(repeated)} is repeated.", where=name)


def column_order(ids: Sequence[str], column_ids: Sequence[str], name: str) -> Ints:
    """For each row, the column that has its ID."""
    places = {label: at for at, label in enumerate(column_ids)}
    for at, label in enumerate(ids):
        if label not in places:
            raise refusal(
                f"the rows and the columns have different IDs: row {at + 1:,} is {quote(label)}, "
                f"and column {at + 1:,} is {quote(column_ids[at])}.",
                "give a matrix of one table, with the same IDs on both edges",
                where=name,
            )
    return np.array([places[label] for label in ids])


@frozen
class CellCheck:
    """One reading of every cell. Each error names the cell at fault."""

    values: Any
    ids: Sequence[str]
    meaning: Meaning
    name: str

    def run(self) -> bool:
        """Returns whether every pair has a value."""
        complete, largest = True, 0.0
        for top, left, block in self._condensed() if self.values.ndim == 1 else self._symmetric():
            low, high = float(block.min(initial=0)), float(block.max(initial=0))
            if not np.isfinite(low + high):
                complete &= not np.isnan(block).any()
                low = float(block.min(initial=0, where=~np.isnan(block)))
                high = float(block.max(initial=0, where=np.isfinite(block)))
            largest = max(largest, high)
            if low < 0 and self._starts_at_zero:
                self._require_no_negative(top, left, block, max(high, 1) * self._noise)
        if self.values.ndim == 2 and self._starts_at_zero:
            self._require_zero_diagonal(largest)
        return complete

    @property
    def _starts_at_zero(self) -> bool:
        return self.meaning.zero_diagonal and not self.meaning.similarity

    @property
    def _noise(self) -> float:
        return _FLOAT32_ROUNDING if self.values.dtype.itemsize < 8 else _NOISE

    def _condensed(self) -> Iterator[tuple[int, int, Array]]:
        for start in range(0, len(self.values), _BLOCK**2):
            yield 0, start, self.values[start : start + _BLOCK**2][None]

    def _symmetric(self) -> Iterator[tuple[int, int, Array]]:
        """The blocks of the upper triangle, each once it is seen to equal its mirror image."""
        size = self.values.shape[0]
        step = _BLOCK if isinstance(self.values, np.ndarray) else _ZARR_BLOCK
        for top in range(0, size, step):
            for left in range(top, size, step):
                down, across = slice(top, top + step), slice(left, left + step)
                block, mirror = self.values[down, across], self.values[across, down].T
                if not np.array_equal(block, mirror):
                    self._require_close(top, left, block.astype(float), mirror.astype(float))
                yield top, left, block

    def _require_close(self, top: int, left: int, block: Array, mirror: Array) -> None:
        noise = self._noise * np.abs(block).max(initial=0, where=np.isfinite(block))
        differs = ~np.isclose(block, mirror, _FLOAT32_ROUNDING, noise, equal_nan=True)
        if differs.any():
            at = _first(differs)
            row, column = top + at[0], left + at[1]
            raise self._error(
                f"it is not symmetric: {self._cell(row, column, block[at])}, but "
                f"{self._cell(column, row, mirror[at])}."
            )

    def _require_no_negative(self, top: int, left: int, block: Array, noise: float) -> None:
        if (negative := block < -noise).any():
            at = _first(negative)
            row, column = top + at[0], left + at[1]
            if self.values.ndim == 1:
                row, column = condensed_pair(column, condensed_rows(len(self.values)))
            raise self._error(
                f"{self._cell(row, column, block[at])}, but no dissimilarity is negative.",
                "write NaN for a pair that has no value",
            )

    def _require_zero_diagonal(self, largest: float) -> None:
        rows = np.arange(len(self.ids))
        diagonal = self.values[rows, rows]
        if (wrong := np.abs(diagonal) > _FLOAT32_ROUNDING * largest + _NOISE).any():
            row = int(wrong.argmax())
            raise self._error(
                f"{self._cell(row, row, diagonal[row])}, but a row's dissimilarity to itself is 0.",
                "if these are similarities, turn them into dissimilarities, such as 1 - s",
                f"search them as they are, by {command('neighbors')} with "
                f"{argument('similarity', True)}",
            )

    def _cell(self, row: int, column: int, value: float) -> str:
        held = "has no value" if np.isnan(value) else f"is {number(value)}"
        return f"row {quote(self.ids[row])}, column {quote(self.ids[column])} {held}"

    def _error(self, message: str, *fixes: str) -> InputError:
        return refusal(message, *fixes, where=self.name)


def condensed_pair(position: int, rows: int) -> tuple[int, int]:
    """The row and the column of a place in the condensed layout."""
    ends = np.cumsum(np.arange(rows - 1, 0, -1))
    row = int(ends.searchsorted(position, side="right"))
    return row, rows - int(ends[row] - position)


def _first(cells: Mask) -> tuple[int, int]:
    return divmod(int(cells.argmax()), int(cells.shape[1]))
