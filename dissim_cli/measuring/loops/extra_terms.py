"""Terms that the main loops do not know. Each kind makes its own pass over the tile."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from dissim_cli.arrays import Array, Floats
from dissim_cli.attributes.features import Bags
from dissim_cli.compiled.arithmetic import Value, add_to
from dissim_cli.compiled.kernel import OPEN, Indices, Kernel, Matrix2D, OutMatrix2D, Panels, Vector
from dissim_cli.compiled.patches import (
    HEIGHT,
    WIDTH,
    across_four,
    down_four,
    lanewise,
    load,
    patch_of,
    store,
    to_panels,
)
from dissim_cli.measuring.loops.tiles import Window, scratch_tile

Term = Callable[[Value, list[Value], list[Value], Value], Value]
"""A column's term, from a value given for the pair, up to four numbers of each row and a factor."""

add_term = OPEN


class ExtraTerm:
    """Adds the weighted terms of some columns to a tile. `term` must be a top-level function."""

    def __init__(
        self,
        term: Term,
        left: Sequence[Sequence[Array]],
        right: Sequence[Sequence[Array]],
        factors: Sequence[float],
        weights: Sequence[float],
    ) -> None:
        self._term = term
        self._tables = [
            to_panels(
                [numbers[at % len(numbers)] for numbers in table for at in range(4)],
                len(table[0][0]),
            )
            for table in (left, right)
        ]
        self._columns = np.array(factors, np.float64), np.array(weights, np.float64)

    def add(self, window: Window, out: Floats, fresh: bool, given: Floats | None = None) -> None:
        """With `fresh`, what the tile holds does not count."""
        given = out if given is None else given
        _kernel(self._term)(*self._tables, *self._columns, given, fresh, *window, out)


def _add_terms(
    left: Panels, right: Panels, factors: Vector, weights: Vector, given: Matrix2D, fresh: bool,
    top: int, start: int, height: int, width: int, out: OutMatrix2D,
) -> None:  # fmt: skip
    for i in range(0, height, HEIGHT):
        for j in range(0, width, WIDTH):
            total = patch_of(0.0) if fresh else load(out, i, j)
            for k in range(len(weights)):
                x, y = down_four(left, top + i, k), across_four(right, start + j, k)
                total = add_term(total, load(given, i, j), x, y, factors[k], weights[k])
            store(out, i, j, total)


@cache
def _kernel(term: Term) -> Kernel:
    def add_term(total: Value, given: Value, x: Any, y: Any, factor: Value, weight: Value) -> Value:
        return add_to(total, term(given, x, y, factor) * weight)

    return Kernel(_add_terms, f"{term.__module__}.{term.__name__}", add_term=lanewise(add_term))


class Overlaps:
    """How many items two bags share, through an index from each item to the rows that hold it."""

    def __init__(self, left: Bags, right: Bags) -> None:
        self._left = left
        self._stride = len(right.starts)
        order = np.argsort(right.items, kind="stable")
        self._holders, self._counts = right.rows[order], right.counts[order]
        self._index = right.items[order] * self._stride + self._holders

    def fill(self, window: Window) -> Floats:
        left = self._left
        entries = slice(left.starts[window.top], left.starts[window.top + window.height])
        keys = left.items[entries] * self._stride + window.start
        out = scratch_tile("pair values", window)
        out.fill(0)
        _scatter(
            left.rows[entries] - window.top,
            left.counts[entries],
            self._index.searchsorted(keys),
            self._index.searchsorted(keys + window.width),
            self._holders,
            self._counts,
            window.start,
            out,
        )
        return out


@Kernel
def _scatter(
    rows: Indices, counts: Vector, firsts: Indices, stops: Indices,
    holders: Indices, held: Vector, start: int, out: OutMatrix2D,
) -> None:  # fmt: skip
    for entry in range(len(rows)):
        for at in range(firsts[entry], stops[entry]):
            out[rows[entry], holders[at] - start] += min(counts[entry], held[at])
