"""Keeping the column that defines some groups out of the comparison of their rows."""

from dataclasses import replace
from types import UnionType

from dissim_cli.attributes.types.binary import Binary
from dissim_cli.attributes.types.nominal import Nominal
from dissim_cli.attributes.types.ordinal import Ordinal
from dissim_cli.errors import Notes, refusal
from dissim_cli.schema.model import Schema
from dissim_cli.text import fold, quote, spelling_among

_SPELLING = ("missing", "strip", "recode", "match")
"""The options that say how to read a cell, whatever its type."""


def without_weight(schema: Schema, name: str, notes: Notes) -> Schema:
    """The column is read as labels of weight 0, whatever the schema says of it."""
    name = spelling_among(name, schema.columns) or name
    entry = schema.columns.get(name)
    if entry is None and fold(name) == fold(schema.settings.id or ""):
        return schema
    if entry and entry.weight:
        notes.add(f"{quote(name)} is what the rows are set against, so it is not compared")
    return as_uncompared_labels(schema, name, Binary | Nominal | Ordinal)


def as_uncompared_labels(schema: Schema, name: str, kept: type | UnionType) -> Schema:
    """`name` is as the schema spells it. An entry of a `kept` type only loses its weight."""
    for key, other in schema.columns.items():
        if other and other.weight and key != name and spelling_among(name, other.sources(key)):
            raise refusal(
                f"{quote(name)} may not be compared, but it is a part of {quote(key)}.",
                f"give {quote(key)} `weight: 0`",
            )
    entry = schema.columns.get(name)
    # `presence` is for the columns that are compared. Here it would merge the groups 1 and 2.
    is_presence = schema.presence and getattr(entry, "above", None) == 0
    if entry and isinstance(entry, kept) and not is_presence:
        entry = entry.model_copy(update={"weight": 0.0})
    else:
        entry = schema.columns.get(schema.pattern_of(name) or name)
        given = entry.declaration() if entry else {}
        entry = Nominal(weight=0, **{key: given[key] for key in _SPELLING if key in given})
    return replace(schema, columns=schema.columns | {name: entry})
