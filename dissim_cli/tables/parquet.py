"""Parquet files, and folders of them."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from dissim_cli.errors import refusal
from dissim_cli.tables import limits
from dissim_cli.tables.contents import damaged, require_fair_expansion
from dissim_cli.tables.frames import typed_table
from dissim_cli.tables.table import Table
from dissim_cli.text import printable

_FAULTS = (OSError, ValueError, pa.ArrowNotImplementedError, pa.ArrowTypeError)


def read_parquet(data: bytes, name: str) -> Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")
        schema = file.schema_arrow
    except _FAULTS as error:
        raise damaged(name, "Parquet", error) from None
    return _table(name, schema, [file.metadata], len(data), file.read)


def read_parquet_folder(folder: Path) -> Table:
    """Parts are read in the order of their names; `key=value` folders become columns."""
    import pyarrow.dataset as ds

    name = str(folder)
    try:
        parts = list(ds.dataset(folder, format="parquet").get_fragments())
        # As text, or the folders month=03 and month=3 would become one label.
        inner = [Path(part.path).relative_to(folder).parent for part in parts]
        keys = {
            step.split("=")[0]: pa.string() for path in inner for step in path.parts if "=" in step
        }
        stored = {field.name: field.type for part in parts[:1] for field in part.physical_schema}
        layout = pa.schema({key: stored.get(key, kind) for key, kind in keys.items()})
        options = {"format": "parquet", "partitioning": ds.partitioning(layout, flavor="hive")}
        # Left alone, Arrow would take the first part's columns and drop any others.
        schemas = [ds.dataset(folder, **options).schema, *(part.physical_schema for part in parts)]
        schema = pa.unify_schemas(schemas, promote_options="permissive")
        dataset = ds.dataset(folder, schema=schema, **options)
    except PermissionError:
        raise
    except _FAULTS as error:
        raise damaged(name, "folder of Parquet", error) from None
    digest, packed = hashlib.sha256(), 0
    for part in parts:
        contents = Path(part.path).read_bytes()
        digest.update(Path(part.path).relative_to(folder).as_posix().encode() + contents)
        packed += len(contents)
    table = _table(name, schema, [part.metadata for part in parts], packed, dataset.to_table)
    return table.with_source(sha256=digest.hexdigest())


def _table(name: str, schema: Any, footers: list[Any], packed: int, read: Any) -> Table:
    rows = sum(footer.num_rows for footer in footers)
    groups = [footer.row_group(at) for footer in footers for at in range(footer.num_row_groups)]
    if packed < limits.DECOMPRESSED_BYTES // limits.EXPANSION_RATIO:
        require_fair_expansion(packed, sum(group.total_byte_size for group in groups), name)

    def fetch(positions: Sequence[int]) -> list[Any]:
        if rows * len(positions) > limits.PARQUET_CELLS:
            message = f"it holds more than {limits.PARQUET_CELLS:,} cells, the limit."
            raise refusal(message, where=printable(name))
        names = [schema.field(at).name for at in positions]
        try:
            cells = read(columns=list(dict.fromkeys(names)))
        except _FAULTS as error:
            raise damaged(name, "Parquet", error) from None
        return [cells.column(column) for column in names]

    return typed_table(name, schema, rows, fetch)
