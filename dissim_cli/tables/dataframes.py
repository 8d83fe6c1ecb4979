"""pandas DataFrames."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.arrays import Array
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow
from dissim_cli.tables.objects import from_objects, require_cells
from dissim_cli.tables.source import Source
from dissim_cli.tables.stores import CellStore, as_slice, if_plain
from dissim_cli.tables.table import Table

_FRAME = Source("the DataFrame")
_NARROW = 100
_REPEATS = "its index has repeats, so its rows are numbered from 1"


def from_pandas(frame: Any) -> Table:
    """A unique index holds the IDs. Its named levels are columns as well."""
    require_cells(_FRAME, *frame.shape)
    headers, index = [str(header).strip() for header in frame.columns.tolist()], frame.index
    named = [
        (level, str(name))
        for level, name in enumerate(index.names)
        if name is not None and str(name) not in headers
    ]
    headers += [name for _, name in named]
    cells = FrameCells(frame, [level for level, _ in named])
    if not index.is_unique:
        return Table(_FRAME, headers, len(frame), cells).with_remark(_REPEATS)
    row_names = len(headers) - 1 if named and index.nlevels == 1 else None
    return Table(_FRAME, headers, len(frame), cells, row_names, index)


@frozen(eq=False)
class FrameCells(CellStore):
    frame: Any
    levels: Sequence[int]
    """Those of the index that follow the frame's own columns."""

    def columns(self, positions: Sequence[int]) -> list[Any]:
        width = self.frame.shape[1]
        return [
            _to_arrow(self.frame.iloc[:, at])
            if at < width
            else _to_arrow(self.frame.index.get_level_values(self.levels[at - width]))
            for at in positions
        ]

    def stacked(self, positions: Sequence[int]) -> Any | None:
        kinds = self._kinds(positions)
        if len(kinds) == 1 and _is_numpy(kinds[0]):
            return arrow.from_numpy(self._block(positions, kinds[0]).ravel())
        return super().stacked(positions)

    def numbers(self, positions: Sequence[int]) -> Array | None:
        if self._only_row and max(positions) < len(self._only_row):
            cells = [self._only_row[at] for at in positions]
            if all(isinstance(cell, np.int64 | np.float64) for cell in cells):
                return np.array(cells)[:, None]
        kinds = self._kinds(positions)
        # A narrower float is read as the decimal that it prints as, which takes a `Column`.
        if kinds and all(_is_numpy(k) and (k.kind != "f" or k.itemsize == 8) for k in kinds):
            if len(kinds) == 1 or all(kind.kind != "b" for kind in kinds):
                return self._block(positions, np.result_type(*kinds))
        return None

    def plain_cell(self, position: int) -> Hashable | None:
        return if_plain(self._only_row[position]) if position < len(self._only_row) else None

    def holds_numbers(self, positions: Sequence[int]) -> bool:
        kinds = self._kinds(positions)
        return bool(kinds) and all(map(_is_numpy, kinds))

    def snapshot(self, width: int) -> CellStore:
        return FrameCells(self.frame.copy(), self.levels)

    def _block(self, positions: Sequence[int], dtype: Any) -> Array:
        part = as_slice(positions)
        if len(positions) == 1:
            return np.asarray(self.frame.iloc[:, positions[0]].to_numpy(dtype))[None]
        frame = self.frame if part == slice(0, len(self._dtypes)) else self.frame.iloc[:, part]
        return np.asarray(frame.to_numpy(dtype).T)

    def _kinds(self, positions: Sequence[int]) -> list[Any]:
        """The columns' different types, or none if a level of the index is among them."""
        if self.levels and max(positions) >= len(self._dtypes):
            return []
        dtypes = self._dtypes[as_slice(positions)].tolist()
        return dtypes[:1] if dtypes.count(dtypes[0]) == len(dtypes) else list(set(dtypes))

    @cached_property
    def _only_row(self) -> list[Any]:
        """Of a narrow frame of one row, whose cells are far quicker to fetch than its columns."""
        rows, width = self.frame.shape
        if rows != 1 or width > _NARROW:
            return []
        if (row := self.frame.iloc[0]).dtype == object:  # else pandas may have converted its cells
            return list(row.to_numpy())
        return [self.frame.iat[0, at] for at in range(width)]

    @cached_property
    def _dtypes(self) -> Array:
        return np.asarray(self.frame.dtypes.to_numpy())


def _is_numpy(dtype: Any) -> bool:
    return (
        isinstance(dtype, np.dtype)
        and dtype.kind in "biuf"
        and dtype.isnative
        and dtype.itemsize <= 8
    )


def _to_arrow(series: Any) -> Any:
    if _is_numpy(series.dtype):
        return arrow.from_numpy(np.asarray(series.values))  # NaN is missing, just as null is
    try:
        cells = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return _from_objects(series)
    stored = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
    # Arrow would cut the times off datetimes among dates, and knows intervals only as numbers.
    is_lossy = pa.types.is_date(stored) and series.dtype == object
    if pa.types.is_temporal(stored) and series.dtype == object:  # and would take -999 for a time
        is_lossy |= any(isinstance(cell, Real) for cell in series.dropna())
    if not (is_lossy or isinstance(stored, pa.BaseExtensionType)):
        return cells
    if not pa.types.is_dictionary(cells.type):
        return _from_objects(series)
    categories = _from_objects(series.dtype.categories)
    return pa.DictionaryArray.from_arrays(cells.indices, categories, ordered=cells.type.ordered)


def _from_objects(series: Any) -> Any:
    cells = [None if missing else cell for cell, missing in zip(series, series.isna(), strict=True)]
    return from_objects(cells, _FRAME.where(column=str(series.name)))
