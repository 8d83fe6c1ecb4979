"""Blocks of a job's matrix for methods that need every value to be a number."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints
from dissim_cli.attributes.features import Feature, take_rows
from dissim_cli.engine.bands import Band, in_memory, matrix_bytes
from dissim_cli.engine.machine import require_memory
from dissim_cli.engine.passes import Engine
from dissim_cli.engine.regions import Region, bands
from dissim_cli.errors import refusal
from dissim_cli.jobs.job import Job
from dissim_cli.jobs.summary import undefined_pair
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.text import number

MOST_WHOLE_ROWS = 10_000
"""Up to here a method may hold the square matrix, which takes 800 MB. Beyond, it samples."""


def sample_rows(rows: int, most: int, random: np.random.Generator) -> Ints:
    return np.arange(rows) if rows <= most else np.sort(random.choice(rows, most, replace=False))


@dataclass(frozen=True)
class FiniteDistances:
    """Some encoded rows under a symmetric measure."""

    method: MeasureConfig
    features: list[Feature]
    engine: Engine
    settle: Callable[[int, int], float]
    """What stands in for two rows' undefined or infinite value. By default it raises."""

    @classmethod
    def of(cls, job: Job, engine: Engine, substitute: float | None = None) -> "FiniteDistances":
        measure = job.config.measure
        if not (measure.symmetric and measure.zero_diagonal):
            raise refusal(
                f"{measure.name} is not symmetric with 0 between equal rows, as this needs.",
                "--measure jaccard   (or another that `dissim measures NAME` shows to be)",
            )

        def settle(row: int, column: int) -> float:
            if substitute is None or not np.isfinite(substitute):
                raise undefined_pair(job, (row, column))
            job.notes.add(f"undefined or infinite pairs count as {number(substitute)}")
            return substitute

        return cls(job.config, job.left, engine, settle)

    @property
    def rows(self) -> int:
        return len(self.features[0].seen)

    def part(self, rows: Ints) -> "FiniteDistances":
        def settle(row: int, column: int) -> float:
            return self.settle(int(rows[row]), int(rows[column]))

        return FiniteDistances(self.method, take_rows(self.features, rows), self.engine, settle)

    def matrix(self, condensed: bool = False, copies: int = 1, *cheaper: str) -> Floats:
        matrix = PairwiseMatrix(self.method, self.features)
        needed = copies * matrix_bytes(matrix, condensed)
        require_memory(needed, f"the matrix of {self.rows:,} rows", *cheaper)
        values: Floats = in_memory(matrix, self.engine, condensed)
        if values.size and not np.isfinite(values.max()):
            at = int(np.argmin(np.isfinite(values)))
            pair = divmod(at, self.rows)
            if condensed:
                ends = np.cumsum(np.arange(self.rows - 1, 0, -1))
                row = int(ends.searchsorted(at, side="right"))
                pair = row, self.rows - int(ends[row] - at)
            fill = self.settle(*pair)
            np.nan_to_num(values, copy=False, nan=fill, posinf=fill)
        return values

    def to_rows(self, columns: Ints, reduce: Callable[[Floats], Array] = np.asarray) -> Array:
        """Every row's values to some of the rows, each band of them passed through `reduce`."""

        def finish(region: Region, values: Floats) -> Array:
            own = np.flatnonzero((columns >= region.rows.start) & (columns < region.rows.stop))
            values[columns[own] - region.rows.start, own] = 0
            if not np.isfinite(values.max()):
                bad = ~np.isfinite(values)
                row, column = divmod(int(bad.argmax()), len(columns))
                values[bad] = self.settle(region.rows[row], int(columns[column]))
            return reduce(values)

        matrix = PairwiseMatrix(self.method, self.features, take_rows(self.features, columns))
        gathering = _Gathering(partial(Band, 0, finish))
        self.engine.run(matrix, bands(matrix, False, 2**19), [gathering])
        return np.concatenate(gathering.results)


class _Gathering:
    def __init__(self, start: Callable[[Region], Band]) -> None:
        self.start = start
        self.results: list[Array] = []
        self.collect = self.results.append
