"""Choosing the reader for a table that Python holds."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.errors import refusal
from dissim_cli.tables import dataframes, frames, ndarrays, objects
from dissim_cli.tables.table import Table
from dissim_cli.text import printable


def open_in_memory(source: Any) -> Table:
    # An object of a library's class can exist only once the library has been imported.
    pandas, sparse = sys.modules.get("pandas"), sys.modules.get("scipy.sparse")
    if pandas and isinstance(source, pandas.DataFrame):
        return dataframes.from_pandas(source)
    if pandas and isinstance(source, pandas.Series):
        return objects.from_series(source)
    if isinstance(source, np.ndarray):
        return ndarrays.from_array(source)
    if sparse and sparse.issparse(source):
        return ndarrays.from_sparse(source)
    if isinstance(source, Mapping):
        return objects.from_mapping(source)
    if hasattr(source, "__arrow_c_stream__"):
        return frames.from_arrow(_read_stream(source))
    raise refusal(
        "a table is a path, a pandas or Polars DataFrame, an Arrow table, a NumPy array or a "
        f"sparse matrix, and one row is a Series or a mapping. This is a {type(source).__name__}."
    )


def _read_stream(source: Any) -> Any:
    try:
        return (
            source
            if isinstance(source, pa.Table)
            else pa.RecordBatchReader.from_stream(source).read_all()
        )
    except (pa.ArrowException, OSError) as error:
        reason = printable(str(error)[:200])
        raise refusal(f"this {type(source).__name__} gives no table ({reason}).") from None
