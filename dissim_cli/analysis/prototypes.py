"""A few rows, real or averaged, that every other row is measured to."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dissim_cli.analysis.indicators import Coding
from dissim_cli.arrays import Floats, Ints
from dissim_cli.blocks.table import EncodedTable, equal_rows
from dissim_cli.engine.bands import in_memory
from dissim_cli.engine.passes import Engine
from dissim_cli.frozen import frozen
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.pairwise import PairwiseMatrix

_CELLS_AT_ONCE = 2**22


@frozen(eq=False)
class Prototypes:
    """What it gives for a row never depends on the other rows of the batch."""

    config: MeasureConfig
    rows: EncodedTable
    coding: Coding | None = None
    """Given where the prototypes hold shares of labels, so that rows must become indicators."""

    def take(self, rows: Ints) -> "Prototypes":
        return replace(self, rows=self.rows.take(rows))

    def distances(self, table: EncodedTable, engine: Engine) -> Floats:
        """Rows by prototypes, with NaN where the two have nothing to compare."""
        return np.concatenate([values for _, values in self._batches(table, engine)])

    def nearest(self, table: EncodedTable, engine: Engine, substitute: float | None = None) -> Ints:
        """Each row's nearest prototype, the first of equals, or -1 if every pair is undefined."""
        found = []
        for batch, values in self._batches(table, engine):
            values[~np.isfinite(values)] = np.inf if substitute is None else substitute
            nearest = np.where(values.min(axis=1) < np.inf, values.argmin(axis=1), -1)
            # Missing cells can put a row at 0 from several. One that it equals comes first.
            if not self.coding and (tied := np.flatnonzero((values == 0).sum(axis=1) > 1)).size:
                mine, theirs = equal_rows(batch.take(tied), self.rows)
                equal = mine[:, None] == theirs
                nearest[tied] = np.where(equal.any(axis=1), equal.argmax(axis=1), nearest[tied])
            found.append(nearest)
        return np.concatenate(found)

    def _batches(
        self, table: EncodedTable, engine: Engine
    ) -> Iterator[tuple[EncodedTable, Floats]]:
        step = max(_CELLS_AT_ONCE // max(self.rows.rows, self.rows.width if self.coding else 1), 64)
        quiet = Engine(engine.executor)
        for first in range(0, table.rows, step):
            rows = np.arange(first, min(first + step, table.rows))
            batch = table if len(rows) == table.rows else table.take(rows)
            coded = self.coding.numbers(batch) if self.coding else batch
            yield batch, in_memory(PairwiseMatrix(self.config, coded, self.rows), quiet)
