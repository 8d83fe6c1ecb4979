"""Tables whose columns have types: Arrow tables and pandas DataFrames."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.errors import refusal
from dissim_cli.tables import arrow, limits
from dissim_cli.tables.grid import no_rows, too_wide
from dissim_cli.tables.table import Table
from dissim_cli.text import number, printable, quote

_FRAME = "the DataFrame"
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
        return Table(name, headers, rows, fetch, row_names=row_names)

    # pandas stores an evenly spaced index as just its start and its step.
    def fetch_with_index(positions: Sequence[int]) -> list[Any]:
        stored = iter(fetch([at for at in positions if at < len(headers)]))
        ids = arrow.from_numpy(span["start"] + span["step"] * np.arange(rows))
        return [next(stored) if at < len(headers) else ids for at in positions]

    if len(range(span["start"], span["stop"], span["step"])) != rows:  # one part of several
        return Table(name, headers, rows, fetch)
    return Table(
        name, [*headers, str(span["name"])], rows, fetch_with_index, row_names=len(headers)
    )


def from_arrow(table: Any) -> Table:
    def fetch(positions: Sequence[int]) -> list[Any]:
        return [table.column(at) for at in positions]

    return typed_table("the table", table.schema, table.num_rows, fetch)


def from_pandas(frame: Any) -> Table:
    """An index's named levels are columns. One level of unique names or labels holds the IDs."""
    if not len(frame) or not len(frame.columns):
        raise no_rows(_FRAME)
    headers, index = [str(header).strip() for header in frame.columns], frame.index
    series = [column for _, column in frame.items()]
    for level, name in enumerate(index.names):
        is_labels = name is None and index.nlevels == 1 and index.dtype.kind not in "iu"
        if (is_labels and index.is_unique) or (name is not None and str(name) not in headers):
            headers.append("" if name is None else str(name))
            series.append(index.get_level_values(level))

    def fetch(positions: Sequence[int]) -> list[Any]:
        return [_to_arrow(series[at], headers[at]) for at in positions]

    has_ids = len(headers) == len(frame.columns) + 1 and index.nlevels == 1 and index.is_unique
    return Table(
        _FRAME, headers, len(frame), fetch, row_names=len(headers) - 1 if has_ids else None
    )


def _to_arrow(series: Any, header: str) -> Any:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf" and series.dtype.isnative:
        return arrow.from_numpy(np.asarray(series.values))  # NaN is read as a gap just as null is
    try:
        cells = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return _from_objects(series, header)
    stored = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
    # Arrow would cut the times off datetimes among dates, and knows intervals only as numbers.
    is_lossy = pa.types.is_date(stored) and series.dtype == object
    return (
        _from_objects(series, header)
        if is_lossy or isinstance(stored, pa.BaseExtensionType)
        else cells
    )


def _from_objects(series: Any, header: str) -> Any:
    cells = [None if gap else cell for cell, gap in zip(series, series.isna(), strict=True)]
    are_lists = {
        isinstance(cell, list | tuple | set | frozenset) for cell in cells if cell is not None
    }
    try:
        if are_lists == {True}:
            return pa.array([None if cell is None else list(map(_text, cell)) for cell in cells])
        if True not in are_lists:
            return arrow.from_texts(list(map(_text, cells)))
        complaint = "some cells are lists and others are not."
    except UnicodeError:
        complaint = "some cell is not valid Unicode."
    raise refusal(complaint, where=f"{_FRAME}, column {quote(header)}")


def _text(cell: object) -> str:
    return "" if cell is None else number(cell) if isinstance(cell, float) else str(cell)
