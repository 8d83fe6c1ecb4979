"""The kernels for rows that are mostly 0.

Two zeros add nothing to a sum. So a pair's sum is what each row adds against a row of zeros, its
*lone* sum, and a correction for each column that both rows list. An index of the reference by
column finds those. Where the corrections cancel nearly all of the lone sums, digits are lost. Such
a pair is computed again by merging its two rows, as is a pair with a missing cell.
"""

import math
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from dissim_cli.blocks.kernels import entries_before, prefetch_line
from dissim_cli.compiled.arithmetic import Value, where
from dissim_cli.compiled.callees import inlined
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutMatrix2D
from dissim_cli.compiled.panels import WIDTH
from dissim_cli.compiled.patches import any_nan, lanes_where, lanewise, store, strip, strip_of
from dissim_cli.frozen import frozen
from dissim_cli.measuring.loops.pair_kernels import RunningSums, pair_value, row_functions_of
from dissim_cli.measuring.loops.vector_kernels import SAFE_TOTAL, VectorVariant

TO_MERGE = -math.inf
"""Stands in a tile for a value that has yet to be computed by merging."""
_MOST_CANCELLED = 512
"""A sum that is this many times smaller than its parts has lost 9 of its 53 bits."""
_NEARLY_EQUAL = 0.9999

LONE_TOTAL, LONE_BASE, OWN, MEAN = range(4)
"""The rows of a table's `row_sums`. The lone total is NaN for a row that must always be merged."""


@frozen
class SparseVariant:
    sums: RunningSums
    has_base: bool
    centres: bool

    @property
    def is_prepared(self) -> bool:
        """Whether a row's entries are changed before their terms are taken."""
        return bool(getattr(self.sums.formula.measure, "prepare", None)) and not self.centres

    def terms(self, x: Value, y: Value, multiplier: Value, weight: Value) -> list[Value]:
        """What one column adds to `total` and to `base`."""
        return list(self.sums.step([x.like(0)] * 5, x, y, multiplier, weight)[:2])

    def add_entry(self, sums: list[Value], x: Value, multiplier: Value, weight: Value) -> Any:
        """To a row's four sums."""
        total, base = self.terms(x, x.like(0), multiplier, weight)
        own = self.terms(x, x, multiplier, weight)[0]
        return [
            sum_ + more for sum_, more in zip(sums, (total, base, own, x * weight), strict=True)
        ]

    def finish_row(self, sums: list[Value], whole: Value) -> list[Value]:
        total, base, own, weighted = sums
        if not self.centres:
            return sums
        mean = weighted / whole
        centred = own - self.terms(mean, mean, whole, whole)[0]
        return [where(centred * _MOST_CANCELLED >= own, total, math.nan), base, centred, mean]

    def correct(self, sums: list[Value], x: Value, y: Value, multiplier: Value, w: Value) -> Any:
        """Add to `total` and `base` for a column that both rows list."""
        zero = x.like(0)
        both, mine, theirs = (
            self.terms(*xy, multiplier, w) for xy in ((x, y), (x, zero), (zero, y))
        )
        return [sums[at] + (both[at] - (mine[at] + theirs[at])) for at in (0, 1)]

    def finish(
        self, total: Value, base: Value, mine: list[Value], theirs: list[Value], whole: Value
    ) -> Value:
        """From the corrections and the two rows' sums."""
        lone_total, lone_base = (mine[at] + theirs[at] for at in (LONE_TOTAL, LONE_BASE))
        total, base = lone_total + total, lone_base + base
        if self.centres:  # this holds for the terms of degree 2, a product and a square
            total -= self.terms(mine[MEAN], theirs[MEAN], whole, whole)[0]
        sums = total, base, mine[OWN], theirs[OWN], whole, whole
        is_sound = _kept_digits(total, lone_total) & _kept_digits(base, lone_base)
        value = where(is_sound, self.sums.finish(*sums), TO_MERGE)
        if not isinstance(self.sums, VectorVariant):
            return value
        formula = self.sums.formula
        if formula.measure.is_norm:
            return where(total >= SAFE_TOTAL, value, TO_MERGE)
        if formula.measure.similarity:  # 1 - s cancels too, and must be exactly 0 for equal rows
            as_similarity = replace(
                self.sums, formula=replace(formula, similarity=True, sqrt=False)
            )
            return where(as_similarity.finish(*sums) > _NEARLY_EQUAL, TO_MERGE, value)
        return value


def _kept_digits(total: Value, lone: Value) -> Value:
    return (abs(total) * _MOST_CANCELLED >= lone) & (lone < 1 / SAFE_TOTAL)


SOME_TO_MERGE, SOME_UNDEFINED = 1, 2
_has_any_to_merge = lanes_where(lambda values: values.equals(TO_MERGE))


@cache
def row_summer(variant: SparseVariant) -> Kernel:
    """Prepares each row in place, and fills in the row's sums."""
    add_entry, finish_row = lanewise(variant.add_entry), lanewise(variant.finish_row)
    prepare, is_prepared = row_functions_of(variant.sums.formula)[0], variant.is_prepared

    def sum_rows(rows: Any, weights: Any, out: OutMatrix2D) -> None:
        values = rows.values
        for row in range(len(rows.starts) - 1):
            first, stop = rows.starts[row], rows.starts[row + 1]
            is_odd = is_prepared and first == stop  # a row of zeros has no shares
            if is_prepared:
                prepare(values[first:stop], weights.weights[rows.places[first:stop]])
            sums = 0.0, 0.0, 0.0, 0.0
            for entry in range(first, stop):
                k, x = rows.places[entry], values[entry]
                sums = add_entry(sums, x, weights.multipliers[k], weights.weights[k])
                is_odd |= math.isnan(x)
            sums = finish_row(sums, weights.whole)
            for at in range(4):
                out[at, row] = math.nan if is_odd else sums[at]

    return Kernel(sum_rows, str(variant), allocates=True)


