"""Rows as points on a map."""

from typing import TYPE_CHECKING

from dissim_cli.analysis.embedding import map_rows
from dissim_cli.api.arguments import checked
from dissim_cli.api.calls import Count, Seed, Substitute, engine_of, inputs_of, to_frame
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import prepare
from dissim_cli.schema.model import SchemaSource
from dissim_cli.tables.opening import TableSource

if TYPE_CHECKING:
    import pandas as pd


@checked
def embed(
    table: TableSource,
    schema: SchemaSource | None = None,
    dimensions: Count = 2,
    *,
    measure: str | None = None,
    sqrt: bool = False,
    presence: bool = False,
    undefined: Substitute | None = None,
    seed: Seed = 0,
    threads: Count | None = None,
) -> "pd.DataFrame":
    """Each row's coordinates, by classical scaling. The fit is in `.attrs["summary"]`."""
    notes = Notes()
    job = prepare(
        inputs_of(notes, table, schema, None, measure, sqrt=sqrt, presence=presence), notes
    )
    with engine_of(threads) as engine:
        placed = map_rows(job, dimensions, undefined, seed, engine)
    return to_frame(placed.table, notes, placed.summary)
