"""Matches without replacement."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from pydantic import TypeAdapter, ValidationError

from dissim_cli.analysis.matching import matches
from dissim_cli.api.arguments import Names, as_names, checked
from dissim_cli.api.calls import Count, engine_of, to_frame
from dissim_cli.api.rows import row_inputs
from dissim_cli.errors import Notes, refusal
from dissim_cli.jobs.neighbors import Query
from dissim_cli.schema.model import SchemaSource
from dissim_cli.tables.opening import TableSource

if TYPE_CHECKING:
    import pandas as pd


@checked
def match(
    table: TableSource,
    schema: SchemaSource | None = None,
    against: TableSource | None = None,
    k: Count = 1,
    *,
    within: float | None = None,
    by: Names = (),
    caliper: Mapping[str, float] | None = None,
    min_compared: float | None = None,
    keep: Names = (),
    metadata: TableSource | None = None,
    measure: str | None = None,
    sqrt: bool = False,
    presence: bool = False,
    threads: Count | None = None,
) -> "pd.DataFrame":
    """`k` rows of `against` for each row, with none used twice, in the columns of `neighbors`.

    It makes as many matches as the limits allow, and among those has the least total. The
    unmatched rows and each column's balance are in `.attrs["summary"]`.
    """
    try:
        widths = TypeAdapter(dict[str, float]).validate_python({} if caliper is None else caliper)
    except ValidationError:
        raise refusal('`caliper` maps columns to numbers, as in {"age": 5}.') from None
    query, notes = Query(k, within, as_names(by), min_compared, as_names(keep)), Notes()
    options = {"against": against, "measure": measure, "sqrt": sqrt, "presence": presence}
    inputs = row_inputs(notes, table, schema, None, metadata, **options)
    with engine_of(threads) as engine:
        found = matches.match(inputs, query, widths, engine, notes)
    return to_frame(found.table, notes, found.summary)
