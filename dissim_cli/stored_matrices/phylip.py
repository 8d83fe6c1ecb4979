"""PHYLIP: the number of rows, then each row's ID and values.

The matrix is square, or a lower triangle with or without its diagonal. A row may go on over
indented lines. An ID ends at white space, or takes ten characters as in the strict format.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from dissim_cli.errors import refusal
from dissim_cli.stored_matrices.numbers import (
    empty_square,
    mirror_lone_triangle,
    parse_numbers,
    to_number,
)
from dissim_cli.stored_matrices.source import Contents
from dissim_cli.tables import arrow
from dissim_cli.text import plural, quote

_STRICT_ID = 10


def read_phylip(size: int, lines: Iterable[tuple[int, str]], name: str) -> Contents:
    """`lines` are those after the first, with their numbers."""
    square, ids = empty_square(size), list[str]()
    counts: range | list[int] = []
    for row, (line, text) in enumerate(_rows(lines)):
        where = f"{name}, line {line}"
        if row == size:
            raise refusal(
                f"the first line promises {plural(size, 'row')}, and here is another.", where=where
            )
        counts = counts or _value_counts(text, size)
        label, cells = _split(text, counts[row], counts[0] == size, where)
        ids.append(label)
        square[row, : len(cells)] = parse_numbers(
            arrow.from_texts(cells),
            lambda at, where=where: f"{where}, column {at + 1}",  # type: ignore[misc]
        )
        square[row, len(cells) :] = np.nan
    if len(ids) < size:
        message = f"the first line promises {plural(size, 'row')}, but it ends after {len(ids):,}."
        raise refusal(message, where=name)
    mirror_lone_triangle(square)
    return Contents(square, ids)


def _rows(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    start, parts = 0, list[str]()
    for line, text in lines:
        # Where IDs are indented too, a line that starts with white space continues nothing.
        continues = parts and text[0].isspace() and not parts[0][0].isspace()
        if not continues:
            if parts:
                yield start, " ".join(parts)
            start, parts = line, []
        parts.append(text)
    if parts:
        yield start, " ".join(parts)


def _value_counts(first_row: str, size: int) -> range | list[int]:
    """How many values each row has, which the first row shows."""
    numbers = [to_number(word) for word in first_row.split()[1:]]
    if len(numbers) >= 2 and None not in numbers[-2:] and numbers[-1] != 0:
        return [size] * size
    if len(numbers) >= size and numbers[-size] is not None:
        return [size] * size
    return range(1, size + 1) if numbers and numbers[-1] == 0 else range(size)


def _split(text: str, count: int, is_square: bool, where: str) -> tuple[str, list[str]]:
    label, *cells = text.strip().rsplit(None, count)
    if len(cells) < count and len(strict := text[_STRICT_ID:].split()) == count:
        return text[:_STRICT_ID].strip(), strict
    # An ID may hold spaces. In a triangle nothing else would show that it took in a value.
    *others, last = label.split()
    took_value = not is_square and others and "." in last and to_number(last) is not None
    if len(cells) < count or took_value:
        first, *found = text.split()
        message = (
            f"row {quote(first)} has {plural(len(found), 'value')}, and should have {count:,}."
        )
        raise refusal(message, where=where)
    return label, cells
