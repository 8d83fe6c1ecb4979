"""Reading a run of a sparse table's columns without expanding it."""

import numpy as np
import pyarrow as pa

from dissim_cli.attributes.field import Field
from dissim_cli.attributes.numbers import blank_cells, read_sparse
from dissim_cli.blocks.sparse import LEAST_COLUMNS
from dissim_cli.blocks.sparse_array import SparseArray
from dissim_cli.tables import arrow
from dissim_cli.tables.listed import ListedCells
from dissim_cli.tables.sparse import SparseCells
from dissim_cli.tables.stripping import stripped


def read_listed(field: Field, blank_is_zero: bool) -> SparseArray | None:
    """As numbers. None if the table is dense, or the run narrow."""
    if len(field.positions) < LEAST_COLUMNS or (cells := read_sparse(field)) is None:
        return None
    listed = _as_array(cells)
    if blank_is_zero and (missing := np.isnan(listed.values)).any():
        values = listed.values.copy()
        for at in np.unique(listed.lines()[missing]).tolist():
            entries = slice(*listed.starts[at : at + 2])
            values[entries][blank_cells(field.part(at))[0, listed.places[entries]]] = 0
        listed = listed.with_values(values)
    return listed.without_zeros()


def listed_cells(field: Field) -> tuple[SparseArray, Field] | None:
    """Where the run's listed cells stand, and those cells as one column, with a 0 after them."""
    if len(field.positions) < LEAST_COLUMNS:
        return None
    store = field.table.cells.holding(field.positions)
    if isinstance(store, SparseCells):
        places = store.sparse(field.positions)
        cells = arrow.from_numpy(np.append(places.values, np.zeros(1, places.values.dtype)))
    elif isinstance(store, ListedCells) and store.fills_zeros:
        places = store.places.sparse(field.positions)
        texts = stripped(store.file, field.attribute.strip).column(0).texts()
        cells = pa.concat_arrays(
            [texts.take(arrow.from_numpy(places.values)), arrow.from_texts(["0"])]
        )
    else:
        return None
    return _as_array(places), field.with_cells(cells)


def _as_array(cells: SparseCells) -> SparseArray:
    starts, rows = (np.ascontiguousarray(part, np.int64) for part in (cells.starts, cells.rows))
    return SparseArray(starts, rows, np.ascontiguousarray(cells.values, np.float64), cells.height)
