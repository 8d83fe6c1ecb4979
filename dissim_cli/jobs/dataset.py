"""A table read by a schema: its IDs, and each attribute's parsed cells."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.arrays import Ints
from dissim_cli.attributes.base import Field, Profile
from dissim_cli.attributes.conventions import ParseConventions
from dissim_cli.attributes.numbers import read_numbers
from dissim_cli.attributes.tallies import blanks_may_be_zeros
from dissim_cli.attributes.types.binary import AsymmetricBinary
from dissim_cli.attributes.types.numeric import Numeric
from dissim_cli.errors import Notes, Problems, refusal
from dissim_cli.jobs.ids import Ids, read_ids
from dissim_cli.schema.binding import Binding, Headers, bind, read_options_for
from dissim_cli.schema.model import Schema
from dissim_cli.tables.column import Column
from dissim_cli.tables.opening import TableSource, open_table
from dissim_cli.tables.table import Table
from dissim_cli.text import fold, listing, plural, printable, quote, suggestion

_MOST_NAMED = 50
_LEAST_PARALLEL_ROWS = 50_000


@dataclass
class Dataset:
    table: Table
    fields: dict[str, Field]
    cells: dict[str, Any]
    ids: Ids
    remarks: "Remarks"

    @property
    def rows(self) -> int:
        return self.table.rows

    def conventions(self) -> ParseConventions:
        marks = self.table.decimal_marks.union(*(f.marks_read for f in self.fields.values()))
        orders = {k: v for f in self.fields.values() for k, v in f.date_orders.items()}
        return ParseConventions(min(marks, default=None), dict(sorted(orders.items())))

    def attribute_named(self, name: str, asked_by: str) -> str:
        """The schema's spelling of a name."""
        found = [known for known in self.fields if known == name] or [
            known for known in self.fields if fold(known) == fold(name)
        ]
        if not found:
            near = suggestion(name, self.fields)
            raise refusal(
                f"{asked_by} names {quote(name)}, which is no attribute in the schema.{near}"
            )
        return found[0]

    def column(self, name: str, asked_by: str) -> Column:
        """Any column of the table, declared or not."""
        return self.table.columns([Headers(self.table).require(name, asked_by)])[0]

    def provenance(self) -> dict[str, Any]:
        # The name alone, so that the same job gives the same bytes from any folder.
        return {
            "file": printable(Path(self.table.source.name).name),
            "sha256": self.table.source.sha256,
            "rows": self.rows,
        }

    def rename(self, old: str, new: str) -> None:
        self.fields[new], self.cells[new] = (
            replace(self.fields.pop(old), name=new),
            self.cells.pop(old),
        )

    def part(self, rows: Ints) -> "Dataset":
        """The cells of some rows, to profile or to fit scales on. It makes no notes."""
        cells = {
            name: own[..., rows] if isinstance(own, np.ndarray) else own.take(rows)
            for name, own in self.cells.items()
        }
        remarks = Remarks(self.table, Notes())
        fields = {
            name: replace(f, remark=remarks.add, markers=()) for name, f in self.fields.items()
        }
        return Dataset(self.table, fields, cells, Ids(len(rows)), remarks)

    def cell(self, name: str, row: int) -> str:
        """As it stands in the table."""
        return ", ".join(column.text_at(row) for column in self.fields[name].columns)

    def profiles(self) -> dict[str, Profile]:
        return {
            name: {"type": field.attribute.name, "weight": field.attribute.weight}
            | field.attribute.profile(self.cells[name])
            for name, field in self.fields.items()
        }


class Remarks:
    """Turns remarks on a table's columns into notes, one for all the columns that share it."""

    def __init__(self, table: Table, notes: Notes) -> None:
        self._table, self._notes = table, notes
        self._columns: dict[str, list[str]] = defaultdict(list)

    def add(self, column: str, remark: str) -> None:
        self._columns[remark].append(column)

    def note(self, remark: str) -> None:
        self._notes.add(f"{Path(self._table.source.where()).name}: {remark}")

    @contextmanager
    def gathered(self) -> Iterator[None]:
        yield
        for remark, columns in self._columns.items():
            self.note(f"column{'s' * (len(columns) > 1)} {listing(columns, _MOST_NAMED)}: {remark}")
        self._columns.clear()


