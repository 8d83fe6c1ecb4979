"""Location and spread of one column of numbers."""

import math

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.base import Profile

_BINS = 10
_BIN_STARTS = np.arange(_BINS + 1) / _BINS


def filled(values: Floats) -> Floats:
    gaps = np.isnan(values)
    return values[~gaps] if gaps.any() else values


def quantile(ordered: Floats, share: float) -> float:
    """Interpolated as NumPy and R do by default, on values that are already sorted."""
    place = share * (len(ordered) - 1)
    below, above = float(ordered[math.floor(place)]), float(ordered[math.ceil(place)])
    return between(below, above, place % 1)


def between(low: float, high: float, share: float) -> float:
    if math.isinf(high - low):
        return low * (1 - share) + high * share
    return low + (high - low) * share if share < 0.5 else high - (high - low) * (1 - share)


def mean_and_deviation(values: Floats) -> tuple[float, float]:
    """The deviation's divisor is n - 1. Equal values give exactly 0, and nothing overflows."""
    unit = math.ldexp(0.5, math.frexp(np.abs(values).max())[1])
    gaps = values / unit - values[0] / unit
    shift = float(gaps.sum()) / len(gaps)
    gaps -= shift
    variance = float((gaps * gaps).sum()) / max(len(gaps) - 1, 1)
    return (float(values[0]) / unit + shift) * unit, math.sqrt(variance) * unit


def number_profile(values: Floats) -> Profile:
    ordered = np.sort(filled(values))
    profile: Profile = {"missing": len(values) - len(ordered)}
    if not len(ordered):
        return profile
    low, high = float(ordered[0]), float(ordered[-1])
    edges = low * (1 - _BIN_STARTS) + high * _BIN_STARTS if high > low else np.array([low, high])
    starts = ordered.searchsorted(edges)
    starts[-1] = len(ordered)
    mean, deviation = mean_and_deviation(ordered)
    return profile | {
        "mean": mean,
        "std": deviation,
        "min": low,
        "q1": quantile(ordered, 0.25),
        "median": quantile(ordered, 0.5),
        "q3": quantile(ordered, 0.75),
        "max": high,
        "histogram": {"edges": edges.tolist(), "counts": (starts[1:] - starts[:-1]).tolist()},
    }
