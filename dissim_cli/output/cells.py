"""Numbers and labels as the cells of a text file."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import orjson
import pyarrow.compute as pc

from dissim_cli.arrays import Array
from dissim_cli.errors import Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow
from dissim_cli.text import quote
from dissim_cli.wording import argument

_FORMULA = r"(?s)[=+\-@\t\r].*"
_PLAIN_NUMBER = r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?"
# Spelt so that both pandas and R read them.
_NOT_FINITE = {"inf": b"Inf", "-inf": b"-Inf", "nan": b"NaN"}


def joined_numbers(values: Array, separator: bytes) -> bytes:
    """Each number as the shortest text that reads back as it. orjson is the fastest at that."""
    text = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
    if b"n" in text:  # JSON has null for all that is not finite
        if np.isinf(values).any():
            odd = [_NOT_FINITE[str(value)] for value in values[~np.isfinite(values)].tolist()]
            text = text.replace(b"null", b"%s") % tuple(odd)
        text = text.replace(b"null", b"NaN")
    return text if separator == b"," else text.replace(b",", separator)


def labelled_rows(labels: Sequence[str], values: Array, separator: bytes) -> Iterator[bytes]:
    for label, row in zip(labels, values, strict=True):
        yield from (label.encode() + separator, joined_numbers(row, separator), b"\n")


def number_cells(values: Array) -> Any:
    text = joined_numbers(np.ascontiguousarray(values), b",")
    commas = np.flatnonzero(np.frombuffer(text + b",", np.uint8) == ord(","))[: len(values)]
    return arrow.from_text_buffer(text.replace(b",", b""), commas - np.arange(len(commas)))


def lines(columns: Sequence[Any], delimiter: str) -> Any:
    """The bytes of rows whose cells are ready to be written."""
    between, nothing, line_end = arrow.from_texts([delimiter, "", "\n"])
    last = pc.binary_join_element_wise(columns[-1], line_end, nothing)
    rows = pc.binary_join_element_wise(*columns[:-1], last, between)
    _, offsets, data = rows.buffers()
    return data[: int(np.frombuffer(offsets, np.int64, len(rows) + 1)[-1])] if len(rows) else b""


@frozen
class Dialect:
    delimiter: str
    raw_labels: bool = False

    def escape(self, labels: Any, notes: Notes) -> Any:
        """Quote the labels that need it, and disarm those that a spreadsheet would run."""
        labels = pc.coalesce(labels, arrow.from_texts([""])[0])
        if not self.raw_labels:
            labels = _disarm_formulae(labels, notes)
        # Spreadsheets in much of Europe split a CSV file at semicolons.
        special = arrow.matches(labels, f'(?s).*(["\r\n{self.delimiter}]|[;,\t] *[=+@-]).*')
        if not special.any():
            return labels
        mark, nothing = arrow.from_texts(['"', ""])
        quoted = pc.binary_join_element_wise(
            mark, pc.replace_substring(labels, '"', '""'), mark, nothing
        )
        return pc.if_else(arrow.from_numpy(special), quoted, labels)

    def header(self, names: Sequence[str], notes: Notes) -> bytes:
        cells = self.escape(arrow.from_texts(names), notes).to_pylist()
        return f"{self.delimiter.join(cells)}\n".encode()


def _disarm_formulae(labels: Any, notes: Notes) -> Any:
    formulae = arrow.matches(labels, _FORMULA)
    if formulae.any():
        formulae &= ~arrow.matches(labels, _PLAIN_NUMBER)
    if not formulae.any():
        return labels
    chosen = arrow.from_numpy(formulae)
    disarmed = pc.replace_substring_regex(labels, "^", "'", max_replacements=1)
    if len(clashes := labels.filter(pc.is_in(labels, disarmed.filter(chosen)))):
        label = clashes[0].as_py()
        raise refusal(
            f"the label {quote(label[1:])} needs a leading apostrophe, so that a spreadsheet does "
            f"not run it, and would then read as the label {quote(label)}.",
            argument("raw_labels", True),
            argument("output", "OUT.parquet"),
        )
    notes.add(
        "labels that start with =, +, - or @ got a leading apostrophe, so that a spreadsheet does "
        f"not run them; {argument('raw_labels', True)} turns this off"
    )
    return pc.if_else(chosen, disarmed, labels)


def first_matching(labels: Any, expression: str) -> str | None:
    found = arrow.matches(labels, expression)
    return quote(labels[int(found.argmax())].as_py()) if found.any() else None
