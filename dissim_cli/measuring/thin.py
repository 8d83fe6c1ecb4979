"""Thin rows: those that lack so many cells that they would look close to everything."""

import numpy as np

from dissim_cli.arrays import Floats, Mask
from dissim_cli.attributes.statistics import quantiles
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


def thin_limit(reference: EncodedTable) -> float:
    """Half the observed weight of the median row."""

    def find() -> float:  # NumPy's own median would import its masked arrays
        return float(quantiles(np.sort(observed_weights(reference)), 0.5)) / 2

    return reference.derived("thin limit", find)


def rows_below(table: EncodedTable, limit: float) -> Mask:
    return observed_weights(table) < limit * (1 - 1e-12)  # exactly the limit is enough


def thin_rows(table: EncodedTable, reference: EncodedTable | None = None) -> Mask:
    """By the limit of the reference, or else of the table itself."""
    if table.is_complete:
        return np.zeros(table.rows, bool)
    return rows_below(table, thin_limit(reference or table))
