"""Panels: a table stored WIDTH rows at a time, column by column, as kernels read it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from dissim_cli.arrays import Array
from dissim_cli.threads import in_shares

WIDTH = 16
PATCH_ROWS = 12
"""Every patch's height divides it."""
_LEAST_ALIGNED = 512  # cells; aligning fewer takes longer than it saves


def padded(count: int) -> int:
    return -(-count // WIDTH) * WIDTH


def to_panels(
    blocks: Sequence[Array], rows: int, dtype: Any = np.float64, width: int = WIDTH
) -> Array:
    """Lay out arrays of columns by rows as panels x columns x `width`, which divides WIDTH. They
    are padded with the last row."""
    whole, at = rows // width, 0
    panels = aligned_empty((padded(rows) // width, sum(map(len, blocks)), width), dtype)
    for block in joined_if_short(blocks):
        part, at = panels[:, at : at + len(block)], at + len(block)
        if whole:
            cells = block[:, : whole * width].reshape(len(block), whole, width)
            _copy_strips(cells.swapaxes(0, 1), part[:whole])
        if whole < len(part):
            part[whole:] = block[:, -1:]
            part[whole, :, : rows % width] = block[:, whole * width :]
    return panels


def _copy_strips(source: Array, out: Array) -> None:
    cells = source.size
    if len(source) > 1 and source.dtype == out.dtype and source.strides[2] == source.itemsize:
        strip = f"V{source.shape[2] * source.itemsize}"  # as one item, it takes a third less
        source, out = source.view(strip), out.view(strip)
    in_shares(lambda share: np.copyto(out[share], source[share], "unsafe"), len(out), cells)


def joined_if_short(blocks: Sequence[Array]) -> Sequence[Array]:
    """With less than a panel of rows, each step on a block costs more than its cells."""
    return [np.concatenate(blocks)] if len(blocks) > 1 and blocks[0].shape[1] < WIDTH else blocks


def aligned_empty(shape: tuple[int, ...], dtype: Any = np.float64) -> Array:
    """An array that starts on a cache line, so that no load straddles two."""
    if (count := math.prod(shape)) < _LEAST_ALIGNED:
        return np.empty(shape, dtype)
    spare = np.empty(count + 64, dtype)
    offset = -spare.__array_interface__["data"][0] % 64 // spare.itemsize
    return spare[offset : offset + count].reshape(shape)
