"""A close look at one table, one pair or one measure."""

from typing import Any, overload

from dissim_cli.api.arguments import checked
from dissim_cli.api.calls import inputs_of
from dissim_cli.errors import Notes
from dissim_cli.jobs.describe import describe as describe_table
from dissim_cli.jobs.explain import explain as explain_pair
from dissim_cli.jobs.job import prepare
from dissim_cli.measuring.catalogue import MEASURES, describe_measure, find_measure
from dissim_cli.schema.model import SchemaSource
from dissim_cli.tables.opening import TableSource


def describe(table: TableSource, schema: SchemaSource | None = None) -> dict[str, Any]:
    """Validate a table, and give each column's statistics as `dissim describe --json` does."""
    notes = Notes()
    return describe_table(inputs_of(notes, table, schema), notes)


@checked
def explain(
    table: TableSource,
    id_a: object,
    id_b: object,
    schema: SchemaSource | None = None,
    *,
    against: TableSource | None = None,
    measure: str | None = None,
    similarity: bool = False,
    sqrt: bool = False,
    presence: bool = False,
) -> dict[str, Any]:
    """One pair's value, column by column, as `dissim explain --json` gives it."""
    notes, options = Notes(), {"similarity": similarity, "sqrt": sqrt, "presence": presence}
    job = prepare(inputs_of(notes, table, schema, against, measure, **options), notes)
    return explain_pair(job, id_a, id_b)


@overload
def measures(name: None = None) -> list[dict[str, Any]]: ...
@overload
def measures(name: str) -> dict[str, Any]: ...
@checked
def measures(name: str | None = None) -> list[dict[str, Any]] | dict[str, Any]:
    """Every measure's formula, range and types, or one's."""
    if name is None:
        return [describe_measure(measure) for measure in MEASURES]
    return describe_measure(find_measure(name))
