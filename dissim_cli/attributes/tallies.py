"""Tables of counts, in which people often leave the zeros blank."""

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.statistics import filled
from dissim_cli.tables.column import Column

_LEAST_BLANK_SHARE = 0.2


def blanks_may_be_zeros(columns: list[Column], values: list[Floats]) -> bool:
    """Whether typed-in columns hold whole numbers above 0, many blanks, and no 0 at all."""
    if len(columns) < 3 or columns[0].table.lines is None:
        return False
    if not all(((known := filled(cells)) > 0).all() and not (known % 1).any() for cells in values):
        return False
    blanks = sum(int(np.count_nonzero(column.blanks())) for column in columns)
    return blanks >= max(_LEAST_BLANK_SHARE * len(columns) * len(columns[0]), 3)
