"""Each row's nearest rows."""

from typing import TYPE_CHECKING

from dissim_cli.api.arguments import Names, as_names, checked
from dissim_cli.api.calls import Count, engine_of, to_frame
from dissim_cli.api.matrices import Matrix
from dissim_cli.api.rows import row_inputs
from dissim_cli.errors import Notes
from dissim_cli.jobs.neighbors import Neighbors, Query
from dissim_cli.schema.model import SchemaSource
from dissim_cli.stored_matrices.source import MatrixSource
from dissim_cli.tables.opening import TableSource

if TYPE_CHECKING:
    import pandas as pd


@checked
def neighbors(
    table: TableSource | Matrix | None = None,
    schema: SchemaSource | None = None,
    k: int | None = None,
    against: TableSource | None = None,
    *,
    within: float | None = None,
    by: Names = (),
    min_compared: float | None = None,
    keep: Names = (),
    matrix: MatrixSource = None,
    metadata: TableSource | None = None,
    measure: str | None = None,
    similarity: bool = False,
    sqrt: bool = False,
    presence: bool = False,
    threads: Count | None = None,
    scheduler: str | None = None,
) -> "pd.DataFrame":
    """Each row's nearest rows: the columns id, rank, neighbor, dissimilarity and compared.

    `k` is 10, unless `within` is given alone, which finds every row within that bound. The
    arguments mean what the options of `dissim neighbors` do. Notes are in `.attrs["notes"]`.
    """
    query, notes = Query(k, within, as_names(by), min_compared, as_names(keep)), Notes()
    options = {"measure": measure, "similarity": similarity, "sqrt": sqrt, "presence": presence}
    inputs = row_inputs(notes, table, schema, matrix, metadata, against=against, **options)
    return neighbors_frame(Neighbors.of(inputs, query, notes), threads, scheduler)


def neighbors_frame(
    search: Neighbors, threads: int | None, scheduler: str | None
) -> "pd.DataFrame":
    with engine_of(threads, scheduler) as engine:
        return to_frame(search.batch(search.find_all(engine)), search.rows.notes)
