"""Which cells of the matrix are distinct pairs."""

import numpy as np

from dissim_cli.arrays import Ints, Mask
from dissim_cli.frozen import frozen
from dissim_cli.measuring.tile_source import TileSource


@frozen
class Pairs:
    skips_diagonal: bool
    upper: bool
    """Whether only the cells right of the diagonal count, those left of it being their mirror."""

    @classmethod
    def of(cls, matrix: TileSource) -> "Pairs":
        return cls(matrix.same, matrix.mirrored)

    def mask(self, rows: range, columns: range) -> Mask:
        down, across = (
            np.arange(rows.start, rows.stop)[:, None],
            np.arange(columns.start, columns.stop),
        )
        if self.upper:
            return across > down
        return np.asarray((across != down) | (not self.skips_diagonal))

    def covers(self, rows: range, columns: range) -> bool:
        """Whether every cell of a block counts, as in most blocks it does."""
        left_of_diagonal = columns.stop <= rows.start and not self.upper
        return not self.skips_diagonal or columns.start >= rows.stop or left_of_diagonal

    def positions(self, rows: range, width: int) -> tuple[Ints, Ints]:
        """The row and the column of each pair in some whole rows."""
        down, across = np.nonzero(self.mask(rows, range(width)))
        return down + rows.start, across
