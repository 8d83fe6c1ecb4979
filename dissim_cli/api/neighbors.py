"""Each row's nearest rows."""

from typing import TYPE_CHECKING

from dissim_cli.api.arguments import Names, as_names, checked
from dissim_cli.api.calls import Count, engine_of, inputs_of, to_frame
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Job, prepare
from dissim_cli.jobs.neighbors import Neighbors, Query
from dissim_cli.schema.model import SchemaSource
from dissim_cli.tables.opening import TableSource

if TYPE_CHECKING:
    import pandas as pd


@checked
def neighbors(
    table: TableSource,
    schema: SchemaSource | None = None,
    k: int | None = None,
    against: TableSource | None = None,
    *,
    within: float | None = None,
    by: Names = (),
    min_compared: float | None = None,
    keep: Names = (),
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
    options = {"similarity": similarity, "sqrt": sqrt, "presence": presence, "also_read": query.by}
    job = prepare(inputs_of(notes, table, schema, against, measure, **options), notes)
    return neighbors_of(job, query, threads, scheduler)


def neighbors_of(
    job: Job, query: Query, threads: int | None, scheduler: str | None = None
) -> "pd.DataFrame":
    search = Neighbors(job, query)
    with engine_of(threads, scheduler) as engine:
        return to_frame(search.batch(search.find_all(engine)), job.notes)
