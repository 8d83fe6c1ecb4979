"""Parquet, with a row group for each band of rows.

Pairs has the columns id_a, id_b and the value. Square has the column id and one for each ID.
Condensed is one column of values, with the IDs in OUT.ids.csv.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.arrays import Array
from dissim_cli.engine.regions import Region
from dissim_cli.errors import refusal
from dissim_cli.output.matrices import MatrixOutput, Storage, StreamWriter
from dissim_cli.output.records import parquet_writer, to_arrow
from dissim_cli.output.staging import Staging
from dissim_cli.tables import arrow
from dissim_cli.wording import argument

MOST_SQUARE_COLUMNS = 5_000  # the footer grows with columns times row groups


class Writer(StreamWriter):
    layouts = ("pairs", "square", "condensed")

    def __init__(self, output: MatrixOutput, staging: Staging) -> None:
        if output.storage.layout == "square" and len(output.column_ids) > MOST_SQUARE_COLUMNS:
            message = f"a square Parquet file takes at most {MOST_SQUARE_COLUMNS:,} columns."
            raise refusal(message, argument("layout", "pairs"), argument("output", "OUT.npy"))
        super().__init__(output, staging)
        if output.storage.layout == "condensed":
            self.write_ids_beside(staging)
        self._writer: Any = None

    def value_bytes(self, sample: Array) -> float:
        # Each distinct value takes its full width; repeats compress to a byte or two.
        ids = 2 * (self.output.storage.layout == "pairs")
        return ids + max(sample.itemsize * len(set(sample.tolist())) / len(sample), 1)

    def encoder(self) -> Callable[[Region, Array], Any]:
        output = self.output
        name = output.matrix.value_name
        return partial(_table, output.storage, name, output.row_ids, output.column_ids)

    def collect(self, encoded: Any) -> None:
        self._writer = self._writer or parquet_writer(self.file, encoded.schema, ["id_a", "id_b"])
        if encoded.num_rows:
            self._writer.write_table(encoded, row_group_size=encoded.num_rows)

    def close(self) -> None:
        if self._writer:
            self._writer.close()


def _table(
    storage: Storage, name: str, row_ids: Any, column_ids: Any, region: Region, numbers: Array
) -> Any:
    own_ids = row_ids[region.rows.start : region.rows.stop]
    if storage.layout == "condensed":
        return to_arrow({name: numbers})
    if storage.layout == "square":
        by_id = dict(zip(column_ids.to_pylist(), np.ascontiguousarray(numbers.T), strict=True))
        return to_arrow({"" if "id" in by_id else "id": own_ids} | by_id)
    rows, columns = storage.positions(region)

    def labelled(positions: Array, ids: Any) -> Any:
        return pa.DictionaryArray.from_arrays(arrow.from_numpy(positions.astype(np.int32)), ids)

    first = region.columns.start
    id_a, id_b = (
        labelled(rows - region.rows.start, own_ids),
        labelled(columns - first, column_ids[first:]),
    )
    return to_arrow({"id_a": id_a, "id_b": id_b, name: numbers})
