"""Where a kernel works, and what it works on."""

import threading
from typing import NamedTuple

from dissim_cli.arrays import Floats
from dissim_cli.compiled.panels import PATCH_ROWS, WIDTH, aligned_empty, padded

_of_thread = threading.local()


class Window(NamedTuple):
    """A tile's first row, its first column and its size."""

    top: int
    start: int
    height: int
    width: int


def scratch_tile(purpose: str, window: Window, planes: int = 1) -> Floats:
    """A padded tile that this thread reuses, since fresh memory costs more than most kernels.

    Several `planes` stand one below the other.
    """
    # The extra strip keeps rows from all falling on the same cache sets.
    height, stride = (
        -(-window.height // PATCH_ROWS) * PATCH_ROWS * planes,
        padded(window.width) + WIDTH,
    )
    buffers = vars(_of_thread)
    if purpose not in buffers or len(buffers[purpose]) < height * stride:
        buffers[purpose] = aligned_empty((height * stride,))
        buffers[purpose].fill(0)
    tile: Floats = buffers[purpose][: height * stride].reshape(height, stride)
    return tile
