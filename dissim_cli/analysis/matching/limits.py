"""What rules a pair out, besides its dissimilarity."""

import math
from collections.abc import Mapping

import numpy as np

from dissim_cli.analysis.matching.graph import Edges
from dissim_cli.arrays import Floats, Ints, Mask
from dissim_cli.attributes.types.instants import Datetime
from dissim_cli.attributes.types.ordinal import Grades
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.errors import refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.annotations import Annotations
from dissim_cli.jobs.rows import ComparedRows
from dissim_cli.measuring.tile_source import Tile, TileSource
from dissim_cli.search.request import least_weight
from dissim_cli.text import quote
from dissim_cli.wording import argument

_MICROSECONDS_PER_DAY = 86_400e6


@frozen(eq=False)
class Calipers:
    """Numbers of each row and of each reference row, which may differ by at most `widths`.

    Rows by numbers. NaN is within no width of anything.
    """

    left: Floats
    right: Floats
    widths: Floats

    def allow(self, edges: Edges) -> Edges:
        differences = np.abs(self.left[edges.rows] - self.right[edges.columns])
        return edges.take(np.flatnonzero((differences <= self.widths).all(axis=1)))

    def groups(self) -> tuple[Ints, Ints]:
        """For the search: the first numbers, or -1 for a row that lacks any."""
        left, right = (
            np.where(np.isnan(side).any(axis=1), -1, side[:, 0]).astype(np.int64)
            for side in (self.left, self.right)
        )
        return left, right


def read_calipers(rows: ComparedRows, groups: list[Ints], widths: Mapping[str, float]) -> Calipers:
    """The groups come first, as numbers that may not differ at all."""
    sides = [[np.where(numbers < 0, np.nan, numbers)] for numbers in groups]
    allowed = [0.0]
    for name, width in widths.items():
        if not 0 <= width < math.inf:
            raise refusal(f"the caliper on {quote(name)} must be a number, 0 or more.")
        for side, annotations in zip(sides, rows.annotations, strict=True):
            side.append(_numbers(annotations, name))
        # So that 1.1 is within 0.1 of 1, though their difference rounds to more.
        largest = np.fmax.reduce(np.abs(sides[0][-1]), initial=width)
        allowed.append(width + 4 * float(np.spacing(largest)))
    return Calipers(np.column_stack(sides[0]), np.column_stack(sides[1]), np.array(allowed))


def _numbers(annotations: Annotations, name: str) -> Floats:
    if isinstance(annotations.attribute(name), Datetime):
        return np.ravel(annotations.cells(name)) / _MICROSECONDS_PER_DAY
    if isinstance(cells := annotations.cells(name), Grades):
        return cells.values
    if (values := annotations.numbers(name, argument("caliper"))) is None:
        raise refusal(
            f"{argument('caliper')} takes numbers, dates or ordered levels, unlike {quote(name)}.",
            f"{argument('by', 'COLUMNS')}   (to match only rows that are equal on it)",
        )
    return values


class WellCompared(TileSource):
    """Another source, without the pairs that have too little weight in common."""

    def __init__(self, source: TileSource, left: Floats, right: Mask, least: float) -> None:
        super().__init__(source.shape, source.same, source.meaning, source.column_count)
        self._source, self._left, self._right, self._least = source, left, right, least

    @classmethod
    def of(
        cls, source: TileSource, left: EncodedTable, right: EncodedTable, share: float
    ) -> TileSource:
        if not share or (left.is_complete and right.is_complete):
            return source
        mine, theirs = (np.concatenate([b.observed for b in t.blocks]) for t in (left, right))
        least = least_weight(share, left.weights)
        return cls(source, mine.T * left.weights, theirs, least)

    def among(self, rows: Ints, columns: Ints | None = None) -> TileSource:
        right = self._right[:, rows if columns is None else columns]
        return WellCompared(self._source.among(rows, columns), self._left[rows], right, self._least)

    def tile(self, rows: range, columns: range, purpose: str = "values") -> Tile:
        tile = self._source.tile(rows, columns, purpose)
        shared = self._left[rows.start : rows.stop] @ self._right[:, columns.start : columns.stop]
        tile.values[shared < self._least] = np.nan
        return tile
