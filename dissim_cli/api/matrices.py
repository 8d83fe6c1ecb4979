"""The matrix, in memory."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from dissim_cli.api.arguments import checked
from dissim_cli.api.calls import Count, inputs_of
from dissim_cli.arrays import Floats, Mask
from dissim_cli.engine.bands import in_memory, matrix_bytes
from dissim_cli.engine.machine import require_memory
from dissim_cli.engine.pairs import Pairs
from dissim_cli.engine.passes import Engine, Threads
from dissim_cli.engine.undefined import undefined_policy
from dissim_cli.errors import Notes
from dissim_cli.jobs.ids import Ids
from dissim_cli.jobs.job import Job, prepare
from dissim_cli.jobs.summary import Summarising, Undefined
from dissim_cli.measuring.thin import thin_rows
from dissim_cli.output.matrices import require_layout
from dissim_cli.schema.model import SchemaSource
from dissim_cli.tables.opening import TableSource

if TYPE_CHECKING:
    import pandas as pd

Layout = Literal["square", "condensed", "pairs"]
Between = Literal["rows", "columns"]
_CHEAPER = 'layout="condensed"', "`dissim compute`, which streams to a file", "neighbors()"


@dataclass(frozen=True, eq=False)
class Matrix:
    """Dissimilarities, with the IDs of the rows that they are between."""

    values: Floats
    """Rows by columns for the square layout, and otherwise one value for each pair."""
    layout: Layout
    measure: str
    notes: list[str]
    """What the command would say on stderr."""
    summary: dict[str, Any] | None = field(repr=False)
    """From `compute`: the statistics that the command writes beside its matrix."""
    _value_name: str = field(repr=False)
    _pairs: Pairs = field(repr=False)
    _ids: tuple[Ids, Ids] = field(repr=False)
    _sqrt: bool = field(repr=False)
    _thin: Mask | None = field(repr=False)
    """For the functions that take a matrix, as its values alone do not show its thin rows."""

    @cached_property
    def ids(self) -> list[Any]:
        return self._ids[0].to_list()

    @cached_property
    def reference_ids(self) -> list[Any]:
        """The IDs of the columns. Without `against`, they are `ids`."""
        return self._ids[1].to_list()

    def to_frame(self) -> "pd.DataFrame":
        """The square with IDs on both edges, or else the columns id_a, id_b and the value."""
        import pandas as pd

        mine, theirs = (
            pd.Index(ids.to_list() if ids.index is None else ids.index) for ids in self._ids
        )
        if self.layout == "square":
            return pd.DataFrame(self.values, mine, theirs, copy=False)
        rows, columns = self._pairs.positions(range(len(mine)), len(theirs))
        ids = {"id_a": mine.to_flat_index()[rows], "id_b": theirs.to_flat_index()[columns]}
        return pd.DataFrame({**ids, self._value_name: self.values})

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.values, dtype, copy=copy)


@checked
def matrix(
    table: TableSource,
    schema: SchemaSource | None = None,
    against: TableSource | None = None,
    layout: Layout = "square",
    threads: Count | None = None,
    *,
    measure: str | None = None,
    similarity: bool = False,
    sqrt: bool = False,
    presence: bool = False,
    between: Between = "rows",
    undefined: float | str = "nan",
) -> Matrix:
    """How unlike the rows of a table are, as a matrix in memory.

    A table is a path, a pandas or Polars frame, an Arrow table, a 2-D array or a sparse matrix. A
    schema is a path or a mapping; with none, the columns' types decide. The other arguments mean
    what the options of `dissim compute` do. Bad input raises `InputError`.
    """
    notes = Notes()
    options = {"similarity": similarity, "sqrt": sqrt, "presence": presence, "between": between}
    job = prepare(inputs_of(notes, table, schema, against, measure, **options), notes)
    return matrix_of(job, layout, threads, undefined)


@checked
def compute(
    table: TableSource,
    schema: SchemaSource | None = None,
    against: TableSource | None = None,
    *,
    layout: Layout = "square",
    measure: str | None = None,
    similarity: bool = False,
    sqrt: bool = False,
    presence: bool = False,
    between: Between = "rows",
    undefined: float | str = "nan",
    threads: Count | None = None,
) -> Matrix:
    """As `matrix`, and the result's `summary` holds the statistics of the pairs and the columns."""
    notes = Notes()
    options = {"similarity": similarity, "sqrt": sqrt, "presence": presence, "between": between}
    job = prepare(inputs_of(notes, table, schema, against, measure, **options), notes)
    return matrix_of(job, layout, threads, undefined, summarised=True)


def matrix_of(
    job: Job, layout: Layout, threads: int | None, undefined: float | str, summarised: bool = False
) -> Matrix:
    engine, tally = Engine(Threads(threads)), Undefined(job, undefined_policy(str(undefined)))
    source, pairs = tally.matrix, Pairs.of(tally.matrix)
    require_layout(layout, source)
    condensed = layout != "square" and source.mirrored
    require_memory(matrix_bytes(source, condensed), "this matrix", *_CHEAPER[condensed:])
    summarising = Summarising(job, tally) if summarised else None
    values = in_memory(source, engine, condensed, summarising.consumers if summarising else [tally])
    tally.note()
    summary = summarising.document(engine) if summarising else None
    if layout == "pairs" and not condensed:
        values = values[pairs.mask(*map(range, source.shape))]
    thin = thin_rows(job.left) if source.same and not job.left.is_complete else None
    described = source.value_name, pairs, job.ids, job.config.sqrt, thin
    return Matrix(values, layout, job.config.name, list(job.notes), summary, *described)
