"""Offering a tile's values to the heaps of its rows and, if they too seek neighbours, its columns.

Few strips hold a value worth keeping, and the processor cannot guess which. So a first loop lists
them without a branch, and a second offers them.
"""

import math
from typing import Any

import numpy as np

from dissim_cli.compiled.arithmetic import minimum, sqrt
from dissim_cli.compiled.callees import inlined
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutIndexMatrix2D, OutMatrix2D
from dissim_cli.compiled.panels import WIDTH, padded
from dissim_cli.compiled.patches import (
    any_lane,
    lane_of,
    lanewise,
    lowest_lane,
    store,
    strip,
    strip_of,
)
from dissim_cli.engine.regions import Region
from dissim_cli.measuring.tile_source import Tile
from dissim_cli.search.eligibility import ROW, Marks, Rules, across, down, eligible
from dissim_cli.search.keeping import Kept, beats, limit_by, offer, offer_strip, takes_a_limit

_ROWS_AT_ONCE = 16
_NOBODY = Kept.empty(0, 0, 0.0)
_PLACE_BITS = 32


def offer_tile(
    tile: Tile,
    holds_squares: bool,
    region: Region,
    marks: tuple[Marks, Marks, Rules],
    of_rows: Kept,
    of_columns: Kept = _NOBODY,
) -> None:
    """The slots of the two `Kept` count from the region's corner."""
    rows, columns = tile.rows, tile.columns
    window = rows.start, columns.start, len(rows), len(columns)
    corner = region.rows.start, region.columns.start
    listed = np.empty((2, _ROWS_AT_ONCE * padded(len(columns)) // WIDTH), np.int64)
    _offer(
        tile.padded,
        holds_squares,
        *window,
        *corner,
        marks,
        of_rows,
        of_columns,
        listed,
        np.empty((1, padded(len(columns)))),
    )


_signed = lanewise(lambda values, sign: values * sign)
_lower, _root = lanewise(minimum), lanewise(sqrt)
_above_square = lanewise(lambda limit: limit * limit * (1 + 1e-15))
"""Past every square whose root rounds to the limit."""
_may_beat = any_lane(lambda values, worst: values <= worst)


@Kernel
def _offer(
    tile: Matrix2D, squares: bool, top: int, start: int, height: int, width: int, first_row: int,
    first_column: int, marks: Any, of_rows: Any, of_columns: Any, listed: OutIndexMatrix2D,
    column_limits: OutMatrix2D,
) -> None:  # fmt: skip
    sign, row_slots, column_slots = marks[2].sign, top - first_row, start - first_column
    for first in range(0, height, _ROWS_AT_ONCE):
        for j in range(0, width if len(of_columns.values) else 0, WIDTH):
            limits = strip(of_columns.thresholds, 0, column_slots + j)
            store(column_limits, 0, j, _above_square(limits) if squares else limits)
        for_rows = for_columns = np.uint64(0)
        for i in range(first, min(first + _ROWS_AT_ONCE, height)):
            if takes_a_limit(of_rows, row_slots + i):
                least = _least_by_lane(tile, i, width, top + i, start, marks)
                limit_by(of_rows, row_slots + i, _root(least) if squares else least)
            limit = of_rows.thresholds[0, row_slots + i]
            limit = _above_square(limit) if squares else limit
            for j in range(0, width, WIDTH):
                values = _signed(strip(tile, i, j), sign)
                # Its place is always written, and stays only if the count moves on.
                listed[0, for_rows] = listed[1, for_columns] = i << _PLACE_BITS | j
                for_rows += np.uint64(_may_beat(values, limit))
                if len(of_columns.values):
                    for_columns += np.uint64(_may_beat(values, strip(column_limits, 0, j)))
        for at in range(for_rows):
            i, j, values = _listed_strip(tile, listed[0, at], squares, sign)
            _offer_to_row(values, top + i, start + j, marks, of_rows, row_slots + i)
        for at in range(for_columns):
            i, j, values = _listed_strip(tile, listed[1, at], squares, sign)
            _offer_to_columns(values, top + i, start + j, marks, of_columns, column_slots + j)


@inlined
def _least_by_lane(tile: Any, i: int, width: int, row: int, start: int, marks: Any) -> Any:
    mine, theirs, rules = marks
    least = strip_of(math.inf)
    for j in range(0, width, WIDTH):
        values = _signed(strip(tile, i, j), rules.sign)
        least = _lower(eligible(values, mine, row, theirs, start + j, rules, False), least)
    return least


@inlined
def _listed_strip(tile: Any, place: int, squares: bool, sign: float) -> Any:
    i, j = divmod(place, 1 << _PLACE_BITS)
    return i, j, _root(strip(tile, i, j)) if squares else _signed(strip(tile, i, j), sign)


@inlined
def _offer_to_row(values: Any, row: int, column: int, marks: Any, kept: Kept, slot: int) -> None:
    mine, theirs, rules = marks
    numbers = across(theirs.facts, column, ROW)
    if beats(values, numbers, kept.thresholds[0, slot], kept.thresholds[1, slot]):
        offer_strip(kept, slot, eligible(values, mine, row, theirs, column, rules, False), numbers)


@inlined
def _offer_to_columns(
    values: Any, row: int, column: int, marks: Any, kept: Kept, first_slot: int
) -> None:
    mine, theirs, rules = marks
    number = lane_of(down(mine.facts, row, ROW), 0)
    worst, worst_row = strip(kept.thresholds, 0, first_slot), strip(kept.thresholds, 1, first_slot)
    if not beats(values, number, worst, worst_row):  # as among many ties
        return
    offered = eligible(values, mine, row, theirs, column, rules, True)
    lanes = beats(offered, number, worst, worst_row)
    while lanes:
        lane = lowest_lane(lanes)
        lanes &= lanes - 1
        offer(kept, first_slot + lane, lane_of(offered, lane), number)
