"""Each row's nearest rows, with no matrix."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from dissim_cli.blocks.table import equal_complete_rows
from dissim_cli.engine.groups import Grouped
from dissim_cli.engine.nearest import Found, Search, join, search_rows
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes, refusal
from dissim_cli.jobs.job import Inputs, Job, prepare
from dissim_cli.measuring.coverage import coverage_matrix, shares_compared
from dissim_cli.output.formats import NEIGHBOR_FORMATS, choose_format
from dissim_cli.output.graph import require_graph, write_graph
from dissim_cli.output.records import Batch, TableOutput, write_ids
from dissim_cli.output.staging import Staging, require_room
from dissim_cli.tables import arrow
from dissim_cli.text import plural, quote
from dissim_cli.wording import argument

DEFAULT_K = 10
_LINES_PER_BATCH = 2**17


@dataclass(frozen=True)
class Query:
    k: int | None = None
    within: float | None = None
    by: Sequence[str] = ()
    min_compared: float = 0.0
    keep: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.k is not None and self.k < 1:
            raise refusal(f"k must be 1 or more, not {self.k}.")
        if self.within is not None and math.isnan(self.within):
            raise refusal(f"{argument('within')} must be a number.")
        if not 0 <= self.min_compared <= 1:
            raise refusal(
                f"{argument('min_compared')} is a share from 0 to 1, not {self.min_compared}."
            )

    @property
    def limit(self) -> int | None:
        return self.k or (DEFAULT_K if self.within is None else None)


class Neighbors:
    def __init__(self, job: Job, query: Query) -> None:
        self.job, self.query = job, query
        if not job.config.similarity and (query.within or 0) < 0:
            raise refusal(f"{argument('within')} must be 0 or more.")
        self._kept = {
            name: [
                table.column(name, argument("keep")).texts() for table in (job.data, job.reference)
            ]
            for name in query.keep
        }
        if clash := {"id", "rank", "neighbor", job.matrix.value_name, "compared"} & set(query.keep):
            raise refusal(
                f"{argument('keep')} cannot carry {quote(min(clash))}: the output has that column."
            )
        self.lines = 0

    def search(self, engine: Engine, take: Callable[[Found], None]) -> None:
        """Pass on the neighbours in batches, in the order of the rows. There is at least one."""
        job, query = self.job, self.query
        search = Search(query.limit, query.within, least_coverage=query.min_compared)
        pending: list[Found] = []
        found_any, waiting = np.zeros(job.data.rows, bool), 0

        def gather(found: Found, last: bool = False) -> None:
            nonlocal waiting
            pending.append(found)
            found_any[found.rows] = True
            self.lines += len(found.rows)
            waiting += len(found.rows)
            if last or waiting >= _LINES_PER_BATCH:
                take(join(pending))
                pending.clear()
                waiting = 0

        if query.by:
            gather(self._search_groups(search, engine), last=True)
        else:
            search = replace(
                search,
                coverage=coverage_matrix(job.left, job.right) if query.min_compared else None,
            )
            search_rows(job.matrix, search, engine, gather)
            gather(join([]), last=True)
        if query.within is None and (alone := np.flatnonzero(~found_any)).size:
            first = job.data.ids.quoted(int(alone[0]))
            job.notes.add(f"{plural(len(alone), 'row')} with no neighbour; the first is {first}")

    def find_all(self, engine: Engine) -> Found:
        batches: list[Found] = []
        self.search(engine, batches.append)
        return join(batches)

    def _search_groups(self, search: Search, engine: Engine) -> Found:
        job = self.job
        tables = [job.data] if job.right is None else [job.data, job.reference]
        names = [job.data.attribute_named(name, argument("by")) for name in self.query.by]
        grouped = Grouped(
            equal_complete_rows(*(table.attributes.select(names) for table in tables))
        )
        coverage = coverage_matrix(job.left, job.right) if self.query.min_compared else None
        return grouped.search(job.matrix, replace(search, coverage=coverage), engine)

    def batch(self, found: Found) -> Batch:
        job = self.job
        columns: dict[str, Any] = {
            "id": job.data.ids.take(found.rows),
            "rank": np.arange(1, len(found.rows) + 1) - found.rows.searchsorted(found.rows),
            "neighbor": job.reference.ids.take(found.neighbors),
            job.matrix.value_name: found.values,
            "compared": shares_compared(
                job.left, job.reference.compared, found.rows, found.neighbors
            ),
        }
        for name, (mine, theirs) in self._kept.items():
            rows, neighbors = arrow.from_numpy(found.rows), arrow.from_numpy(found.neighbors)
            columns[name], columns[f"neighbor_{name}"] = mine.take(rows), theirs.take(neighbors)
        return columns


def write_neighbors(
    inputs: Inputs,
    query: Query,
    out: Path,
    engine: Engine,
    notes: Notes,
    format_name: str | None = None,
    raw_labels: bool = False,
) -> Neighbors:
    format_name = choose_format(out, format_name, NEIGHBOR_FORMATS)
    with Staging(inputs.sources) as staging:
        if format_name == "npz":
            if query.keep or inputs.similarity:
                raise refusal(
                    "a graph holds dissimilarities alone, so it excludes "
                    f"{argument('keep')} and {argument('similarity')}."
                )
            file = staging.open(out)
            neighbors = _ready(inputs, query, out, notes)
            require_graph(neighbors.job.matrix)
            job = neighbors.job
            write_graph(file, neighbors.find_all(engine), job.matrix)
            write_ids(
                staging,
                out,
                [ids.texts for ids in job.ids[: 2 - job.matrix.same]],
                raw_labels,
                notes,
            )
            return neighbors
        with closing(TableOutput(staging, out, format_name, raw_labels)) as table:
            neighbors = _ready(inputs, query, out, notes)
            neighbors.search(engine, lambda found: table.write(neighbors.batch(found), notes))
    return neighbors


def _ready(inputs: Inputs, query: Query, out: Path, notes: Notes) -> Neighbors:
    neighbors = Neighbors(prepare(replace(inputs, also_read=query.by), notes), query)
    if query.within is None and not query.by:
        rows, columns = neighbors.job.matrix.shape
        require_room(out, 10 * rows * min(query.limit or 0, columns), f"a smaller {argument('k')}")
    return neighbors
