"""Writing an ordinary table, a batch of rows at a time, as CSV, TSV or Parquet."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from dissim_cli.errors import Notes
from dissim_cli.output.cells import Dialect, lines, number_cells
from dissim_cli.output.documents import to_json
from dissim_cli.output.extensions import TABLE_FORMATS, choose_format
from dissim_cli.output.staging import Staging, is_stream
from dissim_cli.side_files import IDS, SUMMARY, beside
from dissim_cli.tables import arrow

DELIMITERS = {"csv": ",", "tsv": "\t"}

Batch = Mapping[str, Any]
"""Columns by name: NumPy arrays of numbers, or Arrow arrays of text."""


class TableOutput:
    """Opened before the work starts, so that a bad path is refused at once."""

    def __init__(
        self, staging: Staging, path: Path, format_name: str | None = None, raw_labels: bool = False
    ) -> None:
        self._format = choose_format(path, format_name, TABLE_FORMATS)
        self._file = staging.open(path)
        self._raw_labels = raw_labels
        self._parquet: Any = None
        self._started = False

    def write(self, batch: Batch, notes: Notes) -> None:
        if self._format == "parquet":
            table = to_arrow(batch)
            self._parquet = self._parquet or parquet_writer(self._file, table.schema)
            self._parquet.write_table(table)
            return
        dialect = Dialect(DELIMITERS[self._format], self._raw_labels)
        if not self._started:
            self._file.write(dialect.header(list(batch), notes))
        self._started = True
        cells = [
            number_cells(column)
            if isinstance(column, np.ndarray)
            else dialect.escape(column, notes)
            for column in batch.values()
        ]
        self._file.write(lines(cells, dialect.delimiter))

    def close(self) -> None:
        if self._parquet:
            self._parquet.close()


class SummarisedTable(TableOutput):
    """A table that is written at once, with OUT.summary.json beside it."""

    def __init__(
        self, staging: Staging, path: Path, format_name: str | None, raw_labels: bool
    ) -> None:
        super().__init__(staging, path, format_name, raw_labels)
        self.paths = [path] if is_stream(path) else [path, beside(path, SUMMARY)]
        self._summaries = [staging.open(summary) for summary in self.paths[1:]]

    def write_with(self, batch: Batch, summary: dict[str, Any], notes: Notes) -> dict[str, Any]:
        with closing(self):
            self.write(batch, notes)
        summary = summary | {"notes": list(notes)}
        for file in self._summaries:
            file.write(to_json(summary))
        return summary


def write_ids(
    staging: Staging, out: Path, ids: Sequence[Any], raw_labels: bool, notes: Notes
) -> None:
    """Beside an output that has no room for them: its rows' IDs, and then the reference's."""
    if not is_stream(out):
        for suffix, column in zip(IDS, ids, strict=False):
            TableOutput(staging, beside(out, suffix), "csv", raw_labels).write(
                {"id": column}, notes
            )


def to_arrow(batch: Batch) -> Any:
    arrays = [arrow.from_numpy(c) if isinstance(c, np.ndarray) else c for c in batch.values()]
    return pa.Table.from_arrays(arrays, list(batch))


def parquet_writer(file: BinaryIO, schema: Any, dictionary: Sequence[str] | bool = True) -> Any:
    import pyarrow.parquet as pq

    # Without Arrow's own schema in the file, every reader sees plain text columns.
    return pq.ParquetWriter(file, schema, use_dictionary=dictionary, store_schema=False)
