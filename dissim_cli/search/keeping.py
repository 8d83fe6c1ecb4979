"""Keeping each row's best candidates as they are offered, in any order.

A candidate is a value, for which lower is nearer, and a row number, which breaks ties. Row numbers
are floats here, so that both are compared a strip at a time. An empty place has an infinite row
number, and so gives way to any candidate at its value or below.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.compiled.arithmetic import Value, where
from dissim_cli.compiled.callees import inlined
from dissim_cli.compiled.kernel import Kernel, Matrix2D
from dissim_cli.compiled.panels import WIDTH, padded
from dissim_cli.compiled.patches import (
    lane_count,
    lane_numbers,
    lane_of,
    lanes_where,
    lanewise,
    lowest_lane,
    store,
    strip,
)
from dissim_cli.search.request import Found


class Kept(NamedTuple):
    """Each slot's k best, as a heap with the worst on top. With k = 0, every candidate within a
    slot's threshold is added to `links` instead.

    A heap that fits a strip is kept sorted, worst first. Inserting there rewrites the places that
    follow the slot, so the arrays need room after them, and take one thread at a time.
    """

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
        spare = np.full((2, slots * k + WIDTH + 1), math.inf)
        values, rows = (line[: slots * k].reshape(slots, k) for line in spare)
        values[:] = thresholds[0, :slots, None]
        return cls(values, rows, thresholds, np.empty((0, 3)), np.zeros(1, np.int64))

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

    def sorted(self) -> tuple[Floats, Floats]:
        """The values and the rows, from the nearest. Nothing may be offered afterwards."""
        if self.values.shape[1] <= WIDTH:
            return self.values[:, ::-1], self.rows[:, ::-1]
        _sort_heaps(self)
        return self.values, self.rows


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


_moved_up = lanewise(lambda cells, behind, lane, place: where(lane < place, behind, cells))


@inlined
def _insert(kept: Kept, slot: int, value: float, row: float) -> None:
    """In place of the worst of a sorted heap, with no branch."""
    values, rows = strip(kept.values, slot, 0), strip(kept.rows, slot, 0)
    own_lanes = (1 << kept.values.shape[1]) - 1
    place = lane_count(beats(value, row, values, rows) & own_lanes) - 1
    values = _moved_up(values, strip(kept.values, slot, 1), lane_numbers(), place)
    rows = _moved_up(rows, strip(kept.rows, slot, 1), lane_numbers(), place)
    store(kept.values, slot, 0, values)
    store(kept.rows, slot, 0, rows)
    kept.values[slot, np.uint64(place)], kept.rows[slot, np.uint64(place)] = value, row


@inlined
def offer(kept: Kept, slot: int, value: float, row: float) -> None:
    thresholds = kept.thresholds
    if not _is_nearer(value, row, thresholds[0, slot], thresholds[1, slot]):
        return
    if kept.values.shape[1]:
        if kept.values.shape[1] <= WIDTH:
            _insert(kept, slot, value, row)
        else:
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


_at_most = lanes_where(lambda values, bound: values <= bound)


@inlined
def takes_a_limit(kept: Kept, slot: int) -> bool:
    """Whether the slot is empty, has no limit yet, and is small enough for `limit_by`."""
    k = kept.values.shape[1]
    is_open = 0 < k <= WIDTH and kept.thresholds[0, slot] == math.inf
    return is_open and kept.rows[slot, k - 1] == math.inf  # type: ignore[no-any-return]


@inlined
def limit_by(kept: Kept, slot: int, values: Any) -> None:
    """For an empty slot, given the values of some candidates that it will be offered. No value past
    their k-th best can be kept, and knowing that at the start spares the heap most of its work."""
    k, limit = kept.values.shape[1], kept.thresholds[0, slot]
    for lane in range(WIDTH):
        value = lane_of(values, lane)
        limit = min(limit, value if lane_count(_at_most(values, value)) >= k else math.inf)
    kept.thresholds[0, slot] = limit
    for at in range(k):
        kept.values[slot, at] = limit


@Kernel
def merge(kept: Any, values: Matrix2D, rows: Matrix2D) -> None:
    """Offer what another `Kept` holds."""
    for slot in range(len(values)):
        for at in range(values.shape[1]):
            if rows[slot, at] < math.inf:
                offer(kept, slot, values[slot, at], rows[slot, at])


@Kernel
def _sort_heaps(kept: Any) -> None:
    values, rows = kept.values, kept.rows
    for slot in range(len(values)):
        for last in range(values.shape[1] - 1, 0, -1):
            value, row = values[slot, last], rows[slot, last]
            values[slot, last], rows[slot, last] = values[slot, 0], rows[slot, 0]
            _replace_top(kept, slot, last, value, row)
