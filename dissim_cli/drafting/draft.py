"""A whole schema, as commented YAML."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from dissim_cli.attributes.tallies import blanks_may_be_zeros
from dissim_cli.drafting.guesses import Guess, TableColumn, guess_column, ignored, names_an_id
from dissim_cli.schema.document import Document
from dissim_cli.schema.validation import validate
from dissim_cli.tables.header import looks_numeric
from dissim_cli.tables.opening import TableSource, open_table
from dissim_cli.tables.read_options import CsvOptions, ReadOptions
from dissim_cli.tables.table import Table
from dissim_cli.text import fold, printable, quote, to_yaml, yaml_entry

_COORDINATES = {"lat": (r"lat(itude)?", 90), "lon": (r"lon(g|gitude)?|lng", 360)}
_COMMENT_COLUMN = 44


@dataclass(frozen=True)
class Draft:
    text: str
    columns: int
    doubts: list[str]
    """Its comments, each with what it is about."""


def draft_schema(source: TableSource, given: dict[str, Any]) -> Draft:
    """`given` holds any `csv` options that the user has settled."""
    csv, csv_doubts = dict(given), []
    options = validate(CsvOptions, csv, Document("the options", csv), (), "the command")
    table = open_table(source, ReadOptions(csv=options))
    if table.source.doubtful_footer:
        csv["footer_rows"] = table.source.doubtful_footer
        csv_doubts.append("the table seems to end in a total or a footnote; if that is data: 0")
        table = open_table(source, ReadOptions(csv=CsvOptions(**csv)))
    if "header" not in csv and table.source.header_line and _header_is_data(table):
        csv["header"] = False
        csv_doubts.append("the first row looks like data, so rename the columns below at will")
        table = open_table(source, ReadOptions(csv=CsvOptions(**csv)))
    if table.source.sheet is not None:
        csv["sheet"] = table.source.sheet
    named = [at for at, header in enumerate(table.headers) if header]
    columns = {at: TableColumn(table, at) for at in named}
    if mark := _doubtful_decimal(table, list(columns.values())):
        csv["decimal"] = mark
        csv_doubts.append(f"1{mark}234 read as a decimal; if it is a thousand, name the other mark")

    repeats = Counter(table.headers)
    guesses = {
        column.header: ignored("this header is repeated; rename one to use it")
        if repeats[column.header] > 1
        else guess_column(column, csv.get("decimal"))
        for column in columns.values()
    }
    identifier = _choose_id(table, guesses)
    if identifier is not None and csv.get("header", True):
        del guesses[identifier]
    elif identifier is not None:
        guesses[identifier] = Guess("ignore")  # it must keep its place among the fields
    if table.row_names is not None and not table.headers[table.row_names] and not _has_ids(table):
        guesses[""] = ignored("the unnamed column repeats, so it holds no IDs")
    if csv.get("header", True):
        guesses = _with_place(guesses, list(columns.values()), csv.get("decimal"))
    guesses |= _as_counts(
        [c for c in columns.values() if c.header != identifier], csv.get("decimal")
    )
    if table.source.blank_lines and any(
        guess.options.get("absent") == "" for guess in guesses.values()
    ):
        csv["blank_rows"] = "skip"
        csv_doubts.append("if a blank row is one with nothing ticked: keep")

    is_doubtful = identifier and not names_an_id(identifier) and table.row_names is None
    id_doubts = ["its values all differ; to compare it, move it under columns"] * bool(is_doubtful)
    lines = [
        f"# Drafted by `dissim init` from {printable(Path(table.source.name).name)}.",
        "# A comment marks each doubtful guess. `dissim describe` checks your edits.",
        *(
            f"# The reader {remark}."
            for remark in table.source.remarks
            if remark.startswith("skipped")
        ),
        "version: 1",
        *([_line("csv", csv, csv_doubts, "")] if csv else []),
        *([] if identifier is None else [_line("id", identifier, id_doubts, "")]),
        "columns:",
        *(_line(name, guess.entry(), guess.doubts, "  ") for name, guess in guesses.items()),
    ]
    doubts = [f"csv: {'; '.join(csv_doubts)}"] * bool(csv_doubts) + [
        f"column {quote(name)} is taken as {guess.type}: {printable('; '.join(guess.doubts))}"
        for name, guess in guesses.items()
        if guess.doubts
    ]
    return Draft("\n".join(lines) + "\n", len(guesses), doubts)


def _line(key: str, value: Any, doubts: list[str], indent: str) -> str:
    entry = yaml_entry(key, value, indent)
    return f"{entry:<{_COMMENT_COLUMN - 2}}  # {printable('; '.join(doubts))}" if doubts else entry


def _header_is_data(table: Table) -> bool:
    if table.row_names is not None:
        return False
    recurs, numbers = [], []
    for column in table.columns(range(min(len(table.headers), 200))):
        cells = [text for text in column.head(5000).distinct()[0] if text]
        if cells and sum(map(looks_numeric, cells)) > len(cells) / 2:
            if column.header and column.header not in cells and not looks_numeric(column.header):
                return False
            numbers.append(column.header)
        elif len(cells) <= min(table.rows, 5000) / 2:
            recurs.append(column.header in cells)
    if recurs:
        return sum(recurs) > len(recurs) / 2
    if not numbers:
        return False
    # Years, wavelengths and pandas' own 0, 1, 2 are headers that rise in even steps.
    places = [float(text) for text in numbers if re.fullmatch(r"\d+(\.\d+)?", text)]
    steps = {round(after - before, 6) for before, after in pairwise(places)}
    are_years = all(place in range(1800, 2200) for place in places)
    rises = len(steps) == 1 and min(steps) > 0 and (len(places) > 2 or places == [0, 1])
    return len(places) < len(numbers) or not (are_years or rises)


def _doubtful_decimal(table: Table, columns: list[TableColumn]) -> str | None:
    """The likelier decimal mark, if some column cannot be read without being told."""
    if not table.source.is_text:
        return None
    likelier = (
        ","
        if table.decimal_marks == {","}
        or (table.source.delimiter == ";" and not table.decimal_marks)
        else "."
    )
    for column in columns:
        if looks_numeric(column.text_at(0) or "0") and Guess("numeric").parse(column, None) is None:
            if all(Guess("numeric").parse(column, mark) is not None for mark in ".,"):
                return likelier
    return None


def _as_counts(columns: list[TableColumn], decimal: str | None) -> dict[str, Guess]:
    """New guesses if the whole table is counts with its zeros left blank. Ticks are not counts."""
    values = []
    for column in columns:
        if (cells := Guess("numeric").parse(column, decimal)) is None or (cells <= 0).any():
            return {}
        values.append(cells)
    if (
        not columns
        or not columns[0].source.is_text
        or not any((cells > 1).any() for cells in values)
    ):
        return {}
    if not blanks_may_be_zeros(np.array(values), np.array([column.blanks() for column in columns])):
        return {}
    guesses = {column.header: Guess("numeric", {"absent": ""}) for column in columns}
    guesses[columns[0].header].doubts = ["counts with blanks for 0, it seems; else remove `absent`"]
    return guesses


def _has_ids(table: Table) -> bool:
    (column,) = table.columns([table.row_names or 0])
    return len(set(column.distinct()[0]) - {""}) == table.rows


def _choose_id(table: Table, guesses: dict[str, Guess]) -> str | None:
    if table.row_names is not None and _has_ids(table):
        return table.headers[table.row_names] or None
    first = next(iter(guesses), None)
    candidates = [name for name, guess in guesses.items() if guess.could_be_id]
    chosen = next((name for name in candidates if names_an_id(name)), None)
    return chosen or (first if first in candidates and len(guesses) > 1 else None)


def _with_place(
    guesses: dict[str, Guess], columns: list[TableColumn], decimal: str | None
) -> dict[str, Guess]:
    """Latitude and longitude become one attribute."""
    found = {}
    for key, (pattern, limit) in _COORDINATES.items():
        for column in columns:
            if re.fullmatch(pattern, fold(column.header)) and column.header in guesses:
                values = Guess("numeric").parse(column, decimal)
                is_plain = guesses[column.header].entry() == "numeric"
                if is_plain and not np.any((values > limit) | (values < -min(limit, 180))):
                    found[key] = column.header
    if len(found) < 2 or "place" in map(fold, guesses):
        return guesses
    place = Guess("geo", found, [f"or declare {to_yaml(list(found.values()))} as numeric"])
    return dict(
        ("place", place) if name in found.values() else (name, guess)
        for name, guess in guesses.items()
    )
