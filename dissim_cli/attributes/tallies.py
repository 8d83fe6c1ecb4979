"""Tables of counts, in which people often leave the zeros blank."""

from collections.abc import Sequence

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.statistics import filled
from dissim_cli.tables.column import Column

_LEAST_BLANK_SHARE = 0.2


def blanks_may_be_zeros(columns: Sequence[Column], values: list[Floats]) -> bool:
    """Whether typed-in columns hold whole numbers above 0, many blanks, and no 0 at all."""
    if len(columns) < 3 or not columns[0].source.is_text:
        return False
    if not all(((known := filled(cells)) > 0).all() and not (known % 1).any() for cells in values):
        return False
    blanks = sum(int(np.count_nonzero(column.blanks())) for column in columns)
    return blanks >= max(_LEAST_BLANK_SHARE * len(columns) * len(columns[0]), 3)
