"""The kinds of NumPy array that the package passes around."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Ints: TypeAlias = np.ndarray[Any, np.dtype[np.signedinteger[Any]]]
Mask: TypeAlias = np.ndarray[Any, np.dtype[np.bool_]]
Words: TypeAlias = np.ndarray[Any, np.dtype[np.uint64]]


def count_codes(codes: Ints, count: int) -> Ints:
    """How often each code below `count` occurs. -1, for a missing cell, is not counted."""
    return np.bincount(codes + 1, minlength=count + 1)[1:]


def gather_runs(starts: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """For entries in runs, as in a sparse matrix: the new starts and entries of the chosen runs."""
    lengths = starts[chosen + 1] - starts[chosen]
    new_starts = np.concatenate([[0], np.cumsum(lengths)])
    entries = np.repeat(starts[chosen] - new_starts[:-1], lengths) + np.arange(new_starts[-1])
    return new_starts, entries
