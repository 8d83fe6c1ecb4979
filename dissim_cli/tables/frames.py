"""Tables with an Arrow schema: Arrow tables, and what Parquet files hold."""

from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dissim_cli.tables import arrow, limits
from dissim_cli.tables.limits import no_rows, too_wide
from dissim_cli.tables.pandas_index import UNNAMED, StoredIndex, stored_index
from dissim_cli.tables.source import Source
from dissim_cli.tables.stores import LazyCells
from dissim_cli.tables.table import Table
from dissim_cli.text import printable

Fetch = Callable[[Sequence[int]], list[Any]]


def typed_table(name: str, schema: Any, rows: int, fetch: Fetch, index: StoredIndex) -> Table:
    """An index that pandas stored holds the IDs if it is unique, and has a name or labels."""
    names = schema.names
    if not rows or not names:
        raise no_rows(name)
    if len(names) > limits.COLUMNS:
        raise too_wide(printable(name))
    fetch = _in_plain_types(schema, fetch)
    id_at = 0 if not names[0].strip() else None
    # What is left of 0, 1, 2... after filtering or joining frames names nothing.
    kept = [
        at
        for at, header in enumerate(names)
        if header not in UNNAMED or not pa.types.is_integer(fetch([at])[0].type)
    ]
    if index.column in names and (at := names.index(index.column)) in kept:
        id_at = at if _is_unique(fetch([at])[0]) else id_at
    headers = ["" if names[at] in UNNAMED else names[at].strip() for at in kept]
    row_names = None if id_at is None else kept.index(id_at)
    if index.values is not None:
        ids = arrow.from_numpy(index.values)
        row_names = len(kept) if _is_unique(ids) else row_names
        headers.append(index.name)

    def fetch_kept(positions: Sequence[int]) -> list[Any]:
        stored = iter(fetch([kept[at] for at in positions if at < len(kept)]))
        return [next(stored) if at < len(kept) else ids for at in positions]

    return Table(Source(name), headers, rows, LazyCells(fetch_kept), row_names=row_names)


def from_arrow(table: Any) -> Table:
    def fetch(positions: Sequence[int]) -> list[Any]:
        return [table.column(at) for at in positions]

    index = stored_index([table.schema], [table.num_rows])
    return typed_table("the table", table.schema, table.num_rows, fetch, index)


def _is_unique(cells: Any) -> bool:
    cells = arrow.whole(cells)
    if pa.types.is_nested(cells.type) or pa.types.is_null(cells.type):
        return False
    return len(pc.unique(getattr(cells, "storage", cells))) == len(cells)


def _pandas_types(schema: Any) -> dict[str, str]:
    """By column, the types that mean nothing without pandas: Arrow has only their numbers."""
    return {
        column["field_name"]: column["numpy_type"]
        for column in (schema.pandas_metadata or {}).get("columns", [])
        if str(column.get("numpy_type")).startswith(("period[", "interval["))
    }


def _in_plain_types(schema: Any, fetch: Fetch) -> Fetch:
    """Periods, intervals and Polars' views of strings all become ordinary text."""
    kinds = _pandas_types(schema)

    def plain(at: int, cells: Any) -> Any:
        if kinds and (kind := kinds.get(schema.field(at).name)):
            import pandas as pd

            values = pd.api.types.pandas_dtype(kind).__from_arrow__(cells)  # type: ignore[union-attr]
            return arrow.from_texts(["" if pd.isna(value) else str(value) for value in values])
        stored = cells.type
        if pa.types.is_dictionary(stored) and pa.types.is_string_view(stored.value_type):
            return cells.cast(pa.dictionary(pa.int32(), pa.large_string(), stored.ordered))
        return cells.cast(pa.large_string()) if pa.types.is_string_view(stored) else cells

    return lambda positions: list(map(plain, positions, fetch(positions)))
