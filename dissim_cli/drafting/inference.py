"""The schema of a table that comes with none."""

from dataclasses import replace
from functools import cache

from dissim_cli.drafting.arrays import are_binary, own_columns, stored_values
from dissim_cli.drafting.draft import DraftOptions, draft_schema
from dissim_cli.drafting.measures import what_it_reads
from dissim_cli.drafting.roles import role_of
from dissim_cli.errors import Notes
from dissim_cli.measuring.catalogue import find_measure
from dissim_cli.measuring.record import Measure
from dissim_cli.schema.model import Schema, load_schema
from dissim_cli.tables.opening import TableSource, is_path, open_table
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.table import Table

_MOST_NAMES_READ = 100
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
    """Whether it is an array, or a frame of numbers under a measure that takes just one type."""
    if not isinstance(table.index, range):
        roles = map(role_of, table.headers[:_MOST_NAMES_READ])
        if measure.family == "mixed" or not _NO_QUANTITIES.isdisjoint(roles):
            return False
    return table.cells.holds_numbers(own_columns(table))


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
