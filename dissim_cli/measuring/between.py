"""Comparing a table's columns in place of its rows."""

import numpy as np

from dissim_cli.blocks.labels import Flags
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.sparse import SparseBlock, SparseFlags, SparseNumbers
from dissim_cli.blocks.sparse_array import SparseArray
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.errors import refusal
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.text import listing
from dissim_cli.wording import argument


def transpose(table: EncodedTable, config: MeasureConfig) -> EncodedTable:
    """One block whose rows are the columns. Numbers keep the scales of their own columns."""
    if config.measure.family == "mixed":
        raise refusal(
            f"{config.name} compares rows through each column's type and range, so it has no "
            "meaning between columns.",
            f"{argument('measure', 'pearson')}   (or another for numbers)",
            f"{argument('measure', 'jaccard')}   (or another for binaries)",
        )
    if weighted := [name for block in table.blocks if block.weight != 1 for name in block.names]:
        message = f"weights have no meaning between columns, and {listing(weighted)} have them."
        raise refusal(message, "remove the weights, other than 0")
    names = [f"row {row + 1}" for row in range(table.rows)]
    numbers, is_sparse = (
        table.of_kind(Numbers),
        any(isinstance(b, SparseBlock) for b in table.blocks),
    )
    if config.measure.family == "vectors":
        if others := [n for b in table.blocks if not isinstance(b, Numbers) for n in b.names]:
            raise refusal(
                f"between columns, {config.name} takes only numbers, unlike {listing(others)}.",
                "declare a column of 0 and 1 as `numeric`, and give any other `weight: 0`",
            )
        if is_sparse:
            cells = SparseArray.stacked([block.listed(Numbers.standardised) for block in numbers])
            return EncodedTable([SparseNumbers.of(cells.transposed, names, 1.0)])
        values = np.concatenate([block.standardised() for block in numbers]).T
        return EncodedTable([Numbers.unscaled(numbers[0], values, names)])
    flags = table.of_kind(Flags)
    oriented = {b.names[at] for b in flags for at in np.flatnonzero(b.oriented).tolist()}
    if others := [name for name in table.names if name not in oriented]:
        raise refusal(
            f"between columns, {config.name} needs binaries that tell presence from absence, "
            f"unlike {listing(others)}.",
            "declare `present` for a binary, and `weight: 0` for any other column",
        )
    all_oriented = np.ones(table.rows, bool)
    if is_sparse:
        cells = SparseArray.stacked([block.listed() for block in flags]).transposed
        return EncodedTable(
            [SparseFlags(names=names, weight=1, cells=cells, oriented=all_oriented)]
        )
    block = Flags(
        names=names,
        weight=1.0,
        observed=np.concatenate([block.observed for block in flags]).T,
        present=np.concatenate([block.present for block in flags]).T,
        oriented=all_oriented,
    )
    return EncodedTable([block])
