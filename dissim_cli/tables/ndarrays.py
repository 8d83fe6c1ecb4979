"""NumPy arrays and SciPy's sparse matrices. Their rows and columns count from 0."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dissim_cli.arrays import Array
from dissim_cli.errors import refusal
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow
from dissim_cli.tables.dataframes import from_pandas
from dissim_cli.tables.objects import require_cells
from dissim_cli.tables.source import Source
from dissim_cli.tables.sparse import SparseCells
from dissim_cli.tables.stores import CellStore, as_slice
from dissim_cli.tables.table import Table

_ARRAY = Source("the array", first_row=0)


def from_array(array: Any) -> Table:
    if array.dtype.names or array.dtype.kind in "OUSTMm":  # pandas gives each column its own type
        import pandas as pd

        _require_shape((*array.shape, len(array.dtype.names)) if array.dtype.names else array.shape)
        return replace(from_pandas(pd.DataFrame(array).infer_objects()), source=_ARRAY)
    _require_shape(array.shape)
    values = _as_numbers(array)
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    return _table(array.shape, ArrayCells(np.asarray(values).T))


def from_sparse(matrix: Any) -> Table:
    _require_shape(matrix.shape)
    columns = matrix.tocsc(copy=True)
    columns.sum_duplicates()
    starts, rows = columns.indptr.astype(np.int64), columns.indices.astype(np.int64)
    return _table(
        matrix.shape, SparseCells(matrix.shape[0], starts, rows, _as_numbers(columns.data))
    )


def _require_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        fixes = "array.reshape(1, -1)   (if it is one row)", "array.reshape(-1, 1)   (one column)"
        message = f"a table has rows and columns, and this has the shape {shape}."
        raise refusal(message, *fixes[: 2 * (len(shape) == 1)], where=_ARRAY.where())
    require_cells(_ARRAY, *shape)


def _as_numbers(values: Any) -> Any:
    if values.dtype.kind not in "biuf":
        raise refusal(f"cells of type {values.dtype} cannot be compared.", where=_ARRAY.where())
    is_plain = values.dtype.isnative and values.dtype.itemsize <= 8
    return values if is_plain else values.astype(np.float64)


def _table(shape: tuple[int, int], cells: CellStore) -> Table:
    return Table(_ARRAY, list(map(str, range(shape[1]))), shape[0], cells, index=range(shape[0]))


@frozen(eq=False)
class ArrayCells(CellStore):
    by_column: Array

    def columns(self, positions: Sequence[int]) -> list[Any]:
        return [arrow.from_numpy(self.by_column[at]) for at in positions]

    def numbers(self, positions: Sequence[int]) -> Array:
        return self.by_column[as_slice(positions)]

    def snapshot(self, width: int) -> CellStore:
        return ArrayCells(self.by_column.copy("K"))
