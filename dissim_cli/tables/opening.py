"""Choosing the reader for a table."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard, Union

from dissim_cli.arrays import Array
from dissim_cli.errors import refusal
from dissim_cli.tables import contents, early_reading, signatures
from dissim_cli.tables.delimited import read_delimited
from dissim_cli.tables.early_reading import Contents
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd


class ArrowStream(Protocol):
    """An Arrow table, a Polars frame, a DuckDB result and the like."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class SparseMatrix(Protocol):
    def tocsc(self, copy: bool = False) -> Any: ...


TableSource: TypeAlias = Union[
    str,
    os.PathLike[str],
    "pd.DataFrame",
    "pd.Series[Any]",
    Array,
    SparseMatrix,
    ArrowStream,
    Mapping[Any, Any],
    Table,
]


def is_path(source: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike)


def require_one_standard_input(sources: Iterable[object]) -> None:
    if sum(is_path(source) and str(source) == contents.STANDARD_INPUT for source in sources) > 1:
        raise refusal("only one table can come from standard input.")


def open_table(source: TableSource, options: ReadOptions) -> Table:
    if is_path(source):
        return _open_path(Path(source), options)
    if isinstance(source, Table):
        return source
    from dissim_cli.tables.in_memory import open_in_memory

    return open_in_memory(source)


def _open_path(path: Path, options: ReadOptions) -> Table:
    name = str(path)
    if name == contents.STANDARD_INPUT:
        name = "standard input"
    elif path.is_dir():
        from dissim_cli.tables.parquet import read_parquet_folder

        return read_parquet_folder(path, options)
    else:
        contents.require_existing(path)
    data, sha256 = early_reading.take(path) or Contents.of(contents.read_bytes(path))
    return _read_file(data, name, options).with_source(sha256=sha256.result())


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
