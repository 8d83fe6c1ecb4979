"""The inputs of a function that takes a table or, in its place, a matrix."""

from typing import Any

import numpy as np

from dissim_cli.api.calls import inputs_of
from dissim_cli.api.matrices import Matrix
from dissim_cli.errors import Notes, refusal
from dissim_cli.jobs.rows import RowInputs
from dissim_cli.schema.model import SchemaSource
from dissim_cli.stored_matrices.source import Contents, MatrixSource
from dissim_cli.tables.opening import TableSource


def row_inputs(
    notes: Notes,
    table: TableSource | Matrix | None,
    schema: SchemaSource | None,
    matrix: MatrixSource,
    metadata: TableSource | None,
    **options: Any,
) -> RowInputs:
    """`options` are those of `Inputs`. A `Matrix` may also stand where the table does."""
    if isinstance(table, Matrix):
        if matrix is not None:
            raise refusal("give one matrix, not two.")
        table, matrix = None, table
    if table is None or matrix is not None:
        return RowInputs.choose(table, schema, readable(matrix), metadata, **options)
    inputs = inputs_of(notes, table, schema, **options)
    return RowInputs(inputs, None, metadata, inputs.similarity, inputs.sqrt)


def readable(matrix: MatrixSource) -> MatrixSource:
    """A `Matrix` as its file would be read."""
    if not isinstance(matrix, Matrix):
        return matrix
    if not matrix._pairs.skips_diagonal:
        raise refusal(
            "the matrix compares two tables, so it is not square, with the same rows on both edges."
        )
    if matrix.layout == "pairs" and not matrix._pairs.upper:
        raise refusal(
            f"{matrix.measure} depends on the order of the two rows, so it is not symmetric."
        )
    ids = matrix._ids[0]
    thin = [] if matrix._thin is None else ids.to_list(np.flatnonzero(matrix._thin))
    options = {"similarity": matrix._value_name == "similarity", "sqrt": matrix._sqrt}
    provenance = {"measure": matrix.measure, "options": options, "thin_rows": {"ids": thin}}
    provenance |= matrix.summary or {}
    return Contents(matrix.values, ids.texts.to_pylist(), provenance=provenance, index=ids.index)
