"""Thin rows: those that lack so many cells that they would look close to everything."""

import numpy as np

from dissim_cli.arrays import Floats, Mask
from dissim_cli.blocks.table import EncodedTable


def observed_weights(table: EncodedTable) -> Floats:
    """The weight of each row's cells that are not missing."""

    def add_up() -> Floats:
        weights = np.zeros(table.rows)
        for block in table.blocks:
            columns = len(block.names) if block.is_complete else block.observed_in_rows()
            weights += block.weight * columns
        return weights

    return table.derived("observed weights", add_up)


def thin_rows(table: EncodedTable, reference: EncodedTable | None = None) -> Mask:
    """Where a row has under half the weight of the median row of the reference, or of the table."""
    if table.is_complete:
        return np.zeros(table.rows, bool)
    usual = reference or table
    median = usual.derived("median weight", lambda: float(np.median(observed_weights(usual))))
    return observed_weights(table) < median / 2 * (1 - 1e-12)  # exactly half is enough
