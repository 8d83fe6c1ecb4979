"""Opening a table as a schema describes it, in the shape that the schema's columns refer to."""

import re

from dissim_cli.errors import Problems, refusal
from dissim_cli.schema.headers import Headers
from dissim_cli.schema.model import Schema
from dissim_cli.tables.long import from_long
from dissim_cli.tables.objects import ONE_ROW
from dissim_cli.tables.opening import TableSource, is_path, open_table
from dissim_cli.tables.read_options import ReadOptions, is_pattern
from dissim_cli.tables.shapes import LongOptions, ReshapedSource, TransposeOptions
from dissim_cli.tables.table import Table
from dissim_cli.text import fold, quote

_NUMBERED = re.compile(r"column_\d+")
"""What the reader calls a field that neither the file nor the schema names."""


def read_table(source: TableSource, schema: Schema) -> Table:
    """A table that has its shape already is left as it is."""
    options = read_options_for(schema) if is_path(source) else ReadOptions(csv=schema.csv)
    table = open_table(source, options)
    _refuse_doubtful_footer(table)
    if isinstance(table.source, ReshapedSource):
        return table
    if schema.long:
        return _from_long(table, schema, schema.long)
    if schema.transpose and table.source is not ONE_ROW:  # which is one sample as it stands
        return _transposed(table, schema, schema.transpose)
    return table


def named_columns(schema: Schema) -> list[str]:
    """The columns that the schema's entries read, patterns among them."""
    return [
        source
        for name, attribute in schema.columns.items()
        for source in (attribute.sources(name) if attribute else (name,))
    ]


def numbers_its_fields(schema: Schema) -> bool:
    """Whether a file with no header has the fields column_1, column_2..., for a pattern to fit."""
    return not schema.csv.header and "*" in "".join(named_columns(schema))


def read_options_for(schema: Schema) -> ReadOptions:
    identifier = schema.settings.id
    if schema.transpose:
        names = ["*", *schema.transpose.ignore] * schema.csv.header
        return ReadOptions(names, schema.csv, identifier)
    names = (
        [*filter(None, (schema.long.column, schema.long.value))]
        if schema.long
        else named_columns(schema)
    )
    if identifier and fold(identifier) not in map(fold, names):
        names.insert(0, identifier)
    if not schema.long and numbers_its_fields(schema):
        if all(is_pattern(name) or _NUMBERED.fullmatch(name) for name in names):
            return ReadOptions((), schema.csv, identifier)
        raise refusal(
            "with `header: false` the schema names each field in order, so it takes no pattern.",
            "beside a pattern, call the fields column_1, column_2 and so on",
            where=schema.document.where("csv", "header"),
        )
    return ReadOptions(list(dict.fromkeys(names)), schema.csv, identifier)


def _refuse_doubtful_footer(table: Table) -> None:
    if count := table.source.doubtful_footer:
        row, columns = table.rows - count, table.columns(range(min(len(table.headers), 5)))
        text = next(filter(None, (column.text_at(row) for column in columns)), "")
        raise refusal(
            f"the row that starts with {quote(text)} looks like a total or a footnote.",
            f"csv: {{footer_rows: {count}}}   (to leave it out)",
            "csv: {footer_rows: 0}   (if it is data)",
            where=table.source.where(row),
        )


def _from_long(table: Table, schema: Schema, options: LongOptions) -> Table:
    headers, where, problems = Headers(table), schema.document.where, Problems()
    with problems.gather():
        id_at = headers.require(schema.settings.id or "", where("id"))
    with problems.gather():
        column_at = headers.require(options.column, where("long", "column"))
    with problems.gather():
        value_at = headers.require(options.value, where("long", "value")) if options.value else None
    problems.raise_any()
    return from_long(table, id_at, column_at, value_at, options)


def _transposed(table: Table, schema: Schema, options: TransposeOptions) -> Table:
    from dissim_cli.tables.transposed import transposed

    headers, ignored = Headers(table), list[int]()
    for name in options.ignore:
        if is_pattern(name) and not headers.has(name):
            ignored += headers.fitting(name)
        else:
            asked_by = schema.document.where("transpose", "ignore")
            ignored += headers.all(name) or [headers.require(name, asked_by)]
    return transposed(table, ignored)
