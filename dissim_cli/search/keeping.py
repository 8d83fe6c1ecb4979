"""Keeping each row's best candidates as they are offered, in any order.

A candidate is a value, for which lower is nearer, and a row number, which breaks ties. Row numbers
are floats here, so that both are compared a strip at a time. An empty place has an infinite row
number, and so gives way to any candidate at its value or below.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.compiled.arithmetic import Value
from dissim_cli.compiled.callees import inlined
from dissim_cli.compiled.kernel import Kernel, Matrix2D
from dissim_cli.compiled.panels import padded
from dissim_cli.compiled.patches import lane_of, lanes_where, lowest_lane
from dissim_cli.search.request import Found


class Kept(NamedTuple):
    """Each slot's k best, as a heap with the worst on top. With k = 0, every candidate within a
    slot's threshold is added to `links` instead."""

    values: Floats
    rows: Floats
    thresholds: Floats
    """Two lines: the value and the row number that a candidate must beat in each slot."""
    links: Floats
    """Slot, row and value. Whoever offers must first make sure that there is room."""
    link_count: Ints

    @classmethod
    def empty(cls, slots: int, k: int, limits: Floats | float) -> "Kept":
        thresholds = np.full((2, padded(slots)), math.inf)
        thresholds[0, :slots], thresholds[0, slots:] = limits, math.nan
        values = np.empty((slots, k))
        values[:] = thresholds[0, :slots, None]
        rows, links = np.full((slots, k), math.inf), np.empty((0, 3))
        return cls(values, rows, thresholds, links, np.zeros(1, np.int64))

    def with_room(self, more: int) -> "Kept":
        """For so many more links. Memory that none reaches is never touched, and costs nothing."""
        count = int(self.link_count[0])
        if self.values.shape[1] or count + more <= len(self.links):
            return self
        links = np.empty((2 * (count + more), 3))
        links[:count] = self.links[:count]
        return self._replace(links=links)

    def linked(self, slot_rows: Ints, sign: float) -> Found:
        """The links, in no order. `slot_rows` are the rows that the slots stand for."""
        slots, rows, values = self.links[: self.link_count[0]].T
        return Found(slot_rows[slots.astype(np.int64)], rows.astype(np.int64), values * sign)

    def sort(self) -> None:
        """From the nearest. They are then no heaps any more."""
        _sort_heaps(self)


def best_as_found(slot_rows: Ints, values: Floats, rows: Floats, sign: float) -> Found:
    """From a `Kept`'s sorted values and rows."""
    lines = np.repeat(slot_rows, rows.shape[1]), rows.ravel(), values.ravel()
    if rows.size and rows[:, -1].max() == math.inf:
        taken = lines[1] < math.inf
        lines = lines[0][taken], lines[1][taken], lines[2][taken]
    return Found(lines[0], lines[1].astype(np.int64), lines[2] if sign > 0 else -lines[2])


@lanes_where
def beats(value: Value, row: Value, worst: Value, worst_row: Value) -> Value:
    return (value < worst) | (value.equals(worst) & (row < worst_row))


@inlined
def _is_nearer(value: float, row: float, other: float, other_row: float) -> bool:
    return (value < other) | ((value == other) & (row < other_row))


@inlined
def _replace_top(kept: Kept, slot: int, size: int, value: float, row: float) -> None:
    values, rows = kept.values, kept.rows
    # Unsigned, or Numba checks each index for counting from the end.
    line, end, at, one = np.uint64(slot), np.uint64(size), np.uint64(0), np.uint64(1)
    while at + at + one < end:
        left = at + at + one
        right = min(left + one, end - one)
        is_right = _is_nearer(
            values[line, left], rows[line, left], values[line, right], rows[line, right]
        )
        worse = left + np.uint64(is_right)
        if not _is_nearer(value, row, values[line, worse], rows[line, worse]):
            break
        values[line, at], rows[line, at] = values[line, worse], rows[line, worse]
        at = worse
    values[line, at], rows[line, at] = value, row


@inlined
def offer(kept: Kept, slot: int, value: float, row: float) -> None:
    thresholds = kept.thresholds
    if not _is_nearer(value, row, thresholds[0, slot], thresholds[1, slot]):
        return
    if kept.values.shape[1]:
        _replace_top(kept, slot, kept.values.shape[1], value, row)
        thresholds[0, slot], thresholds[1, slot] = kept.values[slot, 0], kept.rows[slot, 0]
        return
    at = kept.link_count[0]
    kept.link_count[0] += 1
    kept.links[at, 0], kept.links[at, 1], kept.links[at, 2] = slot, row, value


@inlined
def offer_strip(kept: Kept, slot: int, values: Any, rows: Any) -> None:
    lanes = beats(values, rows, kept.thresholds[0, slot], kept.thresholds[1, slot])
    while lanes:
        lane = lowest_lane(lanes)
        lanes &= lanes - 1
        offer(kept, slot, lane_of(values, lane), lane_of(rows, lane))


@Kernel
def merge(kept: Any, first_slot: int, values: Matrix2D, rows: Matrix2D) -> None:
    """Offer what another `Kept` holds."""
    for slot in range(len(values)):
        for at in range(values.shape[1]):
            if rows[slot, at] < math.inf:
                offer(kept, first_slot + slot, values[slot, at], rows[slot, at])


@Kernel
def _sort_heaps(kept: Any) -> None:
    values, rows = kept.values, kept.rows
    for slot in range(len(values)):
        for last in range(values.shape[1] - 1, 0, -1):
            value, row = values[slot, last], rows[slot, last]
            values[slot, last], rows[slot, last] = values[slot, 0], rows[slot, 0]
            _replace_top(kept, slot, last, value, row)
