"""A matrix that gives its values a tile at a time, whether it computes them or has them stored."""

from abc import ABC, abstractmethod

import numpy as np

from dissim_cli.arrays import Floats, Ints, Mask
from dissim_cli.compiled.panels import WIDTH
from dissim_cli.frozen import frozen

ROW_STEP, COLUMN_STEP = 4, WIDTH
"""A tile's rows start at a multiple of the first, and its columns at a multiple of the second."""
TILE_ROWS, TILE_COLUMNS = 96, 4096
SPARSE_PAIR_COST = 100
"""The sparse loop's least cost for a pair, in columns of numbers in a dense loop."""


@frozen
class Tile:
    rows: range
    columns: range
    padded: Floats
    """The values, in the top left of an array that kernels may read in whole strips."""
    undefined: Mask | None = None
    """Where the measure gives no value, if anywhere. A substitute may stand there."""

    @property
    def values(self) -> Floats:
        return self.padded[: len(self.rows), : len(self.columns)]


@frozen
class Meaning:
    """What a matrix's values are."""

    measure: str
    similarity: bool = False
    symmetric: bool = True
    zero_diagonal: bool = True

    @property
    def value_name(self) -> str:
        return "similarity" if self.similarity else "dissimilarity"


class TileSource(ABC):
    """A subclass must pickle, since it goes to the workers."""

    holds_squares = False
    """Whether its tiles hold the squares of the values."""

    def __init__(
        self, shape: tuple[int, int], same: bool, meaning: Meaning, column_count: int = 1
    ) -> None:
        self.shape = shape
        self.same = same
        """Whether its rows and its columns are one table's rows."""
        self.meaning = meaning
        self.column_count = column_count
        """The cost of one value, in columns compared."""

    @abstractmethod
    def tile(self, rows: range, columns: range, purpose: str = "values") -> Tile:
        """The tile lasts until this thread asks for another with the same purpose."""

    @abstractmethod
    def among(self, rows: Ints, columns: Ints | None = None) -> "TileSource":
        """Some of the rows by some of the columns, or else by themselves."""

    def for_search(self) -> "TileSource":
        """Itself, or its squares if those are quicker. A search needs the roots of very few."""
        return self

    def upper_half(self) -> "TileSource":
        """Itself, or a quicker source whose tiles hold anything at all left of the diagonal."""
        return self

    @property
    def mirrored(self) -> bool:
        """Whether the matrix equals its transpose."""
        return self.same and self.meaning.symmetric

    @property
    def pair_count(self) -> int:
        """Distinct pairs: each order counts where the two can differ."""
        rows, columns = self.shape
        return rows * (columns - self.same) // (2 if self.mirrored else 1)

    @property
    def value_name(self) -> str:
        return self.meaning.value_name

    @property
    def sign(self) -> float:
        """Times a value, it makes lower mean nearer."""
        return -1.0 if self.meaning.similarity else 1.0

    def to_array(self, rows: range | None = None) -> Floats:
        """Whole rows of the matrix, by default all. On one thread, so for small jobs."""
        rows = range(self.shape[0]) if rows is None else rows
        lead = rows.start % ROW_STEP
        values = np.empty((lead + len(rows), self.shape[1]))
        for top in range(0, len(values), TILE_ROWS):
            for start in range(0, self.shape[1], TILE_COLUMNS):
                block = values[top : top + TILE_ROWS, start : start + TILE_COLUMNS]
                (height, width), first = block.shape, rows.start - lead + top
                tile = self.tile(range(first, first + height), range(start, start + width))
                block[:] = tile.values
        return values[lead:]


class Substituted(TileSource):
    """Another source, with a number in place of each undefined value."""

    def __init__(self, source: TileSource, substitute: float) -> None:
        super().__init__(source.shape, source.same, source.meaning, source.column_count)
        self._source, self._substitute = source, substitute

    def tile(self, rows: range, columns: range, purpose: str = "values") -> Tile:
        tile = self._source.tile(rows, columns, purpose)
        if tile.undefined is not None:
            np.copyto(tile.values, self._substitute, where=tile.undefined)
        return tile

    def among(self, rows: Ints, columns: Ints | None = None) -> TileSource:
        return Substituted(self._source.among(rows, columns), self._substitute)
