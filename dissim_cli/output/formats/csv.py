"""UTF-8 text with a header and \\n line ends, quoted as RFC 4180 says.

Square has IDs on both edges and an empty first cell. Pairs has the columns id_a, id_b and the
value. Condensed is one column of values, with the IDs in OUT.ids.csv.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from dissim_cli.arrays import Array
from dissim_cli.engine.regions import Region
from dissim_cli.output.cells import Dialect, joined_numbers, labelled_rows, lines, number_cells
from dissim_cli.output.matrices import MatrixOutput, Storage, StreamWriter
from dissim_cli.output.staging import Staging
from dissim_cli.tables import arrow


class Writer(StreamWriter):
    layouts = ("square", "condensed", "pairs")
    is_text = True
    delimiter: ClassVar[str] = ","

    def __init__(self, output: MatrixOutput, staging: Staging) -> None:
        super().__init__(output, staging)
        if output.storage.layout == "condensed":
            self.write_ids_beside(staging)
        dialect = Dialect(self.delimiter, output.raw_labels)
        self._ids = [
            dialect.escape(ids, output.notes) for ids in (output.row_ids, output.column_ids)
        ]

    def value_bytes(self, sample: Array) -> float:
        number = (len(joined_numbers(sample, b",")) + 1) / len(sample)
        if self.output.storage.layout != "pairs":
            return number
        return number + sum(float(ids.buffers()[2].size) / len(ids) + 1 for ids in self._ids)

    def begin(self) -> None:
        name = self.output.matrix.value_name
        if (layout := self.output.storage.layout) == "square":
            header = ["", *self._ids[1].to_pylist()]
        else:
            header = ["id_a", "id_b", name] if layout == "pairs" else [name]
        self.file.write(f"{self.delimiter.join(header)}\n".encode())

    def encoder(self) -> Callable[[Region, Array], Any]:
        return partial(_text, self.output.storage, self.delimiter, *self._ids)


def _text(
    storage: Storage, delimiter: str, row_ids: Any, column_ids: Any, region: Region, numbers: Array
) -> Any:
    if storage.layout == "square":
        ids = row_ids[region.rows.start : region.rows.stop].to_pylist()
        return b"".join(labelled_rows(ids, numbers, delimiter.encode()))
    if storage.layout == "condensed":
        return joined_numbers(numbers, b"\n") + b"\n" * bool(len(numbers))
    rows, columns = map(arrow.from_numpy, storage.positions(region))
    return lines([row_ids.take(rows), column_ids.take(columns), number_cells(numbers)], delimiter)
