"""Tables whose columns have types: Arrow tables and pandas DataFrames."""

from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from dissim_cli.tables import arrow, limits
from dissim_cli.tables.grid import no_rows, too_wide
from dissim_cli.tables.table import Table
from dissim_cli.text import number, printable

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
    return Table(name, headers, rows, fetch, row_names=row_names)


def from_arrow(table: Any) -> Table:
    def fetch(positions: Sequence[int]) -> list[Any]:
        return [table.column(at) for at in positions]

    return typed_table("the table", table.schema, table.num_rows, fetch)


def from_pandas(frame: Any) -> Table:
    index = frame.index
    has_names = index.nlevels == 1 and (
        (index.name is not None and index.name not in frame.columns)
        or (index.name is None and index.dtype.kind not in "iu")
    )
    headers = [str(header).strip() for header in frame.columns]
    if not len(frame) or not headers:
        raise no_rows("the DataFrame")
    if has_names:
        headers.append("" if index.name is None else str(index.name))

    def fetch(positions: Sequence[int]) -> list[Any]:
        series = [*(column for _, column in frame.items()), index]
        return [_to_arrow(series[at]) for at in positions]

    row_names = len(headers) - 1 if has_names else None
    return Table("the DataFrame", headers, len(frame), fetch, row_names=row_names)


def _to_arrow(series: Any) -> Any:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # a column of mixed objects
        return arrow.from_texts(
            [
                "" if gap else number(cell) if isinstance(cell, float) else str(cell)
                for cell, gap in zip(series, series.isna(), strict=True)
            ]
        )
