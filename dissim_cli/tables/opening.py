"""Choosing the reader for a table."""

import hashlib
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

import pyarrow as pa

from dissim_cli.errors import refusal
from dissim_cli.tables import contents, dataframes, frames
from dissim_cli.tables.delimited import read_delimited
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.table import Table
from dissim_cli.text import printable

if TYPE_CHECKING:
    import pandas as pd

TableSource: TypeAlias = Union[str, os.PathLike[str], "pd.DataFrame", pa.Table]

# By first bytes and not by extension, since standard input has none.
_CODECS = {b"\x1f\x8b\x08": "gzip", b"\x28\xb5\x2f": "zstd"}
_PARQUET, _WORKBOOK, _OLD_WORKBOOK = b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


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

        return read_parquet_folder(path)
    else:
        contents.require_existing(path)
    data = contents.read_bytes(path)
    digest = hashlib.sha256(data).hexdigest()
    if codec := _CODECS.get(data[:3]):
        data = contents.decompress(data, codec, name)

    if data.startswith(_PARQUET) or path.suffix == ".parquet":
        from dissim_cli.tables.parquet import read_parquet

        table = read_parquet(data, name)
    elif data.startswith(_WORKBOOK):
        from dissim_cli.tables.workbook import read_workbook

        table = read_workbook(data, name, options)
    elif data.startswith(_OLD_WORKBOOK):
        message = "it is an .xls workbook, or one with a password, which dissim does not read."
        raise refusal(message, "save it as .xlsx or CSV", where=printable(name))
    else:
        data = contents.decode(data, name, options.csv.encoding).encode()
        table = read_delimited(data, name, options)
    return table.with_source(sha256=digest)
