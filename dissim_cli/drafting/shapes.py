"""The `transpose` and `long` blocks of a draft."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Any

import numpy as np

from dissim_cli.drafting.column import DecimalInDoubtError, guess_column
from dissim_cli.drafting.guess import Guess, NumberFacts, Trial
from dissim_cli.drafting.layout import Layout
from dissim_cli.drafting.survey import Survey
from dissim_cli.errors import InputError, refusal
from dissim_cli.frozen import frozen
from dissim_cli.schema.headers import Headers
from dissim_cli.tables.footer import names_a_summary
from dissim_cli.tables.known_formats import KnownFormat
from dissim_cli.tables.long import from_long
from dissim_cli.tables.shapes import LongOptions
from dissim_cli.tables.table import Table
from dissim_cli.tables.transposed import transposed
from dissim_cli.text import fold, listing, quote
from dissim_cli.wording import argument


@frozen
class Shape:
    table: Table
    """With a row for each sample."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    doubts: Sequence[str] = ()
    """About the last of the settings."""
    shared: Guess | None = None
    """For every column, where the shape settles that."""


def draft_transpose(layout: Layout, known: KnownFormat | None) -> Shape:
    table, doubts = layout.table, []
    headers, positions = table.headers, list(range(len(table.headers)))
    annotations = set(known.annotations_among(headers[1:]) if known else ())
    numbers = Survey(Trial(table, layout.csv.get("decimal", ".")), positions).holds_numbers
    if numbers.sum() >= (~numbers[1:]).sum():
        words = [headers[at] for at in positions[1:] if not numbers[at] and at != table.row_names]
        if new := [name for name in words if name not in annotations]:
            doubts.append(f"no sample in {listing(new)}, it seems, since the cells are words")
        annotations.update(words)

    def without(names: set[str]) -> Shape:
        ignored = [at for at in positions if headers[at] in names]
        block = {"ignore": list(dict.fromkeys(headers[at] for at in ignored))} if ignored else True
        return Shape(transposed(table, ignored), {"transpose": block}, doubts)

    try:
        return without(annotations)
    except InputError:
        last = next((name for name in reversed(headers) if name not in annotations), "")
        if not names_a_summary(last):
            raise
        doubts.append(f"{quote(last)} sums up the samples")
        return without(annotations | {last})


def draft_long(layout: Layout, names: Sequence[str]) -> Shape:
    table, doubts = layout.table, []
    if len(names) not in (2, 3) or len(set(map(fold, names))) < len(names):
        raise refusal(
            f"{argument('long')} names two or three different columns, and not {listing(names)}.",
            argument("long", "ID,COLUMN,VALUE"),
            f"{argument('long', 'ID,COLUMN')}   (for presences)",
        )
    id_at, column_at, *rest = (Headers(table).require(name, argument("long")) for name in names)
    block: dict[str, Any] = {"column": table.headers[column_at]}
    value_at = rest[0] if rest else None
    facts: NumberFacts | None = NumberFacts(whole=True, is_binary=True)
    if value_at is not None:
        block["value"] = table.headers[value_at]
        facts = _values_as_numbers(layout, value_at)
        if facts and not facts.has_negatives:
            doubts.append("a cell with no line is 0; if it is unknown, add unlisted: missing")
        else:
            block["unlisted"] = "missing"
            doubts.append("a cell with no line is unknown; if it is 0, remove `unlisted`")
    columns = set(table.column(column_at).distinct()[0])
    if len(set(map(fold, columns))) < len(columns):
        block["match"] = "loose"
        doubts.append("names that differ only by case read as one column; else match: exact")
    if facts and share_repeated(table, id_at, column_at, table.rows):
        are_counts = rest and "unlisted" not in block
        block["repeats"], other = ("sum", "mean") if are_counts else ("mean", "sum")
        doubts.append(f"some cells are listed more than once; else repeats: {other}")
    wide = from_long(table, id_at, column_at, value_at, LongOptions(**block))
    settings = {"id": table.headers[id_at], "long": block}
    return Shape(wide, settings, doubts, _for_every_column(facts, block) if facts else None)


def _values_as_numbers(layout: Layout, position: int) -> NumberFacts | None:
    """The file's one column of numbers stands for all, which are never laid out in full."""
    try:
        guess = guess_column(Trial(layout.table, layout.csv.get("decimal")), position, True)
    except DecimalInDoubtError:
        layout.settle_decimal()
        return _values_as_numbers(layout, position)
    return (guess.otherwise or guess).numbers


def _for_every_column(facts: NumberFacts, block: Mapping[str, Any]) -> Guess:
    are_merged = "value" in block and "repeats" in block
    facts = replace(
        facts.keeping_counts(),
        has_zeros=facts.has_zeros or "unlisted" not in block,
        has_blanks=facts.has_blanks or "unlisted" in block,
        is_binary=facts.is_binary and not are_merged,
        are_merged=are_merged,
        is_amount=True,
    )
    return facts.as_type("asymmetric_binary" if "value" not in block else "numeric")


def share_repeated(table: Table, first: int, second: int, rows: int) -> float:
    """The share of lines whose two cells stand together on an earlier line too."""
    keys = np.zeros(min(rows, table.rows), np.int64)
    for column in table.columns([first, second]):
        texts, codes = column.head(rows).distinct()
        folded = list(map(fold, texts)) if column.header == table.headers[second] else texts
        places = np.unique(np.array([*folded, ""], object), return_inverse=True)[1]
        keys = keys * len(places) + places[codes]
    keys.sort()
    return float((keys[1:] == keys[:-1]).sum() / len(keys))
