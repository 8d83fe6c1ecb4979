"""The public functions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.engine.bands import in_memory, matrix_bytes
from dissim_cli.engine.machine import require_memory
from dissim_cli.engine.nearest import Found, join
from dissim_cli.engine.pairs import Pairs
from dissim_cli.engine.passes import Engine, Threads
from dissim_cli.engine.undefined import Policy, undefined_policy
from dissim_cli.errors import Notes, refusal
from dissim_cli.jobs.ids import Ids
from dissim_cli.jobs.job import Inputs, prepare
from dissim_cli.jobs.neighbors import Neighbors, Query
from dissim_cli.jobs.summary import Undefined
from dissim_cli.output.matrices import require_layout
from dissim_cli.output.records import to_arrow
from dissim_cli.schema.model import SchemaSource
from dissim_cli.tables.opening import TableSource

if TYPE_CHECKING:
    import pandas as pd

Layout = Literal["square", "condensed", "pairs"]


@dataclass(frozen=True, eq=False)
class Matrix:
    """Dissimilarities, with the IDs of the rows that they are between."""

    values: Floats
    """Rows by columns for the square layout, and otherwise one value for each pair."""
    layout: Layout
    measure: str
    notes: list[str]
    """What the command would say on stderr."""
    _value_name: str = field(repr=False)
    _pairs: Pairs = field(repr=False)
    _ids: tuple[Ids, Ids] = field(repr=False)

    @cached_property
    def ids(self) -> list[str]:
        return self._ids[0].to_list()

    @cached_property
    def reference_ids(self) -> list[str]:
        """The IDs of the columns. Without `against`, they are `ids`."""
        return self._ids[1].to_list()

    def to_frame(self) -> "pd.DataFrame":
        """The square with IDs on both edges, or else the columns id_a, id_b and the value."""
        import pandas as pd

        if self.layout == "square":
            return pd.DataFrame(self.values, self.ids, self.reference_ids, copy=False)
        rows, columns = self._pairs.positions(range(len(self.ids)), len(self.reference_ids))
        ids = {"id_a": pd.Index(self.ids)[rows], "id_b": pd.Index(self.reference_ids)[columns]}
        return pd.DataFrame({**ids, self._value_name: self.values})

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.values, dtype, copy=copy)


def matrix(
    table: TableSource,
    schema: SchemaSource,
    against: TableSource | None = None,
    layout: Layout = "square",
    threads: int | None = None,
    *,
    measure: str | None = None,
    similarity: bool = False,
    sqrt: bool = False,
    presence: bool = False,
    between: Literal["rows", "columns"] = "rows",
    undefined: Policy = "nan",
) -> Matrix:
    """How unlike the rows of a table are, as a matrix in memory.

    A table is a path, a pandas DataFrame or an Arrow table. A schema is a path or a mapping. The
    other arguments mean what the options of `dissim compute` do. Bad input raises `InputError`.
    """
    if layout not in get_args(Layout):
        raise refusal("`layout` is square, condensed or pairs.")
    engine, notes = Engine(Threads(threads)), Notes()
    policy = undefined_policy(str(undefined))
    job = prepare(
        Inputs(table, schema, against, measure, similarity, sqrt, presence, between), notes
    )
    matrix, pairs = job.matrix, Pairs.of(job.matrix)
    require_layout(layout, matrix)
    condensed = layout != "square" and matrix.mirrored
    cheaper = 'layout="condensed"', "`dissim compute`, which streams to a file", "neighbors()"
    require_memory(matrix_bytes(matrix, condensed), "this matrix", *cheaper[condensed:])
    tally = Undefined(job, policy)
    values = in_memory(tally.matrix, engine, condensed, (tally,))
    tally.note()
    if layout == "pairs" and not condensed:
        values = values[pairs.mask(*map(range, matrix.shape))]
    return Matrix(
        values, layout, job.config.name, list(notes), job.config.value_name, pairs, job.ids
    )


def neighbors(
    table: TableSource,
    schema: SchemaSource,
    k: int | None = None,
    against: TableSource | None = None,
    *,
    within: float | None = None,
    by: str | Sequence[str] = (),
    min_compared: float = 0.0,
    keep: str | Sequence[str] = (),
    measure: str | None = None,
    similarity: bool = False,
    sqrt: bool = False,
    presence: bool = False,
    threads: int | None = None,
) -> "pd.DataFrame":
    """Each row's nearest rows: the columns id, rank, neighbor, dissimilarity and compared.

    `k` is 10, unless `within` is given alone, which finds every row within that bound. The
    arguments mean what the options of `dissim neighbors` do. Notes are in `.attrs["notes"]`.
    """
    engine, notes, batches = Engine(Threads(threads)), Notes(), list[Found]()
    by, keep = ([names] if isinstance(names, str) else names for names in (by, keep))
    inputs = Inputs(table, schema, against, measure, similarity, sqrt, presence)
    search = Neighbors(inputs, Query(k, within, by, min_compared, keep), notes)
    search.search(engine, batches.append)
    frame: pd.DataFrame = to_arrow(search.batch(join(batches))).to_pandas()
    frame.attrs["notes"] = list(notes)
    return frame
