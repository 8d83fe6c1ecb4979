"""The cells of a matrix in a text file."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.arrays import Floats
from dissim_cli.engine.machine import require_memory
from dissim_cli.errors import refusal
from dissim_cli.tables import arrow
from dissim_cli.text import quote

_NO_VALUE = frozenset({"", "na", "n/a", "nan", "null"})


def to_number(cell: str) -> float | None:
    """NaN for a cell that says it has no value, and None for one that is no number."""
    text = cell.strip().strip('"')
    if text.lower() in _NO_VALUE:
        return np.nan
    try:
        return None if "_" in text else float(text)
    except ValueError:
        return None


def parse_numbers(cells: Any, where: Callable[[int], str]) -> Floats:
    """From an Arrow array of text. `where` names the place of a cell that is no number."""
    try:
        return arrow.to_numpy(cells.cast(pa.float64()), np.float64)
    except pa.ArrowInvalid:  # markers, quotes and padding take the slow way
        texts = cells.to_pylist()
    numbers = [to_number(text) for text in texts]
    if None in numbers:
        at = numbers.index(None)
        raise refusal(f"{quote(texts[at])} is not a number.", where=where(at))
    return np.array(numbers, np.float64)


def empty_square(rows: int) -> Floats:
    require_memory(
        8 * rows**2, f"a matrix of {rows:,} rows", "store it as .npy, which is not loaded"
    )
    return np.empty((rows, rows))


def mirror_lone_triangle(square: Floats) -> None:
    """If one triangle is wholly empty, copy the other into it."""
    for values in (square, square.T):
        if all(np.isnan(row[at + 1 :]).all() for at, row in enumerate(values)):
            for at in range(len(values)):
                values[at, at + 1 :] = values[at + 1 :, at]
            return
