"""Each row's nearest rows, with no matrix."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from dissim_cli.arrays import Ints
from dissim_cli.engine.machine import require_memory
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.rows import ComparedRows, RowInputs, open_rows
from dissim_cli.jobs.thin import note_thin_rows
from dissim_cli.measuring.coverage import shares_compared
from dissim_cli.output.extensions import NEIGHBOR_FORMATS, choose_format
from dissim_cli.output.graph import require_graph, write_graph
from dissim_cli.output.records import Batch, TableOutput, write_ids
from dissim_cli.output.staging import Staging, require_room
from dissim_cli.search.finding import search_rows
from dissim_cli.search.request import Found, Search, join
from dissim_cli.tables import arrow
from dissim_cli.text import plural
from dissim_cli.wording import argument, command

DEFAULT_K = 10
MOST_LINES = 2 * 10**9
_UNWANTED = "are nobody's neighbours"
_LINES_PER_BATCH = 2**17
_FEWER = (f"a smaller {argument('k')} or {argument('within')}",)
_LEAST_LINE_BYTES, _HELD_LINE_BYTES = 10, 64


@frozen
class Query:
    k: int | None = None
    within: float | None = None
    by: Sequence[str] = ()
    min_compared: float | None = None
    keep: Sequence[str] = ()
    recurs: bool = False
    """Whether the reference will be searched again."""

    def __post_init__(self) -> None:
        if self.k is not None and self.k < 1:
            raise refusal(f"k must be 1 or more, not {self.k}.")
        if self.within is not None and math.isnan(self.within):
            raise refusal(f"{argument('within')} must be a number.")

    @property
    def limit(self) -> int | None:
        return self.k or (DEFAULT_K if self.within is None else None)


class Neighbors:
    def __init__(self, rows: ComparedRows, query: Query) -> None:
        self.rows, self.query = rows, query
        rows.require_share(query.min_compared)
        if not rows.matrix.meaning.similarity and (query.within or 0) < 0:
            raise refusal(f"{argument('within')} must be 0 or more.")
        taken = {"id", "rank", "neighbor", rows.matrix.value_name, "compared"}
        taken |= {f"neighbor_{name}" for name in query.keep}
        self._kept = [side.kept(query.keep, taken) for side in rows.annotations]
        self.lines = 0

    @classmethod
    def of(cls, inputs: RowInputs, query: Query, notes: Notes) -> "Neighbors":
        return cls(open_rows(inputs, notes, query.keep, query.by), query)

    def search(
        self, engine: Engine, take: Callable[[Found], None], require_room: Callable[[float], None]
    ) -> None:
        """Pass on the neighbours in batches, in the order of the rows. There is at least one.

        `require_room` is first told about how many there will be.
        """
        rows, query = self.rows, self.query
        if rows.job and query.min_compared is None:
            note_thin_rows(rows.job, _UNWANTED)
        search = Search(
            query.limit, query.within, self._groups(), query.min_compared, recurs=query.recurs
        )
        found_any = np.zeros(rows.matrix.shape[0], bool)

        def foresee(lines: float) -> None:
            if lines > MOST_LINES:
                raise refusal(
                    f"that would list about {lines:,.0f} neighbours, "
                    f"and the limit is {MOST_LINES:,}.",
                    f"{command('cluster')} with {argument('within', 'D')}, "
                    "which gives groups and not pairs",
                    *_FEWER,
                )
            require_room(lines)

        def count(found: Found) -> None:
            found_any[found.rows] = True
            self.lines += len(found.rows)
            take(found)

        search_rows(rows.matrix, search, engine, count, foresee)
        if not self.lines:
            take(join([]))
        if query.within is None and (alone := np.flatnonzero(~found_any)).size:
            first = rows.ids[0].quoted(int(alone[0]))
            rows.notes.add(f"{plural(len(alone), 'row')} with no neighbour; the first is {first}")

    def find_all(self, engine: Engine) -> Found:
        def require_room(lines: float) -> None:
            require_memory(lines * _HELD_LINE_BYTES, "the list of neighbours", *_FEWER)

        batches: list[Found] = []
        self.search(engine, batches.append, require_room)
        return join(batches)

    def _groups(self) -> tuple[Ints, Ints] | None:
        """A row with a missing cell in one of the columns is equal to none."""
        rows, query = self.rows, self.query
        groups = rows.groups(query.by, argument("by")) if query.by else None
        # The search finds a table's thin rows itself. Those of a stored matrix join no group.
        if rows.job is None and (thin := rows.thin(query.min_compared, _UNWANTED)).any():
            own = groups[0] if groups else np.zeros(len(thin), np.int64)
            return own, np.where(thin, -1, own)
        return (groups[0], groups[-1]) if groups else None

    def batch(self, found: Found) -> Batch:
        job, (mine, theirs) = self.rows.job, self.rows.ids
        columns: dict[str, Any] = {
            "id": mine.take(found.rows),
            "rank": found.ranks(),
            "neighbor": theirs.take(found.neighbors),
            self.rows.matrix.value_name: found.values,
            "compared": np.full(len(found.rows), np.nan)
            if job is None
            else shares_compared(job.left, job.reference.compared, found.rows, found.neighbors),
        }
        own, others = self._kept
        for name in own:
            rows, neighbors = arrow.from_numpy(found.rows), arrow.from_numpy(found.neighbors)
            columns[name] = own[name].take(rows)
            columns[f"neighbor_{name}"] = others[name].take(neighbors)
        return columns


def write_neighbors(
    inputs: RowInputs,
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
            file, neighbors = staging.open(out), Neighbors.of(inputs, query, notes)
            matrix = neighbors.rows.matrix
            if query.keep or matrix.meaning.similarity:
                raise refusal(
                    "a graph holds dissimilarities alone, so it excludes "
                    f"{argument('keep')} and {argument('similarity')}."
                )
            require_graph(matrix)
            write_graph(file, neighbors.find_all(engine), matrix)
            ids = [ids.texts for ids in neighbors.rows.ids[: 2 - matrix.same]]
            write_ids(staging, out, ids, raw_labels, notes)
            return neighbors
        with closing(TableOutput(staging, out, format_name, raw_labels)) as table:
            neighbors = Neighbors.of(inputs, query, notes)

            def write(found: Found) -> None:
                for part in _in_parts(found):
                    table.write(neighbors.batch(part), notes)

            neighbors.search(
                engine, write, lambda n: require_room(out, _LEAST_LINE_BYTES * n, *_FEWER)
            )
    return neighbors


def _in_parts(found: Found) -> Iterator[Found]:
    """Small enough to turn into text, and each with whole rows, which ranks need."""
    cuts = found.rows.searchsorted(found.rows[_LINES_PER_BATCH::_LINES_PER_BATCH])
    edges = [0, *np.unique(cuts[cuts > 0]).tolist(), len(found.rows)]
    return (found.at(slice(*span)) for span in pairwise(edges))
