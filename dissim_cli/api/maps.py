"""Rows as points on a map."""

from typing import TYPE_CHECKING, Literal

from dissim_cli.analysis.mapping import Layout, map_rows
from dissim_cli.api.arguments import checked
from dissim_cli.api.calls import Count, Seed, Substitute, engine_of, to_frame
from dissim_cli.api.matrices import Matrix
from dissim_cli.api.rows import row_inputs
from dissim_cli.errors import Notes
from dissim_cli.jobs.rows import open_rows
from dissim_cli.schema.model import SchemaSource
from dissim_cli.stored_matrices.source import MatrixSource
from dissim_cli.tables.opening import TableSource

if TYPE_CHECKING:
    import pandas as pd


@checked
def embed(
    table: TableSource | Matrix | None = None,
    schema: SchemaSource | None = None,
    dimensions: Count = 2,
    *,
    method: Literal["classical", "nonmetric"] = "classical",
    matrix: MatrixSource = None,
    min_compared: float | None = None,
    measure: str | None = None,
    sqrt: bool = False,
    presence: bool = False,
    undefined: Substitute | None = None,
    seed: Seed = 0,
    threads: Count | None = None,
) -> "pd.DataFrame":
    """Each row's coordinates on a map. The fit, or the stress, is in `.attrs["summary"]`."""
    notes, layout = Notes(), Layout(method, dimensions, min_compared, undefined, seed)
    inputs = row_inputs(
        notes, table, schema, matrix, None, measure=measure, sqrt=sqrt, presence=presence
    )
    with engine_of(threads) as engine:
        placed = map_rows(open_rows(inputs, notes), layout, engine)
    return to_frame(placed.table, notes, placed.summary)
