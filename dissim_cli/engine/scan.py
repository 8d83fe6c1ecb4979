"""The compiled first look at a tile: counts, sums, extremes and nearest values, row by row."""

import math

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.compiled.arithmetic import Value, add_to, maximum, minimum, where
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutMatrix2D
from dissim_cli.compiled.panels import WIDTH
from dissim_cli.compiled.patches import fold_lanes, lane_numbers, lanewise, store, strip, strip_of
from dissim_cli.engine.pairs import Pairs
from dissim_cli.frozen import frozen
from dissim_cli.measuring.tile_source import Tile


@frozen
class Scan:
    """All but `column_nearest` have one value for each row. All but `infinite` skip infinities."""

    finite: Floats
    zero: Floats
    infinite: Floats
    sums: Floats
    squares: Floats
    """Both of the values less a shift near their mean, which keeps the variance accurate."""
    low: Floats
    high: Floats
    column_nearest: Floats
    """The least of sign times the value, in each column."""


def scan(tile: Tile, pairs: Pairs, shift: float, sign: float) -> Scan:
    height, width = len(tile.rows), len(tile.columns)
    rows, columns = np.empty((7, height)), np.full((1, tile.padded.shape[1]), math.inf)
    diagonal = tile.rows.start - tile.columns.start if pairs.skips_diagonal else -height
    _scan(tile.padded, height, width, diagonal, pairs.upper, shift, sign, rows, columns)
    return Scan(*rows, columns[0, :width])  # type: ignore[call-arg]


@Kernel
def _scan(
    tile: Matrix2D, height: int, width: int, diagonal: int, upper: bool, shift: float, sign: float,
    rows: OutMatrix2D, columns: OutMatrix2D,
) -> None:  # fmt: skip
    for i in range(height):
        own = i + diagonal
        first = own + 1 if upper and own >= 0 else 0
        zero = strip_of(0.0)
        sums = zero, zero, zero, zero, zero, strip_of(math.inf), strip_of(-math.inf)
        for j in range(first - first % WIDTH, width, WIDTH):
            values = strip(tile, i, j)
            if j <= own or j + WIDTH > width:
                values = _pairs_only(values, lane_numbers(), first - j, own - j, width - j)
            sums = _add(sums, values, shift)
            store(columns, 0, j, _nearer(strip(columns, 0, j), values, sign))
        for k in range(5):
            rows[k, i] = _sum(sums[k])
        rows[5, i], rows[6, i] = _least(sums[5]), _most(sums[6])


@lanewise
def _pairs_only(values: Value, lane: Value, first: Value, own: Value, stop: Value) -> Value:
    return where((lane >= first) & lane.differs(own) & (lane < stop), values, math.nan)


@lanewise
def _add(sums: list[Value], values: Value, shift: Value) -> list[Value]:
    finite, zero, infinite, total, squares, low, high = sums
    is_finite, shifted = abs(values) < math.inf, values - shift
    return [
        where(is_finite, finite + 1, finite),
        where(values.equals(0), zero + 1, zero),
        where(abs(values).equals(math.inf), infinite + 1, infinite),
        where(is_finite, total + shifted, total),
        where(is_finite, add_to(squares, shifted * shifted), squares),
        where(is_finite, minimum(values, low), low),
        where(is_finite, maximum(values, high), high),
    ]


@lanewise
def _nearer(nearest: Value, values: Value, sign: Value) -> Value:
    return where(abs(values) < math.inf, minimum(values * sign, nearest), nearest)


_sum, _least, _most = fold_lanes(Value.__add__), fold_lanes(minimum), fold_lanes(maximum)
