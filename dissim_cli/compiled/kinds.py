"""The types of what kernels take and compute, stated without importing Numba."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np


class ArrayKind(NamedTuple):
    """A C-contiguous array."""

    dtype: str
    axes: int
    is_output: bool | None = False
    """None where that is not declared, so that the array may be either."""


class TupleKind(NamedTuple):
    items: tuple[Any, ...]
    container: type = tuple


class Lanes(NamedTuple):
    """Numbers side by side, in vector registers. To LLVM, a vector or a structure of several."""

    dtype: str
    width: int
    height: int = 1


Kind: TypeAlias = ArrayKind | TupleKind | Lanes | type[bool] | type[int] | type[float] | None


def kind_of(value: Any) -> Kind:
    if isinstance(value, np.ndarray):
        return ArrayKind(value.dtype.name, value.ndim, None)
    if isinstance(value, tuple):
        return TupleKind(tuple(map(kind_of, value)), type(value))
    return type(np.asarray(value).item())
