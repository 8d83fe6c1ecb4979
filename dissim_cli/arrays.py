"""The kinds of NumPy array that the package passes around, and helpers for them."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Ints: TypeAlias = np.ndarray[Any, np.dtype[np.signedinteger[Any]]]
Mask: TypeAlias = np.ndarray[Any, np.dtype[np.bool_]]
Words: TypeAlias = np.ndarray[Any, np.dtype[np.uint64]]


def count_codes(codes: Ints, count: int) -> Ints:
    """How often each code below `count` occurs. -1, for a missing cell, is not counted."""
    if count <= 10 and len(codes) > 2**16:  # then a pass for each code is the quicker way
        return np.array([np.count_nonzero(codes == code) for code in range(count)], np.int64)
    return np.bincount(codes + 1, minlength=count + 1)[1:]


def gather_runs(starts: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """For entries in runs, as in a sparse matrix: the new starts and entries of the chosen runs."""
    lengths = starts[chosen + 1] - starts[chosen]
    new_starts = np.concatenate([[0], np.cumsum(lengths)])
    entries = np.repeat(starts[chosen] - new_starts[:-1], lengths) + np.arange(new_starts[-1])
    return new_starts, entries


def row_totals(cells: Floats, start: Floats | float = 0.0) -> Floats:
    """Each row's sum over an array of columns by rows, always added in the order of the columns.

    NumPy's `sum` picks its order by the array's shape, so a row's value would depend on its batch.
    """
    totals, step = np.zeros(cells.shape[1]) + start, max(2**16 // max(cells.shape[1], 1), 1)
    for first in range(0, len(cells), step):
        if step < 64:  # long columns are quickest one by one
            for column in cells[first : first + step]:
                totals += column
        else:
            totals = np.cumsum(np.vstack([totals, cells[first : first + step]]), axis=0)[-1]
    return totals


def reduce_columns(combine: np.ufunc, cells: Array) -> Array:
    """One value for each column of an array of columns by rows. The order must not matter.

    NumPy is slow on a few columns that are stored row by row, so many rows are taken as one.
    """
    columns, rows = cells.shape
    if cells.flags.f_contiguous and columns > 1 and rows >= 4 * (step := 2**12 // columns) > 0:
        whole = rows - rows % step
        folded = combine.reduce(cells.T[:whole].reshape(-1, step * columns)).reshape(step, columns)
        cells = np.concatenate([folded, cells.T[whole:]]).T
    return np.asarray(combine.reduce(cells, axis=1))
