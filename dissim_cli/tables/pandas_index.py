"""The index that pandas and Dask store with a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dissim_cli.arrays import Ints
from dissim_cli.frozen import frozen

UNNAMED = ("__index_level_0__", "__null_dask_index__")


@frozen
class StoredIndex:
    """An index of one level. With neither `column` nor `values`, there is none to use."""

    name: str = ""
    column: str | None = None
    """The column that holds it."""
    values: Ints | None = None
    """Where it is evenly spaced, and so stored as just its start and its step."""
    is_lost: bool = False


def stored_index(schemas: Sequence[Any], heights: Sequence[int]) -> StoredIndex:
    """Given the Arrow schema and the number of rows of each part of a table."""
    levels = [(schema.pandas_metadata or {}).get("index_columns", []) for schema in schemas]
    if any(len(own) != 1 for own in levels):
        return StoredIndex()
    spans = [own[0] for own in levels]
    if isinstance(spans[0], str):
        return StoredIndex("" if spans[0] in UNNAMED else spans[0], column=spans[0])
    if not all(isinstance(span, dict) for span in spans):
        return StoredIndex()
    name = "" if spans[0]["name"] is None else str(spans[0]["name"])
    if name in schemas[0].names:
        return StoredIndex()
    ranges = [range(span["start"], span["stop"], span["step"]) for span in spans]
    if list(map(len, ranges)) != list(heights):  # each part has the range of the whole frame
        is_default = not name and (ranges[0].start, ranges[0].step) == (0, 1)
        return StoredIndex(name, is_lost=not is_default)
    if not name:
        return StoredIndex()
    return StoredIndex(
        name, values=np.concatenate([np.arange(r.start, r.stop, r.step) for r in ranges])
    )
