"""Choosing the reader for a table."""

import hashlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

import pyarrow as pa

from dissim_cli.errors import refusal
from dissim_cli.tables import contents, dataframes, frames, signatures
from dissim_cli.tables.delimited import read_delimited
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd

TableSource: TypeAlias = Union[str, os.PathLike[str], "pd.DataFrame", pa.Table]


def open_table(source: TableSource, options: ReadOptions) -> Table:
    if isinstance(source, str | os.PathLike):
        return _open_path(Path(source), options)
    if "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame):
        return dataframes.from_pandas(source)
    if hasattr(source, "__arrow_c_stream__"):
        return frames.from_arrow(pa.table(source))
    found = type(source).__name__
    raise refusal(f"a table is a path, a pandas DataFrame or an Arrow table, not a {found}.")


def _open_path(path: Path, options: ReadOptions) -> Table:
    name = str(path)
    if name == contents.STANDARD_INPUT:
        name = "standard input"
    elif path.is_dir():
        from dissim_cli.tables.parquet import read_parquet_folder

        return read_parquet_folder(path, options)
    else:
        contents.require_existing(path)
    data = contents.read_bytes(path)
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(hashlib.sha256, data)
        table = _read_file(data, name, options)
    return table.with_source(sha256=digest.result().hexdigest())


def _read_file(data: bytes, name: str, options: ReadOptions) -> Table:
    if codec := signatures.codec_of(data):
        data = contents.decompress(data, codec, name)
    signatures.refuse_foreign(data, name)
    if data.startswith(signatures.PARQUET) or name.endswith(".parquet"):
        from dissim_cli.tables.parquet import read_parquet

        return read_parquet(data, name)
    if data.startswith(signatures.ZIP):
        from dissim_cli.tables.workbook import read_workbook

        return read_workbook(data, name, options)
    return read_delimited(data, name, options)
