"""Where a kernel works, and what it works on."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from dissim_cli.arrays import Array, Floats
from dissim_cli.compiled.patches import HEIGHT, WIDTH, aligned_empty, padded

T = TypeVar("T")
_of_thread = threading.local()


class Window(NamedTuple):
    top: int
    start: int
    height: int
    width: int


def scratch_tile(purpose: str, window: Window) -> Floats:
    """A padded tile that this thread reuses, since fresh memory costs more than most kernels."""
    # The extra strip keeps rows from all falling on the same cache sets.
    height, stride = -(-window.height // HEIGHT) * HEIGHT, padded(window.width) + WIDTH
    buffers = vars(_of_thread)
    if purpose not in buffers or len(buffers[purpose]) < height * stride:
        buffers[purpose] = aligned_empty((height * stride,))
        buffers[purpose].fill(0)
    tile: Floats = buffers[purpose][: height * stride].reshape(height, stride)
    return tile


def for_both(lay_out: Callable[[T], Array], left: T, right: T) -> tuple[Array, Array]:
    first = lay_out(left)
    return first, first if right is left else lay_out(right)


def one_value(comparer: Any) -> float:
    """The value of the first pair."""
    window = Window(0, 0, 1, 1)
    out = scratch_tile("values", window)
    comparer.fill(window, out)
    return float(out[0, 0])
