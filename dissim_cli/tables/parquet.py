"""Parquet files, and folders of them."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from dissim_cli.errors import DissimError, refusal
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow, limits
from dissim_cli.tables.contents import damaged, require_fair_expansion
from dissim_cli.tables.frames import typed_table
from dissim_cli.tables.pandas_index import StoredIndex, stored_index
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.table import Table
from dissim_cli.text import natural_key, printable, quote

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
# These keep deleted rows in their files, and only their logs say which rows are current.
_TABLE_FORMATS = {"_delta_log": "Delta", "metadata/*.metadata.json": "Iceberg", ".hoodie": "Hudi"}


@frozen
class _Part:
    file: Any
    keys: dict[str, str | None]
    """The columns that the folders above it name, as `key=value`."""

    @property
    def rows(self) -> int:
        return int(self.file.metadata.num_rows)

    @cached_property
    def schema(self) -> Any:
        schema = self.file.schema_arrow
        # As text, or the folders month=03 and month=3 would become one label.
        for key in [key for key in self.keys if key not in self._stored]:
            schema = schema.append(pa.field(key, pa.large_string()))
        return schema

    def read(self, fields: list[Any]) -> list[Any]:
        """Cast to the fields' types. A column that the part lacks is missing."""
        cells = self.file.read(columns=list({field.name for field in fields} & self._stored))
        found = (cells[f.name] if f.name in self._stored else self._key(f) for f in fields)
        return [column.cast(field.type) for column, field in zip(found, fields, strict=True)]

    @cached_property
    def _stored(self) -> set[str]:
        return set(self.file.schema_arrow.names)

    def _key(self, field: Any) -> Any:
        if (value := self.keys.get(field.name)) is None:
            return pa.chunked_array([pa.nulls(self.rows, field.type)])
        return pa.chunked_array([pa.repeat(arrow.from_texts([value])[0], self.rows)])


def read_parquet(data: bytes, name: str) -> Table:
    with _as_damage(name):
        part = _Part(_open(data), {})
        index = stored_index([part.schema], [part.rows])
        return _table(name, part.schema, [part], len(data), index)


def read_parquet_folder(folder: Path, options: ReadOptions) -> Table:
    """Parts are read in the natural order of their names; `key=value` folders become columns."""
    name = str(folder)
    digest, packed, parts = hashlib.sha256(), 0, []
    for path in _part_paths(folder):
        data = (folder / path).read_bytes()
        digest.update(path.as_posix().encode("utf-8", "surrogateescape"))
        digest.update(data)
        packed += len(data)
        with _as_damage(str(folder / path)):
            parts.append(_Part(_open(data), _keys(path)))
    with _as_damage(name, "folder of Parquet"):
        schemas = [part.schema for part in parts]
        schema = pa.unify_schemas(schemas, promote_options="permissive")
        index = stored_index(schemas, [part.rows for part in parts])
    if index.is_lost and options.id in (None, index.name):
        raise refusal(
            f"pandas kept only the range of its index{f' {quote(index.name)}' * bool(index.name)}"
            ", and the parts hold the rows in another order, so the index is lost.",
            "write it again from frame.reset_index(), or with to_parquet(index=True)",
            "id: COLUMN   (if another column names the rows)",
            where=printable(name),
        )
    return _table(name, schema, parts, packed, index).with_source(sha256=digest.hexdigest())


def _part_paths(folder: Path) -> list[Path]:
    for sign, kind in _TABLE_FORMATS.items():
        if any(folder.glob(sign)):
            raise refusal(
                f"it is a table in the {kind} format, whose files also hold deleted rows.",
                f"read it with a {kind} reader, such as DuckDB or Polars, and write plain Parquet",
                where=printable(str(folder)),
            )
    if not (paths := list(_files_under(folder, Path()))):
        raise refusal("it is a folder with no Parquet files.", where=printable(str(folder)))
    return paths


def _files_under(folder: Path, inner: Path) -> Iterator[Path]:
    """Names such as _SUCCESS and .part-0.crc are a writer's own records."""
    for entry in sorted((folder / inner).iterdir(), key=lambda p: (natural_key(p.name), p.name)):
        if entry.is_dir():
            if "=" in entry.name or not entry.name.startswith(("_", ".")):
                yield from _files_under(folder, inner / entry.name)
        elif not entry.name.startswith(("_", ".")):
            yield inner / entry.name


def _keys(path: Path) -> dict[str, str | None]:
    pairs = (step.split("=", 1) for step in path.parent.parts if "=" in step)
    return {unquote(key): None if value == _NO_VALUE else unquote(value) for key, value in pairs}


def _open(data: bytes) -> Any:
    return pq.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")


def _table(name: str, schema: Any, parts: list[_Part], packed: int, index: StoredIndex) -> Table:
    rows = sum(part.rows for part in parts)
    footers = [part.file.metadata for part in parts]
    groups = [footer.row_group(at) for footer in footers for at in range(footer.num_row_groups)]
    if packed < limits.DECOMPRESSED_BYTES // limits.EXPANSION_RATIO:
        require_fair_expansion(packed, sum(group.total_byte_size for group in groups), name)

    def fetch(positions: Sequence[int]) -> list[Any]:
        if rows * len(positions) > limits.PARQUET_CELLS:
            message = f"it holds more than {limits.PARQUET_CELLS:,} cells, the limit."
            raise refusal(message, where=printable(name))
        fields = [schema.field(at) for at in positions]
        with _as_damage(name):
            pieces = zip(*(part.read(fields) for part in parts), strict=True)
            return [
                pa.chunked_array([chunk for piece in own for chunk in piece.chunks], field.type)
                for field, own in zip(fields, pieces, strict=True)
            ]

    return typed_table(name, schema, rows, fetch, index)


@contextmanager
def _as_damage(name: str, kind: str = "Parquet") -> Iterator[None]:
    try:
        yield
    except DissimError:
        raise
    except (OSError, KeyError, ValueError, pa.ArrowNotImplementedError, pa.ArrowTypeError) as error:
        raise damaged(name, kind, error) from None