@cache
def tile_summer(variant: SparseVariant) -> Kernel:
    """Returns a sum of the flags SOME_TO_MERGE and SOME_UNDEFINED.

    `diagonal` is the value of a row with itself, or NaN if that has to be computed.
    """
    correct, finish, has_base = (
        lanewise(variant.correct),
        lanewise(variant.finish),
        variant.has_base,
    )

    def sum_tile(
        rows: Any, columns: Any, mine: Matrix2D, theirs: Matrix2D, weights: Any, diagonal: float,
        corrections: OutMatrix2D, top: int, start: int, height: int, width: int, out: OutMatrix2D,
    ) -> int:  # fmt: skip
        totals, bases = corrections[0], corrections[1]
        to_merge = undefined = False
        for i in range(height):
            row = top + i
            for entry in range(rows.starts[row], rows.starts[row + 1]):
                k, x = rows.places[entry], rows.values[entry]
                multiplier, weight = weights.multipliers[k], weights.weights[k]
                prefetch_line(columns, rows.places[min(entry + 4, len(rows.places) - 1)])
                first, at = entries_before(columns, k, start + width)
                # Unsigned indices spare Numba's test for a negative one.
                while at > first and columns.places[np.uint64(at - 1)] >= start:
                    at -= 1
                    other = np.uint64(columns.places[np.uint64(at)] - start)
                    y = columns.values[np.uint64(at)]
                    sums = totals[other], bases[other]
                    totals[other], base = correct(sums, x, y, multiplier, weight)
                    if has_base:
                        bases[other] = base
            own = mine[0, row], mine[1, row], mine[2, row], mine[3, row]
            for j in range(0, width, WIDTH):
                at = start + j
                others = (
                    strip(theirs, 0, at), strip(theirs, 1, at),
                    strip(theirs, 2, at), strip(theirs, 3, at),
                )  # fmt: skip
                shared = strip(corrections, 0, j), strip(corrections, 1, j)
                values = finish(shared[0], shared[1], own, others, weights.whole)
                store(out, i, j, values)
                if at <= row < at + WIDTH and not math.isnan(diagonal):
                    out[i, row - start] = diagonal
                    values = strip(out, i, j)
                to_merge |= _has_any_to_merge(values) != 0
                undefined |= any_nan(values)
                store(corrections, 0, j, strip_of(0.0))
                if has_base:
                    store(corrections, 1, j, strip_of(0.0))
        return SOME_TO_MERGE * to_merge + SOME_UNDEFINED * undefined

    return Kernel(sum_tile, str(variant))


@cache
def merger(sums: RunningSums) -> Kernel:
    """Computes the values of a tile that are `TO_MERGE`. Returns whether any of them is NaN."""
    value_of = pair_value(sums)

    def merge_pairs(
        left: Any, right: Any, weights: Any, room: int,
        top: int, start: int, height: int, width: int, out: OutMatrix2D,
    ) -> bool:  # fmt: skip
        cells, columns = np.empty((5, room)), np.empty(room, np.int64)
        no_covariance, undefined = np.empty((0, 0)), False
        for i in range(height):
            for first in range(0, width, WIDTH):
                if not _has_any_to_merge(strip(out, i, first)):
                    continue
                for j in range(first, min(first + WIDTH, width)):
                    if out[i, j] == TO_MERGE:
                        count = _merge(left, top + i, right, start + j, weights, cells)
                        out[i, j] = value_of(cells, columns, count, no_covariance, weights.whole)
                        undefined |= math.isnan(out[i, j])
        return undefined

    return Kernel(merge_pairs, str(sums), allocates=True)


@inlined
def _merge(left: Any, row: int, right: Any, other: int, weights: Any, cells: Any) -> int:
    """Lay out two rows for `pair_value`. A last pair of zeros stands for all other columns."""
    mine, my_stop = left.starts[row], left.starts[row + 1]
    theirs, their_stop = right.starts[other], right.starts[other + 1]
    width, count, listed, listed_weight = len(weights.weights), 0, 0, 0.0
    while mine < my_stop or theirs < their_stop:
        my_column = left.places[mine] if mine < my_stop else width
        their_column = right.places[theirs] if theirs < their_stop else width
        k = min(my_column, their_column)
        x = left.values[mine] if my_column == k else 0.0
        y = right.values[theirs] if their_column == k else 0.0
        mine, theirs = mine + (my_column == k), theirs + (their_column == k)
        cells[0, count], cells[1, count], cells[2, count] = x, y, weights.multipliers[k]
        cells[3, count], cells[4, count] = weights.units[k], weights.weights[k]
        count += not math.isnan(x - y)
        listed, listed_weight = listed + 1, listed_weight + weights.weights[k]
    rest = weights.whole - listed_weight
    cells[0, count], cells[1, count], cells[3, count] = 0.0, 0.0, 1.0
    cells[2, count], cells[4, count] = rest, rest
    return count + (listed < width)
