"""The blocks' compiled loops.

Blocks import these only when they run one, so that reading a table does not wait for LLVM.
"""

from functools import cache
from typing import Any

import numpy as np

from dissim_cli.compiled.arithmetic import ones
from dissim_cli.compiled.callees import inlined
from dissim_cli.compiled.kernel import (
    Indices,
    Kernel,
    Matrix2D,
    OutIndices,
    OutMatrix2D,
    OutVector,
    Vector,
    WordPanels,
)
from dissim_cli.compiled.panels import WIDTH
from dissim_cli.compiled.patches import PatchShape, lanewise, store, strip_of
from dissim_cli.compiled.prefetch import prefetch


@Kernel
def transpose_entries(
    starts: Indices, places: Indices, values: Vector,
    next_free: OutIndices, lines: OutIndices, dealt: OutVector,
) -> None:  # fmt: skip
    for line in range(len(starts) - 1):
        for entry in range(starts[line], starts[line + 1]):
            at = next_free[places[entry]]
            lines[at], dealt[at], next_free[places[entry]] = line, values[entry], at + 1
            prefetch(lines, at + 8)  # the processor cannot follow so many streams by itself
            prefetch(dealt, at + 8)


@inlined
def entries_before(lines: Any, k: int, stop: int) -> tuple[int, int]:
    """The range of line k's entries whose places are below `stop`."""
    first, end = lines.starts[k], lines.starts[k + 1]
    if first < end and lines.places[end - 1] >= stop:
        # A bisection with no branch to mispredict. The answer is among `count` from `end` on.
        end, count = first, end - first
        while count > 1:
            half = count >> 1
            end += half & ((lines.places[np.uint64(end + half - 1)] - stop) >> 63)  # if below
            count -= half
    return first, end


@inlined
def prefetch_line(lines: Any, k: int) -> None:
    """Its last entries, for a walk backwards."""
    for back in range(1, 32, 8):
        prefetch(lines.places, lines.starts[k + 1] - back)
        prefetch(lines.values, lines.starts[k + 1] - back)


@Kernel
def count_shared_items(
    starts: Indices, items: Indices, counts: Vector, holders: Any,
    top: int, start: int, height: int, width: int, out: OutMatrix2D,
) -> None:  # fmt: skip
    for i in range(height):
        for j in range(0, width, WIDTH):
            store(out, i, j, strip_of(0.0))
        for entry in range(starts[top + i], starts[top + i + 1]):
            if items[entry] < len(holders.starts) - 1:
                first, at = entries_before(holders, items[entry], start + width)
                # Unsigned indices spare Numba's test for a negative one.
                while at > first and holders.places[np.uint64(at - 1)] >= start:
                    at -= 1
                    other = np.uint64(holders.places[np.uint64(at)] - start)
                    out[i, other] += min(counts[entry], holders.values[np.uint64(at)])


@Kernel
def count_listed_shared_items(
    firsts: Indices, stops: Indices, items: Indices, counts: Vector,
    their_firsts: Indices, their_stops: Indices, their_items: Indices, their_counts: Vector,
    out: OutVector,
) -> None:  # fmt: skip
    for pair in range(len(out)):
        mine, theirs = firsts[pair], their_firsts[pair]
        while mine < stops[pair] and theirs < their_stops[pair]:
            item, their_item = items[mine], their_items[theirs]
            if item == their_item:
                out[pair] += min(counts[mine], their_counts[theirs])
            mine += item <= their_item
            theirs += their_item <= item


@Kernel
def expand_distinct(distances: Matrix2D, rows: Indices, columns: Indices, out: OutMatrix2D) -> None:
    for i in range(len(rows)):
        source, target = distances[rows[i]], out[i]
        for j in range(len(columns)):
            target[j] = source[np.uint64(columns[j])]  # unsigned, to skip the test for a negative


@cache
def shared_bit_counter() -> Kernel:
    shape = PatchShape.holding(1)
    store, patch_width = shape.store(), shape.width
    down, across, filled, patch_height = shape.down(), shape.across(), shape.filled(), shape.height
    add_shared = lanewise(lambda total, x, y: total + ones(x & y))

    def count_shared_bits(
        left: WordPanels, right: WordPanels, top: int, start: int, height: int, width: int,
        out: OutMatrix2D,
    ) -> None:  # fmt: skip
        for j in range(0, width, patch_width):
            for i in range(0, height, patch_height):
                total = filled(0.0)
                for k in range(left.shape[1]):
                    total = add_shared(total, down(left, top + i, k), across(right, start + j, k))
                store(out, i, j, total)

    return Kernel(count_shared_bits, str(shape))
