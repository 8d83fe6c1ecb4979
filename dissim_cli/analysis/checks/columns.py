"""Tables in which some columns do not count."""

from collections.abc import Collection

import numpy as np

from dissim_cli.blocks.table import EncodedTable


def without(table: EncodedTable, names: Collection[str]) -> EncodedTable:
    """Only the blocks that hold one of the columns are split."""
    names = set(names)
    return EncodedTable(
        part
        for block in table.blocks
        for part in ([block] if names.isdisjoint(block.names) else EncodedTable([block]).columns())
        if part.name not in names
    )


def held_constant(table: EncodedTable, names: Collection[str], like: EncodedTable) -> EncodedTable:
    """With `like`'s first cell in some columns. They stay, as a measure is fitted to them all."""
    if not names:
        return table
    first = np.zeros(table.rows, np.int64)
    return EncodedTable(
        like.column(column.name).take(first) if column.name in names else column
        for column in table.columns()
    )
