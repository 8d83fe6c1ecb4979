"""Location and spread of columns of numbers. Arrays are columns by rows, or one column."""

import math
from collections.abc import Iterator

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.base import Profile

_BINS = 10
_BIN_STARTS = np.arange(_BINS + 1) / _BINS
_CELLS_AT_ONCE = 2**16


def filled(values: Floats) -> Floats:
    """One column without its missing cells."""
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values


def filled_columns(values: Floats) -> Iterator[tuple[Ints, Floats]]:
    """The columns without their missing cells, in groups that are left equally long.

    Each group comes with its columns' positions. Columns with no value are left out.
    """
    step = max(_CELLS_AT_ONCE // values.shape[1], 1)
    for first in range(0, len(values), step):
        part = np.ascontiguousarray(values[first : first + step])  # the order of sums depends on it
        observed = ~np.isnan(part)
        if observed.all():
            yield first + np.arange(len(part)), part
            continue
        counts = observed.sum(axis=1)
        for count in np.unique(counts[counts > 0]).tolist():
            columns = np.flatnonzero(counts == count)
            yield first + columns, part[columns][observed[columns]].reshape(-1, count)


def quantiles(ordered: Floats, share: float) -> Floats:
    """Interpolated as NumPy and R do by default, on columns that are already sorted."""
    place = share * (ordered.shape[-1] - 1)
    return between(ordered[..., math.floor(place)], ordered[..., math.ceil(place)], place % 1)


def between(low: Floats | float, high: Floats | float, share: float) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        span = np.subtract(high, low)
        exact_at_ends = low + span * share if share < 0.5 else high - span * (1 - share)
        return np.where(np.isinf(span), low * (1 - share) + high * share, exact_at_ends)


def means_and_deviations(values: Floats) -> tuple[Floats, Floats]:
    """The deviation's divisor is n - 1. Equal values give exactly 0, and nothing overflows."""
    count = values.shape[-1]
    units = np.ldexp(0.5, np.frexp(np.abs(values).max(axis=-1))[1])
    firsts = values[..., 0] / units
    centred = values / units[..., None] - firsts[..., None]
    shifts = centred.sum(axis=-1) / count
    centred -= shifts[..., None]
    centred *= centred
    return (firsts + shifts) * units, np.sqrt(centred.sum(axis=-1) / max(count - 1, 1)) * units


def number_profiles(values: Floats) -> Iterator[Profile]:
    rows = values.shape[1]
    step = max(_CELLS_AT_ONCE // max(rows, 64), 1)
    for first in range(0, len(values), step):
        part = values[first : first + step]
        profiles: list[Profile] = [{"missing": rows} for _ in part]
        for columns, cells in filled_columns(part):
            for at, profile in zip(columns.tolist(), _of_sorted(np.sort(cells), rows), strict=True):
                profiles[at] = profile
        yield from profiles


def _of_sorted(ordered: Floats, rows: int) -> Iterator[Profile]:
    lows, highs, count = ordered[:, :1], ordered[:, -1:], ordered.shape[1]
    edges = lows * (1 - _BIN_STARTS) + highs * _BIN_STARTS
    starts = np.array([column.searchsorted(at) for column, at in zip(ordered, edges, strict=True)])
    starts[:, -1] = count
    quartiles = [quantiles(ordered, share) for share in (0.25, 0.5, 0.75)]
    figures = np.column_stack([*means_and_deviations(ordered), lows, *quartiles, highs]).tolist()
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
