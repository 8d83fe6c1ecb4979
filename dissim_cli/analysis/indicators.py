"""Tables as plain numbers, and the centres of groups of rows."""

from dataclasses import replace

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.labels import Categories, Flags, Indicators
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.engine.machine import require_memory
from dissim_cli.errors import refusal

CODABLE = (Numbers, Categories, Flags)


def as_numbers(table: EncodedTable, nominal_weight: float = 1.0) -> EncodedTable:
    """Each label becomes a column of 0 and 1. Euclidean distance on these is adjusted Euclidean."""
    count = table.width + sum(block.states - 1 for block in table.of_kind(Categories))
    fixes = "ignore columns with very many labels", "use PAM"
    require_memory(3 * 8 * count * table.rows, "the table of indicators", *fixes)
    blocks = [numbers for block in table.blocks if (numbers := _numbers(block, nominal_weight))]
    if not blocks:
        raise refusal("there is nothing to compare: every cell is missing.")
    return EncodedTable(blocks)


def _numbers(block: Block, nominal_weight: float) -> Numbers | None:
    if isinstance(block, Flags):
        return Numbers.unscaled(block, block.zeros_and_ones())
    if not (isinstance(block, Categories) and block.states):
        return block if isinstance(block, Numbers) else None
    values = np.where(block.observed, block.codes == np.arange(block.states)[:, None], np.nan)
    # A mismatch shows in two indicators, so each gets half the weight.
    weight = block.weight * (1 if isinstance(block, Indicators) else nominal_weight / 2)
    return replace(Numbers.unscaled(block, values, [block.name] * block.states), weight=weight)


def to_table(numbers: EncodedTable, means_from: EncodedTable | None = None) -> Floats:
    """Rows by columns. A missing cell takes its column's mean, in `means_from` if that is given."""
    parts = []
    sources = (means_from or numbers).of_kind(Numbers)
    for block, source in zip(numbers.of_kind(Numbers), sources, strict=True):
        values = block.standardised()
        if not block.is_complete:
            counts = np.maximum(source.observed.sum(axis=1, keepdims=True), 1)
            means = np.nansum(source.standardised(), axis=1, keepdims=True) / counts
            values = np.where(block.observed, values, means)
        parts.append(values.T * np.sqrt(block.weight))
    return np.ascontiguousarray(np.hstack(parts))


def centres(table: EncodedTable, groups: Ints, ordinals: str = "nearest") -> EncodedTable:
    """A row for each group: the mean of numbers and the most frequent label.

    `ordinals` is "mean", "nearest" for the level nearest to it, or "mode".
    """
    return EncodedTable(column.centres(groups, ordinals) for column in table.columns())
