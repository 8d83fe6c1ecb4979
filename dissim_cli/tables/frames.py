"""Tables with an Arrow schema: Arrow tables, and what Parquet files hold."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.tables import arrow, limits
from dissim_cli.tables.source import Source
from dissim_cli.tables.stores import LazyCells
from dissim_cli.tables.table import Table
from dissim_cli.tables.text_cells import no_rows, too_wide
from dissim_cli.text import printable

_UNNAMED_INDEX = "__index_level_0__"


def typed_table(
    name: str, schema: Any, rows: int, fetch: Callable[[Sequence[int]], list[Any]]
) -> Table:
    """Where pandas has stored an index among the columns, it holds the IDs."""
    headers = [header.strip() for header in schema.names]
    if not rows or not headers:
        raise no_rows(name)
    if len(headers) > limits.COLUMNS:
        raise too_wide(printable(name))
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    row_names = 0 if not headers[0] else None
    if len(index) == 1 and index[0] in headers:
        row_names = headers.index(index[0])
    if _UNNAMED_INDEX in headers:
        at = headers.index(_UNNAMED_INDEX)
        headers[at] = ""
        # What is left of 0, 1, 2... after filtering or joining frames names nothing.
        if pa.types.is_integer(schema.field(at).type):
            row_names = None
    span = index[0] if len(index) == 1 and isinstance(index[0], dict) else {}
    if not span.get("name") or span["name"] in headers:
        return Table(Source(name), headers, rows, LazyCells(fetch), row_names=row_names)

    # pandas stores an evenly spaced index as just its start and its step.
    def fetch_with_index(positions: Sequence[int]) -> list[Any]:
        stored = iter(fetch([at for at in positions if at < len(headers)]))
        ids = arrow.from_numpy(span["start"] + span["step"] * np.arange(rows))
        return [next(stored) if at < len(headers) else ids for at in positions]

    if len(range(span["start"], span["stop"], span["step"])) != rows:  # one part of several
        return Table(Source(name), headers, rows, LazyCells(fetch))
    return Table(
        Source(name),
        [*headers, str(span["name"])],
        rows,
        LazyCells(fetch_with_index),
        row_names=len(headers),
    )


def from_arrow(table: Any) -> Table:
    def fetch(positions: Sequence[int]) -> list[Any]:
        return [table.column(at) for at in positions]

    return typed_table("the table", table.schema, table.num_rows, fetch)
