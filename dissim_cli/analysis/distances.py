"""Blocks of a job's matrix for methods that need every value to be a number."""

from collections.abc import Callable

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints
from dissim_cli.engine.bands import in_memory, matrix_bytes, reduce_bands
from dissim_cli.engine.machine import require_memory
from dissim_cli.engine.passes import Engine
from dissim_cli.engine.regions import Region
from dissim_cli.errors import InputError, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.rows import ComparedRows
from dissim_cli.jobs.summary import SUBSTITUTE_FIX, undefined_pair
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.measuring.tile_source import Tile, TileSource
from dissim_cli.text import number
from dissim_cli.wording import argument, command

MOST_WHOLE_ROWS = 10_000
"""Up to here a method may hold the square matrix, which takes 800 MB. Beyond, it samples."""


def sample_rows(rows: int, most: int, random: np.random.Generator) -> Ints:
    return np.arange(rows) if rows <= most else np.sort(random.choice(rows, most, replace=False))


Settle = Callable[[int, int], float]
"""What stands in for two rows' undefined or infinite value, unless it raises."""


class _Finite(TileSource):
    """Another source with every value a number. `rows` and `columns` are the table's numbers."""

    def __init__(self, source: TileSource, settle: Settle, rows: Ints, columns: Ints) -> None:
        super().__init__(source.shape, source.same, source.meaning, source.column_count)
        self.source, self._settle, self._rows, self._columns = source, settle, rows, columns

    def tile(self, rows: range, columns: range, purpose: str = "values") -> Tile:
        tile = self.source.tile(rows, columns, purpose)
        if not np.isfinite((values := tile.values).max()):
            down, across = (
                self._rows[rows.start : rows.stop],
                self._columns[columns.start : columns.stop],
            )
            values[down[:, None] == across] = 0
            if (bad := ~np.isfinite(values)).any():
                row, column = divmod(int(bad.argmax()), len(columns))
                values[bad] = self._settle(int(down[row]), int(across[column]))
        return tile

    def among(self, rows: Ints, columns: Ints | None = None) -> "_Finite":
        across = self._rows[rows] if columns is None else self._columns[columns]
        return _Finite(self.source.among(rows, columns), self._settle, self._rows[rows], across)


@frozen
class FiniteDistances:
    """Some rows under a symmetric measure, with a number for every pair."""

    tiles: _Finite
    engine: Engine

    @classmethod
    def over(cls, source: TileSource, engine: Engine, settle: Settle) -> "FiniteDistances":
        meaning, rows = source.meaning, np.arange(source.shape[0])
        if meaning.similarity:
            raise refusal(
                "the matrix holds similarities, and this needs dissimilarities.",
                f"compute it again without {argument('similarity', True)}",
            )
        if not (meaning.symmetric and meaning.zero_diagonal):
            raise refusal(
                f"{meaning.measure} is not symmetric with 0 between equal rows, as this needs.",
                f"{argument('measure', 'jaccard')}   "
                f"(or another that {command('measures', 'NAME')} shows to be)",
            )
        return cls(_Finite(source, settle, rows, rows), engine)

    @classmethod
    def of(
        cls, rows: ComparedRows, engine: Engine, substitute: float | None = None
    ) -> "FiniteDistances":
        def settle(row: int, column: int) -> float:
            if substitute is None or not np.isfinite(substitute):
                raise _no_number(rows, row, column)
            rows.notes.add(f"undefined or infinite pairs count as {number(substitute)}")
            return substitute

        return cls.over(rows.matrix, engine, settle)

    @property
    def rows(self) -> int:
        return self.tiles.shape[0]

    @property
    def computed(self) -> PairwiseMatrix:
        """For a method that needs the rows' cells, and not just their distances."""
        if not isinstance(source := self.tiles.source, PairwiseMatrix):
            raise refusal("this method needs the table itself, and not just its matrix.")
        return source

    def part(self, rows: Ints) -> "FiniteDistances":
        return FiniteDistances(self.tiles.among(rows), self.engine)

    def matrix(self, condensed: bool = False, copies: int = 1, *cheaper: str) -> Floats:
        needed = copies * matrix_bytes(self.tiles, condensed)
        require_memory(needed, f"the matrix of {self.rows:,} rows", *cheaper)
        return in_memory(self.tiles, self.engine, condensed)

    def to_rows(self, columns: Ints, reduce: Callable[[Floats], Array] = np.asarray) -> Array:
        """Every row's values to some of the rows, each band of them passed through `reduce`."""

        def finish(region: Region, values: Floats) -> Array:
            own = np.flatnonzero((columns >= region.rows.start) & (columns < region.rows.stop))
            values[columns[own] - region.rows.start, own] = 0
            return reduce(values)

        return reduce_bands(self.tiles.among(np.arange(self.rows), columns), self.engine, finish)


def _no_number(rows: ComparedRows, row: int, column: int) -> InputError:
    if rows.job:
        return undefined_pair(rows.job, (row, column))
    return refusal(
        f"the value between {rows.ids[0].quoted(row)} and {rows.ids[1].quoted(column)} is "
        "undefined or infinite.",
        SUBSTITUTE_FIX,
        where=rows.where,
    )
