"""The compiled first look at a tile: counts, sums, extremes and nearest values, row by row."""

import math

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.compiled.arithmetic import Value, add_to, maximum, minimum, where
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutMatrix2D
from dissim_cli.compiled.panels import WIDTH, aligned_empty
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
    rows, columns = np.empty((7, height)), aligned_empty((1, tile.padded.shape[1]))
    columns.fill(math.inf)
    diagonal = tile.rows.start - tile.columns.start if pairs.skips_diagonal else -height
    _scan(tile.padded, height, width, diagonal, pairs.upper, shift, sign, rows, columns)
    return Scan(*rows, columns[0, :width])  # type: ignore[call-arg]


@Kernel
def _scan(
    tile: Matrix2D, height: int, width: int, diagonal: int, upper: bool, shift: float, sign: float,
    rows: OutMatrix2D, columns: OutMatrix2D,
) -> None:  # fmt: skip
    i, all_finite = 0, True  # as in most tiles, until a row shows otherwise
    while i < height:
        own = i + diagonal
        first = own + 1 if upper and own >= 0 else 0
        zero, untested = strip_of(0.0), 0
        sums = zero, zero, zero, zero, zero, strip_of(math.inf), strip_of(-math.inf)
        for j in range(first - first % WIDTH, width, WIDTH):
            values = strip(tile, i, j)
            is_edge = j <= own < j + WIDTH or j + WIDTH > width
            if is_edge:
                values = _pairs_only(values, lane_numbers(), first - j, own - j, width - j)
            if is_edge or not all_finite:
                sums = _add(sums, values, shift)
            else:
                sums, untested = _add_finite(sums, values, shift), untested + WIDTH
            store(columns, 0, j, _nearer(strip(columns, 0, j), values, sign))
        for k in range(5):
            rows[k, i] = _sum(sums[k])
        if all_finite and not math.isfinite(rows[4, i]):
            all_finite = False
            continue
        rows[0, i] += untested
        rows[5, i], rows[6, i] = _least(sums[5]), _most(sums[6])
        i += 1


@lanewise
def _pairs_only(values: Value, lane: Value, first: Value, own: Value, stop: Value) -> Value:
    return where((lane >= first) & lane.differs(own) & (lane < stop), values, math.nan)


def _with_finite(sums: list[Value], values: Value, shift: Value) -> list[Value]:
    """It leaves the finite values to be counted."""
    finite, zero, infinite, total, squares, low, high = sums
    shifted = values - shift
    return [
        finite,
        zero + where(values.equals(0), 1, 0),
        infinite,
        total + shifted,
        add_to(squares, shifted * shifted),
        minimum(values, low),
        maximum(values, high),
    ]


_add_finite = lanewise(_with_finite)


@lanewise
def _add(sums: list[Value], values: Value, shift: Value) -> list[Value]:
    finite, zero, infinite, *others = _with_finite(sums, values, shift)
    is_finite = abs(values) < math.inf
    return [
        where(is_finite, finite + 1, finite),
        zero,
        where(abs(values).equals(math.inf), infinite + 1, infinite),
        *(where(is_finite, new, old) for new, old in zip(others, sums[3:], strict=True)),
    ]


@lanewise
def _nearer(nearest: Value, values: Value, sign: Value) -> Value:
    return where(abs(values) < math.inf, minimum(values * sign, nearest), nearest)


_sum, _least, _most = fold_lanes(Value.__add__), fold_lanes(minimum), fold_lanes(maximum)
