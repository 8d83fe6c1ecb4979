"""Numbers in a form whose missing cells cost the loop nothing.

Skipping a NaN takes one instruction more than |x - y|. So every number is shrunk by a power of two,
until it is too small to change 2.0 when subtracted from it, and a missing cell becomes 2.0. A
difference with a missing cell is then exactly 0 or ±2.0, and 2.0 is a single bit. The mask that
clears the sign clears that bit too, and no true difference has it.

Powers of two are exact, so the results are those of the NaNs, bit for bit.
"""

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.compiled.arithmetic import Value, masked

_MARK = 2.0
_SHRINKING = 2.0**-500
_LARGEST_SHRUNK = 2.0**-54


def mark(numbers: Floats) -> bool:
    """In place. False, with the numbers spoilt, if one is outside about 1e-157 to 1e134 in size."""
    try:
        with np.errstate(under="raise"):
            numbers *= _SHRINKING
    except FloatingPointError:
        return False
    if max(np.fmax.reduce(numbers, None), -np.fmin.reduce(numbers, None)) > _LARGEST_SHRUNK:
        return False
    np.fmin(numbers, _MARK, out=numbers)
    return True


def factors_for_marked(factors: Floats) -> Floats | None:
    """They undo the shrinking. None if one would overflow."""
    return factors / _SHRINKING if (factors < 1e150).all() else None


def marked_difference(x: Value, y: Value) -> Value:
    return masked(x - y, 2**62 - 1)
