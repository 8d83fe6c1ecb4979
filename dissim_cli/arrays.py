"""The kinds of NumPy array that the package passes around."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Ints: TypeAlias = np.ndarray[Any, np.dtype[np.signedinteger[Any]]]
Mask: TypeAlias = np.ndarray[Any, np.dtype[np.bool_]]
Words: TypeAlias = np.ndarray[Any, np.dtype[np.uint64]]


def count_codes(codes: Ints, count: int) -> Ints:
    """How often each code below `count` occurs. -1, a gap, is not counted."""
    return np.bincount(codes + 1, minlength=count + 1)[1:]
