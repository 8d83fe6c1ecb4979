"""The schema of a table that comes with none."""

from functools import cache

import numpy as np

from dissim_cli.arrays import Array
from dissim_cli.drafting.draft import draft_schema
from dissim_cli.drafting.guesses import names_an_id
from dissim_cli.errors import Notes
from dissim_cli.measuring.catalogue import find_measure
from dissim_cli.measuring.record import Measure
from dissim_cli.schema.document import parse_document, to_plain
from dissim_cli.schema.model import IGNORE, Schema, load_schema
from dissim_cli.tables.opening import TableSource, is_path, open_table
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.table import Table

_MOST_NAMES_READ = 100


def infer_schema(
    source: TableSource, measure_name: str | None, presence: bool, notes: Notes
) -> tuple[TableSource, Schema]:
    """The table, opened if that is safe, and its schema. Doubtful guesses become notes."""
    table = None if is_path(source) else open_table(source, ReadOptions())
    if table and (kind := _one_type(table, find_measure(measure_name or "gower"), presence)):
        return table, _all_columns_as(kind)
    draft = draft_schema(table or source, {})
    for doubt in draft.doubts:
        notes.add(doubt)
    schema = to_plain(parse_document(draft.text, "the draft").root)
    if table and table.index is not None and "id" in schema:  # the index holds the IDs
        schema["columns"][schema.pop("id")] = IGNORE
    return table or source, load_schema(schema)


def _one_type(table: Table, measure: Measure, presence: bool) -> str | None:
    """For an array, and for a frame of numbers under a measure that takes just one type."""
    if not isinstance(table.index, range):
        if measure.family == "mixed" or any(map(names_an_id, table.headers[:_MOST_NAMES_READ])):
            return None
    positions = range(len(table.headers) - (table.row_names is not None))
    if not table.cells.holds_numbers(positions):
        return None
    if measure.family != "counts" or presence:
        return "numeric"
    takes_labels = "category" in (measure.takes or ())
    are_codes = takes_labels and not _are_binary(table.cells.numbers(positions))
    return "nominal" if are_codes else "asymmetric_binary"


def _are_binary(values: Array | None) -> bool:
    if values is None or values.dtype == bool:
        return True
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


@cache
def _all_columns_as(kind: str) -> Schema:
    return load_schema({"missing": [], "columns": {"*": kind}})
