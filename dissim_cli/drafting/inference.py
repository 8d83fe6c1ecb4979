"""The schema of a table that comes with none."""

from dataclasses import replace
from functools import cache

import numpy as np

from dissim_cli.attributes.statistics import extremes
from dissim_cli.drafting.arrays import are_binary, own_columns, stored_values
from dissim_cli.drafting.draft import DraftOptions, draft_schema
from dissim_cli.drafting.measures import what_it_reads
from dissim_cli.drafting.roles import role_of
from dissim_cli.drafting.sentinels import are_suspect
from dissim_cli.errors import Notes
from dissim_cli.measuring.catalogue import find_measure
from dissim_cli.measuring.record import Measure
from dissim_cli.schema.model import Schema, load_schema
from dissim_cli.tables.opening import TableSource, is_path, open_table
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.table import Table

_MOST_NAMES_READ, _ROWS_READ = 100, 10
_NO_QUANTITIES = frozenset(("id", "contact", "code", "serial", "unit"))


def infer_schema(
    source: TableSource, measure_name: str | None, presence: bool, notes: Notes
) -> tuple[TableSource, Schema]:
    """The table, opened if that is safe, and its schema. Doubtful guesses become notes."""
    table = None if is_path(source) else open_table(source, ReadOptions())
    measure = find_measure(measure_name or "gower")
    if table and _is_all_numbers(table, measure):
        if schema := _for_numbers(table, measure, presence, notes):
            return table, schema
    draft = draft_schema(table or source, DraftOptions(measure=measure_name, keeps_index=True))
    for note in draft.notes():
        notes.add(note)
    schema = load_schema(draft.schema())
    # A draft for a measure of counts has made presences of its numbers already.
    return table or source, replace(schema, presence=presence and measure.family == "counts")


def _is_all_numbers(table: Table, measure: Measure) -> bool:
    """Whether it is an array, or a frame of numbers that need no closer look."""
    if not table.cells.holds_numbers(own_columns(table)):
        return False
    if isinstance(table.index, range):
        return True
    if measure.family == "mixed":
        return _are_measurements(table)
    return _NO_QUANTITIES.isdisjoint(map(role_of, table.headers[:_MOST_NAMES_READ]))


def _are_measurements(table: Table) -> bool:
    """Whether a draft is sure to make each column plain `numeric`."""
    headers = table.headers[: len(own_columns(table))]
    if (values := stored_values(table)) is None or values.dtype.kind != "f":
        return False
    if len(set(headers) - {""}) < len(headers) or any(map(role_of, headers)):
        return False
    tops, ends = values[:, :_ROWS_READ], np.array(extremes(values))
    is_plain = (tops > np.floor(tops)).any(axis=1) & (ends[0] < ends[1])
    return bool(is_plain.all() and np.isfinite(ends).all() and not are_suspect(ends).any())


def _for_numbers(table: Table, measure: Measure, presence: bool, notes: Notes) -> Schema | None:
    if measure.family != "counts" or presence:
        return _all_columns_as("numeric")
    if (values := stored_values(table)) is None:
        return None
    if are_binary(values):
        return _all_columns_as("asymmetric_binary")
    if what_it_reads(measure) == "labels":
        return _all_columns_as("nominal")
    notes.add(f"{measure.name} reads any number above 0 as a presence")
    return _all_columns_as("asymmetric_binary", above=0)


@cache
def _all_columns_as(kind: str, **options: float) -> Schema:
    return load_schema({"missing": [], "columns": {"*": {"type": kind, **options}}})
