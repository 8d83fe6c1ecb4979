"""Taking units, currencies and prefixes off the ends of cells."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dissim_cli.arrays import Array
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow
from dissim_cli.tables.stores import CellStore
from dissim_cli.tables.table import Table


def stripped(table: Table, affixes: Sequence[str]) -> Table:
    """A view whose cells of text have lost the longest affix that stands at each of their ends."""
    if not any(affixes):
        return table
    longest_first = sorted(filter(None, affixes), key=len, reverse=True)
    cells = _StrippedCells(table.cells, longest_first)
    return replace(table.with_source(decimal_marks=table.decimal_marks), cells=cells)


@frozen(eq=False)
class _StrippedCells(CellStore):
    cells: CellStore
    affixes: Sequence[str]

    def columns(self, positions: Sequence[int]) -> list[Any]:
        return [self._strip(cells) for cells in self.cells.columns(positions)]

    def stacked(self, positions: Sequence[int]) -> Any | None:
        cells = self.cells.stacked(positions)
        return None if cells is None else self._strip(cells)

    def numbers(self, positions: Sequence[int]) -> Array | None:
        return self.cells.numbers(positions)

    def holding(self, positions: Sequence[int]) -> CellStore:
        return self.cells.holding(positions)

    def _strip(self, stored: Any) -> Any:
        cells = arrow.whole(stored)
        if pa.types.is_dictionary(cells.type):
            labels = self._strip(cells.dictionary)
            return pa.DictionaryArray.from_arrays(cells.indices, labels, ordered=cells.type.ordered)
        if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
            return cells
        found = [arrow.to_mask(pc.match_substring(cells, affix)) for affix in self.affixes]
        affected = arrow.from_numpy(np.logical_or.reduce(found))
        either = "|".join("".join(rf"\x{{{ord(c):x}}}" for c in affix) for affix in self.affixes)
        # A sign may stand before a currency, as in -$5.
        whole_cell = rf"(?s)^(?:([+\-\x{{2212}}]?)(?:{either})\s*)?(.*?)(?:{either})?$"
        texts = pc.utf8_trim_whitespace(cells.filter(affected))
        texts = pc.replace_substring_regex(texts, whole_cell, r"\1\2")
        return pc.replace_with_mask(cells, affected, texts)
