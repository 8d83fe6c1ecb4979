"""Stored values as a source of tiles."""

import math
from dataclasses import field
from typing import Any, TypeAlias

import numpy as np

from dissim_cli.arrays import Array, Ints
from dissim_cli.compiled.tiles import Window, scratch_tile
from dissim_cli.frozen import frozen
from dissim_cli.measuring.tile_source import Meaning, Tile, TileSource

MatrixSource: TypeAlias = Any
"""A path, a square or condensed array, a square DataFrame, or what `matrix()` returns."""


@frozen
class Contents:
    """What a reader found, before it is checked."""

    values: Any
    """A square array or a condensed one. It may be mapped to memory, or be a Zarr array."""
    ids: list[str] | None = None
    column_ids: list[str] | None = None
    """Where the columns have IDs of their own."""
    similarity: bool = False
    """Whether the file itself calls its values similarities."""
    provenance: dict[str, Any] = field(default_factory=dict)
    """How dissim computed the values, if the file says."""
    index: Any = None
    """In Python, the IDs in their own type: a pandas index or a range."""


def condensed_rows(pairs: int) -> int:
    """The number of rows whose count of pairs is nearest to this one."""
    return round((1 + math.sqrt(1 + 8 * pairs)) / 2)


def row_count(values: Any) -> int:
    return int(values.shape[0]) if values.ndim == 2 else condensed_rows(len(values))


class StoredMatrix(TileSource):
    """A symmetric matrix, or those of its rows and columns that `picks` lists."""

    def __init__(
        self,
        values: Any,
        meaning: Meaning,
        complete: bool = False,
        picks: tuple[Ints, Ints] | None = None,
    ) -> None:
        self._values = values
        self._complete = complete
        """Whether no pair is undefined, which saves looking in each tile."""
        every_row: Ints = np.arange(row_count(values))
        self._rows, self._columns = picks or (every_row, every_row)
        super().__init__(
            (len(self._rows), len(self._columns)), self._rows is self._columns, meaning
        )

    def among(self, rows: Ints, columns: Ints | None = None) -> "StoredMatrix":
        picked = self._rows[rows]
        picks = picked, picked if columns is None else self._columns[columns]
        return StoredMatrix(self._values, self.meaning, self._complete, picks)

    def tile(self, rows: range, columns: range, purpose: str = "values") -> Tile:
        padded = scratch_tile(purpose, Window(rows.start, columns.start, len(rows), len(columns)))
        values = padded[: len(rows), : len(columns)]
        down = self._rows[rows.start : rows.stop]
        across = self._columns[columns.start : columns.stop]
        values[:] = self._read(down, across)
        if self.meaning.zero_diagonal or self._values.ndim == 1:
            # Other programs leave the diagonal empty, or leave rounding error on it.
            met = np.flatnonzero(np.isin(across, down))
            own, places = np.nonzero(down[:, None] == across[met])
            values[own, met[places]] = float(self.meaning.similarity)
        if self._complete or not (undefined := np.isnan(values)).any():
            return Tile(rows, columns, padded)
        return Tile(rows, columns, padded, undefined)

    def _read(self, down: Ints, across: Ints) -> Array:
        stored = self._values
        if stored.ndim == 1:
            return _from_condensed(stored, down[:, None], across)
        first, second = _as_slice(down), _as_slice(across)
        if not isinstance(stored, np.ndarray):
            return np.asarray(stored.oindex[first, second])
        if isinstance(first, slice) or isinstance(second, slice):
            return np.asarray(stored[first, second])
        return np.asarray(stored[np.ix_(down, across)])


class Roots(TileSource):
    """The square roots of another source's values."""

    def __init__(self, source: TileSource) -> None:
        super().__init__(source.shape, source.same, source.meaning)
        self._source = source

    def among(self, rows: Ints, columns: Ints | None = None) -> "Roots":
        return Roots(self._source.among(rows, columns))

    def tile(self, rows: range, columns: range, purpose: str = "values") -> Tile:
        tile = self._source.tile(rows, columns, purpose)
        np.sqrt(np.maximum(tile.values, 0), out=tile.values)
        return tile


def _from_condensed(values: Array, down: Ints, across: Ints) -> Array:
    """Cells on the diagonal get some other cell's value."""
    if not len(values):
        return np.zeros(1)
    last = 2 * row_count(values) - 3

    def before(rows: Ints) -> Ints:
        return rows * (last - rows) // 2 - 1

    places: Ints = np.where(down < across, before(down) + across, before(across) + down)
    return np.asarray(values[places])


def _as_slice(positions: Ints) -> slice | Ints:
    """A slice reads much faster than a list of the same positions."""
    if len(positions) and (np.diff(positions) == 1).all():
        return slice(int(positions[0]), int(positions[-1]) + 1)
    return positions
