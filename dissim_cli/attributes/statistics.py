"""Location and spread of columns of numbers. Arrays are columns by rows, or one column."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import TypeAlias

import numpy as np

from dissim_cli.arrays import Floats, Ints, reduce_columns
from dissim_cli.attributes.base import Profile
from dissim_cli.blocks.sparse_array import SparseArray
from dissim_cli.threads import map_on_threads

NumberCells: TypeAlias = Floats | SparseArray

_BINS = 10
_BIN_STARTS = np.arange(_BINS + 1) / _BINS
_CELLS_AT_ONCE = 2**16
_SPARSE_COLUMNS_AT_ONCE = 2**12


def filled(values: Floats) -> Floats:
    """One column without its missing cells."""
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values


def extremes(values: NumberCells) -> tuple[Floats, Floats]:
    if isinstance(values, SparseArray):
        return values.reduce(np.fmin), values.reduce(np.fmax)
    return reduce_columns(np.fmin, values), reduce_columns(np.fmax, values)


def filled_columns(values: NumberCells) -> Iterator[tuple[Ints, Floats, int]]:
    """The columns without their missing cells, in groups that are left equally long.

    Each group comes with its columns' positions, and with how many more `zeros` each column has
    than the one that it starts with: 0 unless it is sparse. Columns with no value are left out.
    The groups are copies, which the caller may overwrite.
    """
    if isinstance(values, SparseArray):
        yield from _listed_columns(values)
        return
    step = max(_CELLS_AT_ONCE // values.shape[1], 1)
    for first in range(0, len(values), step):
        part = values[first : first + step]
        observed = ~np.isnan(part)
        if observed.all():
            yield first + np.arange(len(part)), part.copy(), 0  # in the C order that sums expect
            continue
        if len(part) == 1:  # a long column, which is not worth another copy
            if observed.any():
                yield np.array([first]), part[0][observed[0]][None], 0
            continue
        counts = observed.sum(axis=1)
        for count in sorted(set(counts.tolist()) - {0}):
            columns = np.flatnonzero(counts == count)
            yield first + columns, part[columns][observed[columns]].reshape(-1, count), 0


def _listed_columns(cells: SparseArray) -> Iterator[tuple[Ints, Floats, int]]:
    zeros = cells.length - cells.sizes
    counts = cells.count(lambda values, _: ~np.isnan(values)) - zeros
    keys = counts * (cells.length + 1) + zeros
    order = np.argsort(keys, kind="stable")
    for columns in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        count, unlisted = int(counts[columns[0]]), int(zeros[columns[0]])
        values = filled(cells.select(columns).values).reshape(len(columns), count)
        if unlisted:
            yield columns, np.pad(values, ((0, 0), (1, 0))), unlisted - 1
        elif count:
            yield columns, values, 0


def quantiles(ordered: Floats, share: float, zeros: int = 0) -> Floats:
    """Interpolated as NumPy and R do by default, on columns that are already sorted."""
    place = share * (ordered.shape[-1] + zeros - 1)
    low, high = (_at_rank(ordered, rank, zeros) for rank in (math.floor(place), math.ceil(place)))
    return between(low, high, place % 1)


def _at_rank(ordered: Floats, rank: int, zeros: int) -> Floats:
    if not zeros:
        return ordered[..., rank]
    # The zeros push the positive values up, and leave the negative ones where they are.
    unmoved, moved = (
        ordered[..., min(rank, ordered.shape[-1] - 1)],
        ordered[..., max(rank - zeros, 0)],
    )
    return np.where(unmoved < 0, unmoved, np.maximum(moved, 0))


def between(low: Floats | float, high: Floats | float, share: float) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        span = np.subtract(high, low)
        exact_at_ends = low + span * share if share < 0.5 else high - span * (1 - share)
        return np.where(np.isinf(span), low * (1 - share) + high * share, exact_at_ends)


def means_and_deviations(
    values: Floats, repeats: int = 0, overwrite: bool = False
) -> tuple[Floats, Floats]:
    """The deviation's divisor is n - 1. Equal values give exactly 0, and nothing overflows.

    A column's first value counts `repeats` more times.
    """
    count = values.shape[-1] + repeats
    largest = np.maximum(values.max(axis=-1), -values.min(axis=-1))
    units = np.ldexp(0.5, np.frexp(largest)[1])
    firsts = values[..., 0] / units
    centred = np.divide(values, units[..., None], out=values if overwrite else None)
    centred -= firsts[..., None]
    shifts = centred.sum(axis=-1) / count
    centred -= shifts[..., None]
    centred *= centred
    squares = centred.sum(axis=-1) + repeats * centred[..., 0]
    return (firsts + shifts) * units, np.sqrt(squares / max(count - 1, 1)) * units


def number_profiles(values: NumberCells) -> Iterator[Profile]:
    parts = _in_parts(values)
    if isinstance(values, SparseArray) or values.shape[1] < _CELLS_AT_ONCE:
        return chain.from_iterable(map(_profiles_of_part, parts))
    return chain.from_iterable(map_on_threads(_profiles_of_part, parts))  # each is a long column


def _profiles_of_part(part: NumberCells) -> list[Profile]:
    rows = part.shape[1]
    profiles: list[Profile] = [{"missing": rows} for _ in range(len(part))]
    for columns, cells, zeros in filled_columns(part):
        for at, profile in zip(columns.tolist(), _profiles(cells, zeros, rows), strict=True):
            profiles[at] = profile
    return profiles


def _in_parts(values: NumberCells) -> Iterator[NumberCells]:
    if isinstance(values, SparseArray):
        columns, step = np.arange(len(values)), _SPARSE_COLUMNS_AT_ONCE
        return (values.select(columns[at : at + step]) for at in range(0, len(values), step))
    step = max(_CELLS_AT_ONCE // max(values.shape[1], 64), 1)
    return (values[at : at + step] for at in range(0, len(values), step))


def _profiles(cells: Floats, zeros: int, rows: int) -> Iterator[Profile]:
    ordered = cells.copy() if zeros else cells  # the zero that stands for others must stay first
    ordered.sort()
    lows, highs, count = ordered[:, [0]], ordered[:, [-1]], ordered.shape[1] + zeros
    edges = lows * (1 - _BIN_STARTS) + highs * _BIN_STARTS
    starts = np.array([column.searchsorted(at) for column, at in zip(ordered, edges, strict=True)])
    starts += zeros * (edges > 0)
    starts[:, -1] = count
    quartiles = [quantiles(ordered, share, zeros) for share in (0.25, 0.5, 0.75)]
    moments = means_and_deviations(cells, zeros, overwrite=True)
    figures = np.column_stack([*moments, lows, *quartiles, highs]).tolist()
    histograms = zip(edges.tolist(), np.diff(starts).tolist(), strict=True)
    for (mean, std, low, q1, median, q3, high), (bins, counts) in zip(
        figures, histograms, strict=True
    ):
        if low == high:
            bins, counts = [low, high], [count]
        yield {
            "missing": rows - count,
            "mean": mean,
            "std": std,
            "min": low,
            "q1": q1,
            "median": median,
            "q3": q3,
            "max": high,
            "histogram": {"edges": bins, "counts": counts},
        }
