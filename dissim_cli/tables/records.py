"""Splitting delimited text into records, with true line numbers."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

from dissim_cli.errors import refusal
from dissim_cli.tables import limits
from dissim_cli.tables.header import Record
from dissim_cli.tables.limits import too_wide
from dissim_cli.text import printable, quote

_SPACE_AFTER_QUOTE = re.compile(r'(?<=") +')


def read_records(data: bytes, name: str, delimiter: str, skip_lines: int) -> Iterator[Record]:
    """The records of UTF-8 text. A space as the delimiter stands for any run of spaces."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.CELL_CHARACTERS))
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    line, current = skip_lines + 1, list[str]()

    def where() -> str:
        return f"{printable(name)}, line {line}"

    def lines() -> Iterator[str]:
        # The extra line end makes a quote that is still open at the end span two lines.
        for physical in chain(islice(text, skip_lines, None), "\n"):
            if len(physical) > limits.COLUMNS and physical.count(delimiter) >= limits.COLUMNS:
                raise too_wide(where())
            current.append(physical)
            yield physical

    try:
        for cells in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True):
            if len(current) > 1 and not _closes_properly(current, delimiter):
                raise csv.Error
            could_be_long = len(current) > 1 or len(current[0]) > limits.CELL_CHARACTERS
            if could_be_long and max(map(len, cells)) > limits.CELL_CHARACTERS:
                raise csv.Error
            yield Record(line, cells)
            line += len(current)
            current.clear()
    except csv.Error:
        too_long = f"a cell is longer than {limits.CELL_CHARACTERS:,} characters, the limit."
        if len(current) == 1:
            raise refusal(too_long, where=where()) from None
        is_long = sum(map(len, current)) > limits.CELL_CHARACTERS
        raise refusal(
            f"a quote in {quote(current[0].strip())} is never closed"
            + (f", or {too_long}" if is_long else "."),
            'close it, or write a quote inside a quoted cell as two: "5"" nail"',
            where=where(),
        ) from None


def _closes_properly(lines: list[str], delimiter: str) -> bool:
    """A stray quote swallows lines up to the next quote, which then stands inside a cell."""
    tidy = lines if delimiter == " " else [_SPACE_AFTER_QUOTE.sub("", line) for line in lines]
    try:
        return bool(list(csv.reader(tidy, delimiter=delimiter, skipinitialspace=True, strict=True)))
    except csv.Error:
        return False