def read_dataset(
    source: TableSource, schema: Schema, notes: Notes, reference: ParseConventions | None = None
) -> Dataset:
    """`reference` is given for a table that is compared with another."""
    table = open_table(source, read_options_for(schema))
    _refuse_doubtful_footer(table)
    binding = bind(schema, table, beside_reference=reference is not None)
    remarks = Remarks(table, notes)
    for remark in table.source.remarks:
        remarks.note(remark)
    if binding.undeclared:
        names = listing(binding.undeclared, _MOST_NAMED)
        remarks.note(f"left out {plural(len(binding.undeclared), 'undeclared column')}: {names}")

    wanted = {at for _, positions in binding.attributes.values() for at in positions}
    positions = sorted(wanted if binding.id_position is None else wanted | {binding.id_position})
    columns = dict(zip(positions, table.columns(positions), strict=True))
    dataset, problems = Dataset(table, {}, {}, Ids(table.rows), remarks), Problems()
    with problems.gather():
        _refuse_doubtful_blank_rows(table, binding, schema)
    if binding.id_position is not None:
        with problems.gather():
            dataset.ids = read_ids(columns[binding.id_position])
    for name, (attribute, sources) in binding.attributes.items():
        markers = schema.settings.missing if attribute.missing is None else attribute.missing
        own = [columns[at] for at in sources]
        field = Field(
            name,
            attribute,
            table,
            sources,
            own,
            markers,
            schema.csv.decimal,
            remarks.add,
            {},
            reference or ParseConventions(),
        )
        dataset.fields[name] = field
    for name, cells in _parsed(dataset.fields, table.rows).items():
        with problems.gather():
            dataset.cells[name] = cells()
    problems.raise_any()
    return dataset


def _parsed(fields: dict[str, Field], rows: int) -> dict[str, Callable[[], Any]]:
    """Each call gives a column's cells, or raises. Long columns are parsed side by side."""
    calls = {name: partial(field.attribute.parse, field) for name, field in fields.items()}
    if rows < _LEAST_PARALLEL_ROWS:
        return dict(calls)
    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        return {name: pool.submit(call).result for name, call in calls.items()}


def as_presence(schema: Schema) -> Schema:
    """The schema with its numeric columns read as present above 0."""

    def presence_of(entry: Numeric) -> AsymmetricBinary:
        given = entry.declaration()
        kept = {key: given[key] for key in ("weight", "missing", "absent") if key in given}
        return AsymmetricBinary(above=0, **kept)

    columns = {
        name: presence_of(entry) if isinstance(entry, Numeric) else entry
        for name, entry in schema.columns.items()
    }
    if columns == schema.columns:
        raise refusal("--presence reads numeric columns as present or absent, and there are none.")
    return replace(schema, columns=columns)


def refuse_doubtful_zeros(dataset: Dataset) -> None:
    """For a measure of counts, where skipping blanks that are zeros would hide every difference."""
    fields = [
        field
        for field in dataset.fields.values()
        if isinstance(field.attribute, Numeric) or getattr(field.attribute, "above", None) == 0
        if field.markers is None and field.attribute.weight and not field.attribute.blank_is_absence
    ]
    if dataset.table.source.is_text and any(field.column.blanks().any() for field in fields):
        if blanks_may_be_zeros([f.column for f in fields], [read_numbers(f) for f in fields]):
            raise refusal(
                "its counts have many blanks and no 0, so a blank may mean 0 or missing.",
                'declare them as {type: numeric, absent: ""}   (if a blank is 0)',
                'missing: [""]   (if it is missing)',
                where=dataset.table.source.where(),
            )


def _refuse_doubtful_footer(table: Table) -> None:
    if count := table.source.doubtful_footer:
        text = table.columns([0])[0].text_at(table.rows - count)
        raise refusal(
            f"the row that starts with {quote(text)} looks like a total or a footnote.",
            f"csv: {{footer_rows: {count}}}   (to leave it out)",
            "csv: {footer_rows: 0}   (if it is data)",
            where=table.source.where(table.rows - count),
        )


def _refuse_doubtful_blank_rows(table: Table, binding: Binding, schema: Schema) -> None:
    ticked = [name for name, (entry, _) in binding.attributes.items() if entry.blank_is_absence]
    if ticked and table.source.blank_lines and schema.csv.blank_rows is None:
        raise refusal(
            f"this row is blank. As a blank in {quote(ticked[0])} means absence, it may be a row "
            "with nothing ticked, or no row at all.",
            "csv: {blank_rows: keep}",
            "csv: {blank_rows: skip}",
            where=f"{table.source.where()}, {table.source.line_word} {table.source.blank_lines[0]}",
        )
