"""Permutation tests on a matrix."""

from typing import Literal

from dissim_cli.analysis.significance import mantel as correlation_test
from dissim_cli.analysis.significance import permanova as group_test
from dissim_cli.analysis.significance.mantel import Mantel as Mantel
from dissim_cli.analysis.significance.permanova import Permanova as Permanova
from dissim_cli.api.arguments import checked
from dissim_cli.api.calls import Count, Seed, Substitute, engine_of
from dissim_cli.api.matrices import Matrix
from dissim_cli.api.rows import readable, row_inputs
from dissim_cli.errors import Notes
from dissim_cli.schema.model import SchemaSource
from dissim_cli.stored_matrices.source import MatrixSource
from dissim_cli.tables.opening import TableSource


@checked
def permanova(
    table: TableSource | Matrix | None = None,
    schema: SchemaSource | None = None,
    *,
    group: str,
    strata: str | None = None,
    pairwise: bool = False,
    permutations: int = 999,
    matrix: MatrixSource = None,
    metadata: TableSource | None = None,
    measure: str | None = None,
    sqrt: bool = False,
    presence: bool = False,
    undefined: Substitute | None = None,
    seed: Seed = 0,
    threads: Count | None = None,
) -> Permanova:
    """Whether the groups that a column names differ: `f`, `r2`, `p` and `dispersion`.

    `group` and `strata` are columns of the table or of `metadata`, and are never compared. The
    arguments mean what the options of `dissim permanova` do.
    """
    notes, design = Notes(), group_test.Design(group, strata, pairwise, permutations, seed)
    inputs = row_inputs(
        notes, table, schema, matrix, metadata, measure=measure, sqrt=sqrt, presence=presence
    )
    with engine_of(threads) as engine:
        return group_test.permanova(inputs, design, undefined, engine, notes)


@checked
def mantel(
    matrix_a: MatrixSource,
    matrix_b: MatrixSource,
    method: Literal["pearson", "spearman"] = "pearson",
    permutations: int = 999,
    *,
    seed: Seed = 0,
    threads: Count | None = None,
) -> Mantel:
    """The correlation `r` of two matrices, whose rows are paired by ID, and its one-sided `p`.

    A matrix is a path, a square or condensed array, a square DataFrame, or a `Matrix`.
    """
    with engine_of(threads) as engine:
        return correlation_test.mantel(
            readable(matrix_a), readable(matrix_b), method, permutations, seed, engine, Notes()
        )
