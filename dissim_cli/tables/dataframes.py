"""pandas DataFrames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.errors import refusal
from dissim_cli.tables import arrow
from dissim_cli.tables.source import Source
from dissim_cli.tables.stores import LazyCells
from dissim_cli.tables.table import Table
from dissim_cli.tables.text_cells import no_rows
from dissim_cli.text import number, quote

_FRAME = "the DataFrame"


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
        Source(_FRAME),
        headers,
        len(frame),
        LazyCells(fetch),
        row_names=len(headers) - 1 if has_ids else None,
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
