"""The passes over the pairs that checks need, each made once however many checks share it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.blocks.base import row_keys
from dissim_cli.blocks.table import EncodedTable, group_numbers, side_by_side
from dissim_cli.engine.passes import Engine
from dissim_cli.engine.regions import blocks
from dissim_cli.jobs.job import Job
from dissim_cli.jobs.summary import Summarising, Undefined
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.search.finding import search_all
from dissim_cli.search.request import Found, Search

_NEAREST = Search(k=1)


@dataclass(frozen=True)
class Closest:
    """Each row's nearest row, or -1, and the dissimilarity to it, or infinity."""

    rows: Ints
    values: Floats

    @classmethod
    def of(cls, found: Found, count: int) -> "Closest":
        rows, values = np.full(count, -1), np.full(count, np.inf)
        rows[found.rows], values[found.rows] = found.neighbors, found.values
        return cls(rows, values)


Tables = Literal["data", "across", "reference"]


class Passes:
    def __init__(self, job: Job, engine: Engine) -> None:
        self._job, self._engine = job, engine
        self._closest: dict[tuple[Tables, bool], Closest] = {}

    def summarise(self) -> dict[str, Any]:
        job, engine, matrix = self._job, self._engine, self._job.matrix
        summarising = Summarising(job, Undefined(job, "nan"))
        regions = blocks(matrix, matrix.mirrored, engine.executor.task_pairs)
        engine.run(matrix, regions, summarising.consumers)
        return summarising.document(engine)

    @property
    def own(self) -> Tables:
        """The tables of the job's own matrix."""
        return "data" if self._job.right is None else "across"

    def closest(self, tables: Tables, strict: bool = False, within: float = np.inf) -> Closest:
        """`strict` counts one-sided gaps against a pair. Only what lies `within` is sure."""
        job = self._job
        left = job.right or job.left if tables == "reference" else job.left
        right = job.right if tables == "across" else None
        strict = strict and self._has_missing and not job.config.missing_mismatches
        if (tables, strict) in self._closest:
            return self._closest[tables, strict]
        if within == 0 and job.config.is_gower:
            return self._among_equals(left, right)
        self._closest[tables, strict] = self.search(left, right, strict)
        return self._closest[tables, strict]

    def search(self, left: EncodedTable, right: EncodedTable | None, strict: bool) -> Closest:
        method = self._job.config
        if method.is_gower or not strict:
            method = replace(method, missing_mismatches=method.missing_mismatches or strict)
            found = search_all(PairwiseMatrix(method, left, right), _NEAREST, self._engine)
            return Closest.of(found, left.rows)
        # Other measures have no score for a one-sided gap, so such a pair is no match at all.
        return self._within_groups(left, right, lambda block: row_keys(block.observed))

    def _among_equals(self, left: EncodedTable, right: EncodedTable | None) -> Closest:
        """Strict Gower is 0 only between equal rows, which sorting finds without every pair."""
        return self._within_groups(left, right, lambda block: block.identity())

    def _within_groups(self, left: EncodedTable, right: EncodedTable | None, key: Any) -> Closest:
        tables = [left] if right is None else [left, right]
        groups = group_numbers([key(block) for block in blocks] for blocks in side_by_side(*tables))
        search = Search(1, groups=(groups[0], groups[-1]), min_compared=0)
        found = search_all(PairwiseMatrix(self._job.config, left, right), search, self._engine)
        return Closest.of(found, left.rows)

    @cached_property
    def _has_missing(self) -> bool:
        return not all(table.is_complete for table in (self._job.left, self._job.right) if table)
