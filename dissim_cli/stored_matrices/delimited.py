"""A square matrix as CSV, TSV or the like, read a line at a time.

IDs stand on both edges, on the top edge alone, or nowhere. The header may lack its first cell,
as R's does, and either triangle may be left empty.
"""

import csv
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from dissim_cli.arrays import Floats
from dissim_cli.errors import refusal
from dissim_cli.stored_matrices.checking import IF_IT_IS_DATA
from dissim_cli.stored_matrices.numbers import (
    empty_square,
    mirror_lone_triangle,
    parse_numbers,
    to_number,
)
from dissim_cli.stored_matrices.source import Contents
from dissim_cli.tables import arrow
from dissim_cli.text import plural, quote

_QUOTED = r'"(?:[^"]|"")*"'


def find_delimiter(line: str) -> str:
    bare = re.sub(_QUOTED, "", line)
    if "\t" in bare:
        return "\t"
    if bare.startswith((",", ";")):  # after an empty corner, whatever the IDs hold
        return bare[0]
    return max(",;", key=bare.count) if re.search("[,;]", bare) else " "


def split_line(text: str, delimiter: str) -> list[str]:
    text = text.strip(" ").replace("\t", " ") if delimiter == " " else text
    return [
        cell.strip()
        for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    ]


def read_square(lines: Iterator[tuple[int, str]], name: str) -> Contents:
    contents = _read_as_it_stands(lines, name)
    if contents.values.shape[0] == contents.values.shape[1]:
        mirror_lone_triangle(contents.values)
    return contents


def _read_as_it_stands(lines: Iterator[tuple[int, str]], name: str) -> Contents:
    first = next(lines)
    second = next(lines, first)
    delimiter = find_delimiter(second[1] if find_delimiter(first[1]) == " " else first[1])
    header, below = split_line(first[1], delimiter), split_line(second[1], delimiter)
    lines = lines if second is first else chain([second], lines)
    if len(below) == len(header) + 1 and below[-1]:
        header.insert(0, "")
    while len(header) > 1 and not header[-1]:
        header.pop()
    if _has_row_ids(header, below):
        ids, values = _read_rows(lines, delimiter, header[1:], True, name)
        return Contents(values, ids, header[1:])
    if None in map(to_number, header):
        return Contents(_read_rows(lines, delimiter, header, False, name)[1], header)
    # A first line of numbers is a header only if there is one line too many.
    places = [str(at + 1) for at in range(len(header))]
    values = _read_rows(chain([first], lines), delimiter, places, False, name)[1]
    return Contents(values[1:], header) if len(values) == len(header) + 1 else Contents(values)


def _has_row_ids(header: list[str], below: list[str]) -> bool:
    if not header[0] or to_number(below[0]) is None:
        return True
    return to_number(header[0]) is None and below[0] in header[1:]


def _read_rows(
    lines: Iterator[tuple[int, str]], delimiter: str, columns: list[str], labelled: bool, name: str
) -> tuple[list[str], Floats]:
    width, ids = len(columns), list[str]()
    values = empty_square(width + 1)[:, :width]  # with room for a header of numbers
    first_cell = re.compile(f" *({_QUOTED}|[^{delimiter}]*){delimiter}?")
    for row, (line, text) in enumerate(lines):
        where, label = f"{name}, line {line}", str(row + 1)
        if labelled and (found := first_cell.match(text)):
            label, text = (split_line(found[1], delimiter) or [""])[0], text[found.end() :]
        if row == width + (not labelled):
            raise refusal(
                f"it is not square: it has {plural(width, 'column')}, and row {quote(label)} is "
                "one too many.",
                IF_IT_IS_DATA,
                where=where,
            )
        numbers = _numbers(text, delimiter, partial(_cell, where, columns))
        # A lower triangle's rows are short, but each reaches the diagonal.
        if len(numbers) > width or max(len(numbers), text.count(delimiter) + 1) < row:
            counts = f"{plural(len(numbers), 'value')}, for {plural(width, 'column')}"
            message = f"row {quote(label)} has {counts}."
            raise refusal(message, where=where)
        values[row, : len(numbers)], values[row, len(numbers) :] = numbers, np.nan
        ids.append(label)
    return ids, values[: len(ids)]


def _numbers(text: str, delimiter: str, where: Callable[[int], str]) -> Floats:
    if delimiter == ";":  # as in countries that write a decimal comma
        text = text.replace(",", ".")
    line = arrow.from_texts([text.strip(" ").rstrip(delimiter)])
    cells = (
        pc.ascii_split_whitespace(line) if delimiter == " " else pc.split_pattern(line, delimiter)
    )
    return parse_numbers(cells.values, where)


def _cell(line: str, columns: list[str], at: int) -> str:
    return f"{line}, column {quote(columns[at]) if at < len(columns) else at + 1}"
