"""The rows below a header, split into text cells but not yet judged."""

from array import array
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.arrays import Ints, Mask
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow, limits
from dissim_cli.tables.header import Record
from dissim_cli.tables.text_stores import ColumnCells, FlatCells

_CELLS_PER_BATCH = 200_000


@frozen(eq=False)
class TextCells:
    store: FlatCells | ColumnCells
    lines: Ints
    widths: Ints
    """How many cells each row has, blank ones included."""

    @classmethod
    def from_records(cls, records: Iterable[Record]) -> "TextCells":
        shape, batches, pending = array("q"), [], [""]  # cell 0 pads the short rows
        for record in records:
            filled = record.filled
            shape.extend((record.line, len(record.cells), filled))
            pending += record.cells[:filled]
            if len(pending) > _CELLS_PER_BATCH:
                batches.append(arrow.from_texts(pending))
                pending = []
        cells = pa.concat_arrays([*batches, arrow.from_texts(pending)])
        shapes = np.array(shape, np.int64).reshape(-1, 3)
        last = np.flatnonzero(shapes[:, 1]).max(initial=-1)  # empty lines at the end are no rows
        lines, widths, kept = shapes[: last + 1].T
        starts = np.cumsum(kept) - kept + 1
        return cls(FlatCells(cells, starts, kept, np.arange(kept.max(initial=0))), lines, widths)

    @cached_property
    def filled(self) -> Ints:
        """Each row's width without the blank cells at its end."""
        held = self.store.widths if isinstance(self.store, FlatCells) else self.widths
        filled = np.zeros(len(self.lines), np.int32)
        if isinstance(self.store, ColumnCells):
            is_full = arrow.start_with_a_value(self.store.arrays[-1])
            np.multiply(is_full, np.int32(len(self.store.arrays)), out=filled)
        end, step = int(held.max(initial=0)), 1
        while end and not filled.all():
            # Most rows end in a value, so look leftwards in growing steps at only the others.
            start = max(end - step, 0)
            rows = np.flatnonzero((filled == 0) & (held > start))
            if step > 1 and len(rows) * step > _CELLS_PER_BATCH:
                step //= 2
                continue
            if len(rows):
                has_value = ~self.blanks(rows, range(end - 1, start - 1, -1))
                found = has_value.any(axis=0)
                filled[rows[found]] = end - has_value.argmax(axis=0)[found]
            end, step = start, 2 * step
        return filled

    def block(self, rows: Ints, positions: Sequence[int]) -> Any:
        """The cells of some rows, which rise, one column after another."""
        chosen = self.store.select(rows, np.asarray(positions, np.int64))
        return chosen.stacked(range(len(positions)))

    def blanks(self, rows: Ints, positions: Sequence[int]) -> Mask:
        """Columns by rows."""
        return arrow.is_blank(self.block(rows, positions)).reshape(len(positions), len(rows))

    def record(self, row: int, most: int = limits.COLUMNS) -> Record:
        """One row's first cells."""
        width = min(int(self.filled[row]), most)
        cells = self.block(np.array([row]), range(width)).to_pylist() if width else []
        return Record(int(self.lines[row]), cells)
