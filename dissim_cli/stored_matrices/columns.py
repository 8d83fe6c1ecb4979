"""A matrix that was read as a table's columns: from Parquet, or a text file of pairs or of one
condensed column."""

from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.arrays import Floats
from dissim_cli.errors import refusal
from dissim_cli.stored_matrices.checking import IF_IT_IS_DATA
from dissim_cli.stored_matrices.numbers import empty_square
from dissim_cli.stored_matrices.source import Contents
from dissim_cli.tables import arrow
from dissim_cli.text import number, quote

VALUE_NAMES = ("dissimilarity", "similarity")
PAIR_NAMES = ["id_a", "id_b"]


def is_long(names: list[str]) -> bool:
    """Whether a header is that of the condensed layout or of the pairs layout."""
    return bool(names) and names[-1] in VALUE_NAMES and names[:-1] in ([], PAIR_NAMES)


def from_columns(table: Any, name: str) -> Contents:
    names = table.column_names
    if is_long(names):
        values, similarity = _floats(table, len(names) - 1, name), names[-1] == "similarity"
        if len(names) == 1:
            return Contents(values, similarity=similarity)
        return Contents(*_from_pairs(table, values, name), similarity=similarity)
    # pandas writes a frame's index last, and dissim its IDs first.
    index = (table.schema.pandas_metadata or {}).get("index_columns", [0])
    at = names.index(index[0]) if index and index[0] in names else 0 if index == [0] else None
    others = [column for column in range(len(names)) if column != at]
    square = np.empty((len(others), table.num_rows))
    for row, column in zip(square, others, strict=True):
        row[:] = _floats(table, column, name)
    column_ids = [names[column] for column in others]
    if at is None:
        return Contents(square.T, column_ids if len(others) == table.num_rows else None)
    return Contents(square.T, table.column(at).cast(pa.large_string()).to_pylist(), column_ids)


def _floats(table: Any, at: int, name: str) -> Floats:
    cells = table.column(at)
    if not (pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)):
        message = f"column {quote(table.column_names[at])} does not hold numbers."
        raise refusal(message, IF_IT_IS_DATA, where=name)
    return arrow.to_numpy(arrow.whole(cells).cast(pa.float64(), safe=False), np.float64, np.nan)


def _from_pairs(table: Any, values: Floats, name: str) -> tuple[Floats, list[str]]:
    places: dict[str, int] = {}
    rows, columns = (_places(table.column(side), places) for side in PAIR_NAMES)
    ids = list(places)
    square = empty_square(len(ids))
    listed = np.eye(len(ids), dtype=bool)
    np.fill_diagonal(square, np.nan)
    # A pair that is listed in both orders keeps both values, for the check of symmetry.
    square[columns, rows], listed[columns, rows] = values, True
    square[rows, columns], listed[rows, columns] = values, True
    if not listed.all():
        first, second = (quote(ids[at]) for at in divmod(int(listed.argmin()), len(ids)))
        raise refusal(f"it is not square: it lacks the pair of {first} and {second}.", where=name)
    if (clash := (square[rows, columns] != values) & ~np.isnan(values)).any():
        at = int(clash.argmax())
        raise refusal(
            f"the pair of {quote(ids[rows[at]])} and {quote(ids[columns[at]])} is listed twice, "
            f"as {number(values[at])} and as {number(square[rows[at], columns[at]])}.",
            where=name,
        )
    return square, ids


def _places(column: Any, places: dict[str, int]) -> Any:
    """Numbers the IDs in the order that they first appear."""
    parts = [np.empty(0, np.int32)]
    for chunk in column.chunks:
        encoded = chunk.cast(pa.large_string()).dictionary_encode(null_encoding="encode")
        labels = encoded.dictionary.to_pylist()
        known = np.array(
            [places.setdefault(label or "", len(places)) for label in labels], np.int32
        )
        parts.append(known[arrow.to_numpy(encoded.indices, np.int32)])
    return np.concatenate(parts)
