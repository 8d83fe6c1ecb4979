"""The two ways in which a file's cells are held: column by column, or all in one array."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.arrays import Ints
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow
from dissim_cli.tables.stores import CellStore


@frozen(eq=False)
class FlatCells(CellStore):
    """Rows end to end in one array, so that a wide table costs nothing for each column."""

    cells: Any
    starts: Ints
    widths: Ints
    positions: Ints
    """Each column's place within a row."""
    padding: int = 0
    """The place in `cells` of a blank, which stands for what a short row lacks."""

    def columns(self, positions: Sequence[int]) -> list[Any]:
        return [self.stacked([at]) for at in positions]

    def stacked(self, positions: Sequence[int]) -> Any:
        within = self.positions[np.asarray(positions, np.int64), None]
        places = self.starts + within
        places[within >= self.widths] = self.padding
        return self.cells.take(arrow.from_numpy(places.ravel()))

    def select(self, rows: Ints, positions: Ints) -> "FlatCells":
        return FlatCells(self.cells, self.starts[rows], self.widths[rows], positions, self.padding)

    def snapshot(self, width: int) -> CellStore:
        return self


@frozen(eq=False)
class ColumnCells(CellStore):
    """A chunked array for each column, which suits a tall table."""

    arrays: Sequence[Any]

    def columns(self, positions: Sequence[int]) -> list[Any]:
        return [self.arrays[at] for at in positions]

    def stacked(self, positions: Sequence[int]) -> Any:
        columns = (column.cast(pa.string()) for column in self.columns(positions))
        chunks = [chunk for column in columns for chunk in column.chunks]
        return arrow.whole(pa.chunked_array(chunks, pa.string()))

    def select(self, rows: Ints, positions: Ints) -> "ColumnCells":
        """`rows` rise. Positions past the last column are blank."""
        first, span = int(rows[0]), int(rows[-1] - rows[0]) + 1
        arrays = [
            self.arrays[at][first : first + span] if at < len(self.arrays) else arrow.blanks(span)
            for at in positions.tolist()
        ]
        if span == len(rows):
            return ColumnCells(arrays)
        kept = np.zeros(span, bool)
        kept[rows - first] = True
        return ColumnCells([cells.filter(arrow.from_numpy(kept)) for cells in arrays])
