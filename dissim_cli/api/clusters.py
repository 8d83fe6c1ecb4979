"""Clusters of rows, and putting new rows into them."""

from typing import TYPE_CHECKING

import orjson

from dissim_cli.analysis.clustering.finding import cluster_rows
from dissim_cli.analysis.clustering.model import assign_rows, model_document
from dissim_cli.analysis.clustering.request import ClusterRequest
from dissim_cli.analysis.models import ModelSource
from dissim_cli.api.arguments import Names, as_names, checked
from dissim_cli.api.calls import Count, Seed, Substitute, engine_of, to_frame
from dissim_cli.api.matrices import Matrix
from dissim_cli.api.rows import row_inputs
from dissim_cli.errors import Notes
from dissim_cli.output.documents import to_json
from dissim_cli.schema.model import SchemaSource
from dissim_cli.stored_matrices.source import MatrixSource
from dissim_cli.tables.opening import TableSource

if TYPE_CHECKING:
    import pandas as pd


@checked
def cluster(
    table: TableSource | Matrix | None = None,
    schema: SchemaSource | None = None,
    k: Count | None = None,
    *,
    method: str | None = None,
    within: float | None = None,
    keep: Names = (),
    model: bool = False,
    tree: bool = False,
    matrix: MatrixSource = None,
    metadata: TableSource | None = None,
    min_compared: float | None = None,
    measure: str | None = None,
    sqrt: bool = False,
    presence: bool = False,
    undefined: Substitute | None = None,
    seed: Seed = 0,
    threads: Count | None = None,
) -> "pd.DataFrame":
    """Each row's cluster and representative. The clusters' profiles are in `.attrs["summary"]`.

    The method is PAM, unless `within` groups the rows that chains of pairs that near join.
    `model` adds `.attrs["model"]` for `assign`, and `tree` adds `.attrs["tree"]` as Newick text.
    """
    notes = Notes()
    request = ClusterRequest(
        method, k, within, min_compared, undefined, seed, as_names(keep), model, tree
    )
    if schema is None and matrix is None:  # then it is drafted for the method's own measure
        measure = measure or request.own_measure
    inputs = row_inputs(
        notes, table, schema, matrix, metadata, measure=measure, sqrt=sqrt, presence=presence
    )
    with engine_of(threads) as engine:
        clusters = cluster_rows(inputs, request, engine, notes)
    extras = {"model": orjson.loads(to_json(model_document(clusters)))} if model else {}
    extras |= {"tree": clusters.newick()} if tree else {}
    frame = to_frame(clusters.table(), notes, clusters.summary())
    frame.attrs.update(extras.items())
    return frame


@checked
def assign(
    table: TableSource,
    model: ModelSource,
    *,
    keep: Names = (),
    undefined: Substitute | None = None,
    threads: Count | None = None,
) -> "pd.DataFrame":
    """Each row's cluster, under the `.attrs["model"]` of `cluster` or a model's file."""
    notes = Notes()
    with engine_of(threads) as engine:
        assigned = assign_rows(table, model, as_names(keep), undefined, engine, notes)
    return to_frame(assigned.table, notes, assigned.summary)
