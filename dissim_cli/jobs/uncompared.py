"""Keeping the column that defines some groups out of the comparison of their rows."""

from dataclasses import replace

from dissim_cli.attributes.types.binary import Binary
from dissim_cli.attributes.types.nominal import Nominal
from dissim_cli.attributes.types.ordinal import Ordinal
from dissim_cli.errors import Notes
from dissim_cli.schema.model import Schema
from dissim_cli.text import fold, quote


def without_weight(schema: Schema, name: str, notes: Notes) -> Schema:
    """The column is read as labels of weight 0, whatever the schema says of it."""
    name = (
        name
        if name in schema.columns
        else next((key for key in schema.columns if fold(key) == fold(name)), name)
    )
    entry = schema.columns.get(name)
    if entry is None and fold(name) == fold(schema.settings.id or ""):
        return schema
    if entry and entry.weight:
        notes.add(f"{quote(name)} is what the rows are set against, so it is not compared")
    if isinstance(entry, Binary | Nominal | Ordinal):
        entry = entry.model_copy(update={"weight": 0.0})
    else:
        entry = Nominal(weight=0, missing=entry.missing if entry else None)
    return replace(schema, columns=schema.columns | {name: entry})
