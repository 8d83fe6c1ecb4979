"""Numbers that stand for a missing cell, such as -999."""

import numpy as np

from dissim_cli.arrays import Floats, Mask
from dissim_cli.text import number, plural

_NINES = [10**digits - short for digits in range(2, 13) for short in (1, 2, 3, 4)]
_REPEATED = [int(digit * count) for digit in "78" for count in range(2, 9)]
_FRACTIONS = [float(f"{'9' * whole}.{'9' * rest}") for whole in range(2, 8) for rest in (1, 2, 3)]
_INTEGER_LIMITS = [2**bits - short for bits in (15, 16, 31, 32, 63) for short in (0, 1)]
_HUGE = [1e20, 1e30, 1e32, 1e34, 1e35, 1e36, 1e37, 1e38, 9.96921e36, 3.40282e38, 3.4028235e38]
_ROUND = [-digit * 10**zeros for digit in range(1, 10) for zeros in range(2, 7)]
_SMALL = [-1, -7, -8, -9]


def _all_suspects() -> Floats:
    sizes = np.array([*_NINES, *_REPEATED, *_FRACTIONS, *_INTEGER_LIMITS, *_HUGE], np.float64)
    once_float32 = np.array([*_FRACTIONS, *_HUGE], np.float32)
    return np.sort(np.concatenate([sizes, -sizes, once_float32, -once_float32, _ROUND, _SMALL]))


_SUSPECTS = _all_suspects()


def are_suspect(values: Floats) -> Mask:
    return np.asarray(_SUSPECTS.take(_SUSPECTS.searchsorted(values), mode="clip") == values)


def find_sentinels(values: Floats) -> tuple[dict[float, int], list[str]]:
    """Those that lie far from all the other values, with their counts, and doubts about more."""
    if not len(values) or not are_suspect(np.array([values.min(), values.max()])).any():
        return {}, []
    suspect = are_suspect(values)
    rest = values[~suspect]
    if not len(rest) or (low := float(rest.min())) == (high := float(rest.max())):
        return {}, []
    suspects, counts = np.unique(values[suspect], return_counts=True)
    negatives = int((suspects < 0).sum())
    sure, doubts = {}, []
    for value, count in zip(suspects.tolist(), counts.tolist(), strict=True):
        is_far = max(value - high, low - value) > high - low
        if not (is_far or value < 0 <= low) or (value in _ROUND and negatives > 1):
            continue
        if _is_beyond_doubt(value, max(high, -low)):
            sure[value] = count
        elif negatives == 1 or value != -1:
            text = number(value)
            doubts.append(
                f"if {text} ({plural(count, 'cell')}) means missing, add missing: [{text}]"
            )
    return sure, doubts[-2:]


def _is_beyond_doubt(value: float, largest: float) -> bool:
    """A price of 999 among others up to 300 is real, and so is an income capped at 99999."""
    if abs(value) >= _HUGE[0]:
        return abs(value) > 1e6 * largest
    if value < 0:
        return value not in _SMALL
    return value > largest * (3 if value > 9000 else 6)
