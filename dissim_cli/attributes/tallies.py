"""Tables of counts, in which people often leave the zeros blank."""

import numpy as np

from dissim_cli.arrays import Floats, Mask

_LEAST_BLANK_SHARE = 0.2


def blanks_may_be_zeros(values: Floats, blanks: Mask) -> bool:
    """Whether typed-in columns hold whole numbers above 0, many blanks, and no 0 at all."""
    if len(values) < 3 or (values <= 0).any() or (values % 1 > 0).any():
        return False
    return bool(np.count_nonzero(blanks) >= max(_LEAST_BLANK_SHARE * blanks.size, 3))
