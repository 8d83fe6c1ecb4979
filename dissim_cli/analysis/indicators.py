"""Tables as plain numbers, in which a label is a column of 0 and 1: its indicator."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats, Ints, count_codes
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.labels import Categories, Flags, Indicators
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.errors import Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.text import plural, quote

CODABLE = (Numbers, Categories, Flags)
MOST_INDICATORS = 1000
"""In one column."""
_MOST_DENSE_INDICATORS = 32
_MOST_DENSE_CELLS = 2**24


def common_labels(column: Categories, least_rows: int, most: int = MOST_INDICATORS) -> Ints:
    """The codes of the commonest labels that so many rows hold, in rising order."""
    counts = count_codes(column.codes[0], column.states)[: column.states]
    commonest = np.argsort(-counts, kind="stable")[:most]
    return np.sort(commonest[counts[commonest] >= least_rows])


@frozen(eq=False)
class Coding:
    """Euclidean distance between coded rows is their adjusted Euclidean distance."""

    nominal_weight: float
    labels: Mapping[str, Ints]
    """For each column of labels, the codes of those that have an indicator."""

    @classmethod
    def of(cls, table: EncodedTable, config: MeasureConfig) -> "Coding":
        """A label that just one row holds joins it to no other, and so gets no indicator."""
        labels = {column.name: common_labels(column, 2) for column in table.of_kind(Categories)}
        return cls(nominal_weight(config), labels)

    def width(self, table: EncodedTable) -> int:
        codable = sum(len(block.names) for block in table.blocks if isinstance(block, CODABLE))
        return codable + sum(len(codes) - 1 for codes in self.labels.values())

    def note_limits(self, table: EncodedTable, notes: Notes) -> None:
        if not self.width(table):
            raise refusal("K-means has nothing to average: no label occurs twice.", "use PAM")
        if incomplete := int((~table.complete_rows()).sum()):
            rows = plural(incomplete, "row")
            notes.add(f"K-means takes a column's mean for a missing cell, in {rows}")
        for column in table.of_kind(Categories):
            if len(common_labels(column, 2, MOST_INDICATORS + 1)) > MOST_INDICATORS:
                notes.add(
                    f"K-means uses the {MOST_INDICATORS:,} commonest labels of {quote(column.name)}"
                )

    def numbers(self, table: EncodedTable) -> EncodedTable:
        """Every indicator is written out, so this is for a batch of rows."""
        return EncodedTable(self._numbers(block) for block in self._coded(table))

    def means(self, table: EncodedTable, groups: Ints) -> EncodedTable:
        """A coded row for each group. An indicator's mean is its label's share of the group."""
        count = int(groups.max()) + 1
        means: list[Block] = []
        for block in self._coded(table):
            if not isinstance(block, Categories):
                means += centres(EncodedTable([self._numbers(block)]), groups, "mean").blocks
                continue
            places, width = self._places(block), len(self.labels[block.name])
            holders = count_codes(np.where(places < 0, -1, places * count + groups), width * count)
            sizes = np.bincount(groups[block.observed[0]], minlength=count)
            shares = holders.reshape(width, count) / np.where(sizes, sizes, np.nan)
            means.append(self._indicators(block, shares))
        return EncodedTable(means)

    def without_other_labels(self, table: EncodedTable) -> EncodedTable:
        """A cell whose label has no indicator becomes missing."""
        blocks = list(table.blocks)
        for at, block in enumerate(blocks):
            if isinstance(block, Categories):
                kept = np.isin(block.codes, self.labels[block.name])
                blocks[at] = replace(block, codes=np.where(kept, block.codes, -1), observed=kept)
        return EncodedTable(blocks)

    def matrix(self, table: EncodedTable, means_from: EncodedTable | None = None) -> Any:
        """Rows by columns, for scikit-learn: an array, or a sparse one where labels are many.

        A missing cell takes its column's mean, in `means_from` if that is given.
        """
        from scipy import sparse

        known = means_from or table
        is_dense = self.width(known) <= max(4 * known.width, _MOST_DENSE_CELLS // known.rows)
        parts = []
        for block, source in zip(self._coded(table), self._coded(known), strict=True):
            if is_dense:
                parts.append(self._filled(block, source))
            elif isinstance(block, Categories) and isinstance(source, Categories):
                parts += self._sparse_indicators(block, source)
            else:
                parts.append(sparse.csr_matrix(self._filled(block, source)))
        return np.ascontiguousarray(np.hstack(parts)) if is_dense else sparse.hstack(parts, "csr")

    def _coded(self, table: EncodedTable) -> Iterator[Block]:
        for block in table.blocks:
            if isinstance(block, CODABLE) and len(self.labels.get(block.name, block.names)):
                yield block

    def _numbers(self, block: Block) -> Numbers:
        if isinstance(block, Flags):
            return Numbers.unscaled(block, block.zeros_and_ones())
        if isinstance(block, Categories):
            holds = block.codes == self.labels[block.name][:, None]
            return self._indicators(block, np.where(block.observed, holds, np.nan))
        assert isinstance(block, Numbers)
        return block

    def _indicators(self, column: Categories, values: Floats) -> Numbers:
        numbers = Numbers.unscaled(column, values, [column.name] * len(values))
        return replace(numbers, weight=self._weight(column))

    def _weight(self, column: Categories) -> float:
        # A mismatch shows in two indicators, so each gets half the weight.
        return column.weight * (1 if isinstance(column, Indicators) else self.nominal_weight / 2)

    def _places(self, column: Categories) -> Ints:
        """Each row's indicator, or -1 if it has none."""
        codes, cells = self.labels[column.name], column.codes[0]
        return np.where(np.isin(cells, codes), codes.searchsorted(cells), -1)

    def _filled(self, block: Block, source: Block) -> Floats:
        numbers = self._numbers(block)
        values = numbers.standardised()
        if not block.is_complete:
            known = self._numbers(source)
            counts = np.maximum(known.observed.sum(axis=1, keepdims=True), 1)
            means = np.nansum(known.standardised(), axis=1, keepdims=True) / counts
            values = np.where(numbers.observed, values, means)
        return np.asarray(values.T * np.sqrt(numbers.weight))

    def _sparse_indicators(self, column: Categories, source: Categories) -> list[Any]:
        """A missing cell takes the shares of the commonest labels only. The others' are near 0."""
        from scipy import sparse

        codes = self.labels[column.name]
        commonest = np.intersect1d(common_labels(source, 0, _MOST_DENSE_INDICATORS), codes)
        first, rest = (
            replace(self, labels={column.name: part})
            for part in (commonest, np.setdiff1d(codes, commonest))
        )
        places = rest._places(column)
        rows = np.flatnonzero(places >= 0)
        ones = np.full(len(rows), self._weight(column) ** 0.5)
        shape = column.rows, len(codes) - len(commonest)
        return [
            sparse.csr_matrix(first._filled(column, source)),
            sparse.csr_matrix((ones, (rows, places[rows])), shape),
        ]


def nominal_weight(config: MeasureConfig) -> float:
    return 1.0 if config.is_gower else config.option("nominal_weight")


def centres(table: EncodedTable, groups: Ints, ordinals: str) -> EncodedTable:
    """A row for each group: the mean of numbers and the most frequent label.

    `ordinals` is "mean", "nearest" for the level nearest to it, or "mode".
    """
    return EncodedTable(column.centres(groups, ordinals) for column in table.columns())
