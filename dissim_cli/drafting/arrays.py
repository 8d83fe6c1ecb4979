"""Arrays and sparse matrices, whose columns are all numbers of one kind."""

import numpy as np

from dissim_cli.arrays import Array
from dissim_cli.drafting.guess import Guess, NumberFacts
from dissim_cli.tables.sparse import SparseCells
from dissim_cli.tables.table import Table


def guess_array(table: Table) -> Guess | None:
    """For every column, if the table is an array of numbers."""
    if not isinstance(table.index, range) or (values := stored_values(table)) is None:
        return None
    missing = np.isnan(values)
    return NumberFacts(
        whole=bool(((values == np.rint(values)) | missing).all()),
        has_negatives=bool((values < 0).any()),
        has_zeros=isinstance(table.cells, SparseCells) or not values.all(),
        has_blanks=bool(missing.any()),
        is_binary=are_binary(values),
    ).as_type("numeric")


def own_columns(table: Table) -> range:
    """Without a frame's index."""
    return range(len(table.headers) - (table.row_names is not None))


def stored_values(table: Table) -> Array | None:
    """Without the zeros of a sparse matrix. None if NumPy holds them in no one exact type."""
    cells = table.cells
    return cells.values if isinstance(cells, SparseCells) else cells.numbers(own_columns(table))


def are_binary(values: Array) -> bool:
    if values.dtype == bool:
        return True
    if values.dtype.kind != "f":
        return bool(values.min(initial=0) == 0 and values.max(initial=0) <= 1)
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())
