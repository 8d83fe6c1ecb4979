"""Relaxed PHYLIP: the number of rows, then each row's ID and values, parted by spaces."""

from collections.abc import Callable
from functools import partial
from typing import Any

from dissim_cli.arrays import Array
from dissim_cli.engine.regions import Region
from dissim_cli.errors import refusal
from dissim_cli.output.cells import first_matching, joined_numbers, labelled_rows
from dissim_cli.output.matrices import StreamWriter
from dissim_cli.wording import argument

# Blank, or with a character that some reader takes for the end of a line or of the text.
_UNWRITABLE = r"(?s)[\s\pZ]*|.*[\x00\n-\r\x1c-\x1e\x85\x{2028}\x{2029}].*"


class Writer(StreamWriter):
    layouts = ("square",)
    is_text = True

    def value_bytes(self, sample: Array) -> float:
        return (len(joined_numbers(sample, b" ")) + 1) / len(sample)

    def begin(self) -> None:
        output = self.output
        if not output.matrix.same:
            message = f"PHYLIP holds one table's matrix, so it excludes {argument('against')}."
            raise refusal(message, argument("output", "OUT.csv"))
        if found := first_matching(output.row_ids, _UNWRITABLE):
            message = f"PHYLIP starts each line with an ID, so it cannot hold the ID {found}."
            raise refusal(message, "change that ID", argument("output", "OUT.csv"))
        if found := first_matching(output.row_ids, r"(?s).*[\s\pZ].*"):
            output.notes.add(f"PHYLIP readers reject an ID with a space in it, such as {found}")
        self.file.write(b"%d\n" % len(output.row_ids))

    def encoder(self) -> Callable[[Region, Array], bytes]:
        return partial(_text, self.output.row_ids)

    def remark_on_undefined(self) -> str:
        return "PHYLIP readers reject NaN"


def _text(ids: Any, region: Region, numbers: Array) -> bytes:
    return b"".join(
        labelled_rows(ids[region.rows.start : region.rows.stop].to_pylist(), numbers, b" ")
    )
