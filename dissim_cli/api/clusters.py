"""Clusters of rows."""

from typing import TYPE_CHECKING

from dissim_cli.analysis.clustering.clusters import cluster_table
from dissim_cli.api.arguments import checked
from dissim_cli.api.calls import Count, Seed, Substitute, engine_of, inputs_of, to_frame
from dissim_cli.errors import Notes
from dissim_cli.schema.model import SchemaSource
from dissim_cli.tables.opening import TableSource

if TYPE_CHECKING:
    import pandas as pd


@checked
def cluster(
    table: TableSource,
    schema: SchemaSource | None = None,
    k: Count | None = None,
    *,
    method: str = "pam",
    measure: str | None = None,
    sqrt: bool = False,
    presence: bool = False,
    undefined: Substitute | None = None,
    seed: Seed = 0,
    threads: Count | None = None,
) -> "pd.DataFrame":
    """Each row's cluster and representative. The clusters' profiles are in `.attrs["summary"]`."""
    notes = Notes()
    inputs = inputs_of(notes, table, schema, None, measure, sqrt=sqrt, presence=presence)
    with engine_of(threads) as engine:
        clusters = cluster_table(inputs, method, k, undefined, seed, engine, notes)
    return to_frame(clusters.table(), notes, clusters.summary())
