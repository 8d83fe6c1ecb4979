"""A table read by a schema: its IDs, and each attribute's parsed cells."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dissim_cli.arrays import Ints
from dissim_cli.attributes.base import Attribute, Profile
from dissim_cli.attributes.conventions import ParseConventions
from dissim_cli.attributes.field import Field, Findings
from dissim_cli.attributes.parallel import run_all
from dissim_cli.errors import Notes, Problems, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.doubts import refuse_doubtful_blank_rows
from dissim_cli.jobs.ids import Ids, read_ids
from dissim_cli.jobs.label_memo import LabelMemo
from dissim_cli.jobs.like_errors import raise_merged
from dissim_cli.schema.binding import Binding, Run, bind, bind_query, columns_read
from dissim_cli.schema.headers import Headers
from dissim_cli.schema.model import Schema
from dissim_cli.schema.reading import read_table
from dissim_cli.tables.column import Column
from dissim_cli.tables.long import with_columns
from dissim_cli.tables.opening import TableSource
from dissim_cli.tables.stripping import stripped
from dissim_cli.tables.table import Table
from dissim_cli.text import listing, plural, printable, quote, spelling_among, suggestion

_MOST_NAMED = 50
_LEAST_TOGETHER = 16


class ParsedRun(NamedTuple):
    attribute: Attribute[Any, Any]
    field: Field
    cells: Any


@frozen(eq=False)
class Dataset:
    table: Table
    ids: Ids
    runs: Sequence[ParsedRun]

    @property
    def rows(self) -> int:
        return self.ids.count

    @property
    def names(self) -> list[str]:
        """Of the attributes."""
        return list(self._places)

    def attribute(self, name: str) -> Attribute[Any, Any]:
        return self._places[name][0].attribute

    def field(self, name: str) -> Field:
        run, at = self._places[name]
        return run.field.part(at) if len(run.field.names) > 1 else run.field

    def parse(self, name: str) -> Any:
        """One attribute's cells, in every row of the table."""
        return self.attribute(name).parse(replace(self.field(name), findings=Findings()))

    def cell(self, name: str, row: int) -> str:
        """As it stands in the table."""
        columns = self.table.columns(self.field(name).positions)
        return ", ".join(column.text_at(row) for column in columns)

    def attribute_named(self, name: str, asked_by: str) -> str:
        """The schema's spelling of a name."""
        if (found := spelling_among(name, self._places)) is None:
            near = suggestion(name, self.names[:2000])
            raise refusal(
                f"{asked_by} names {quote(name)}, which is no attribute in the schema.{near}"
            )
        return found

    def column(self, name: str, asked_by: str) -> Column:
        """Any column of the table, declared or not."""
        return self.table.column(Headers(self.table).require(name, asked_by))

    def conventions(self) -> ParseConventions:
        found = [run.field.findings for run in self.runs]
        marks = self.table.decimal_marks.union(*(part.decimal_marks for part in found))
        orders = sorted(order for part in found for order in part.date_orders.items())
        return ParseConventions(min(marks, default=None), dict(orders))

    def provenance(self) -> dict[str, Any]:
        # The name alone, so that the same job gives the same bytes from any folder.
        source = self.table.source
        return {
            "file": printable(Path(source.name).name),
            "sha256": source.sha256,
            "rows": self.rows,
        }

    def part(self, rows: Ints) -> "Dataset":
        """The parsed cells of some rows, to profile or to fit scales on."""
        # With `markers` settled, fitting does not look back at the table's blank cells.
        runs = [
            ParsedRun(
                attribute,
                replace(field, markers=field.markers or ()),
                cells[..., rows] if isinstance(cells, np.ndarray) else cells.take(rows),
            )
            for attribute, field, cells in self.runs
        ]
        return Dataset(self.table, Ids(len(rows)), runs)

    def profiles(self) -> Iterator[tuple[str, Profile]]:
        """Each attribute's, made as it is asked for."""
        for attribute, field, cells in self.runs:
            declared = {"type": attribute.name, "weight": attribute.weight}
            for name, profile in zip(field.names, attribute.profiles(cells), strict=True):
                yield name, declared | profile

    @cached_property
    def _places(self) -> dict[str, tuple[ParsedRun, int]]:
        return {name: (run, at) for run in self.runs for at, name in enumerate(run.field.names)}


def read_dataset(
    source: TableSource,
    schema: Schema,
    notes: Notes,
    expected: ParseConventions | None = None,
    reference: Sequence[Run] | None = None,
    memo: LabelMemo | None = None,
) -> Dataset:
    """For a table that is compared with another, the last three are the other's."""
    table = read_table(source, schema)
    if schema.long and reference is not None:
        table = with_columns(table, columns_read(reference))
    if reference is None:
        binding = bind(schema, table, beside_reference=expected is not None)
    else:
        binding = bind_query(schema, table, reference)
    runs = binding.runs
    note_remarks(notes, table)
    if undeclared := binding.undeclared:
        names = listing(undeclared, _MOST_NAMED)
        _note(notes, table, f"left out {plural(len(undeclared), 'undeclared column')}: {names}")

    ids = [] if binding.id_position is None else [binding.id_position]
    table = table.prefetched(chain(ids, *(run.positions for run in runs)))
    problems, expected = Problems(), expected or ParseConventions()
    with problems.gather():
        refuse_doubtful_blank_rows(table, runs, schema)
    with problems.gather():
        identifiers = _ids(table, binding)
    with problems.gather():
        parsed = _parse(runs, table, schema, expected, memo or LabelMemo())
    raise_merged(problems, schema)
    note_findings(notes, table, (run.field.findings for run in parsed))
    return Dataset(table, identifiers, parsed)


def _ids(table: Table, binding: Binding) -> Ids:
    if table.index is not None and binding.id_position in (None, table.row_names):
        return Ids(table.rows, index=table.index)
    if binding.id_position is None:
        return Ids(table.rows)
    return read_ids(table.column(binding.id_position))


def _parse(
    runs: Sequence[Run], table: Table, schema: Schema, expected: ParseConventions, memo: LabelMemo
) -> list[ParsedRun]:
    def field_of(run: Run) -> Field:
        attribute, names, positions = run
        markers = schema.settings.missing if attribute.missing is None else attribute.missing
        cells = stripped(table, attribute.strip)
        return Field(names, attribute, cells, positions, markers, schema.csv.decimal, expected)

    ready: dict[str, Any] = {}
    for joined in _like_columns(runs, table):
        parts = joined.attribute.parse_together(field_of(joined))
        ready.update(zip(joined.names, parts or (), strict=False))

    def parse(run: Run) -> ParsedRun:
        field = field_of(run)
        if (cells := ready.get(field.name)) is None:
            # The parser works on a copy, so that the text that it has fetched is not kept.
            cells = memo.result(
                "parse", field, field.findings, lambda: run.attribute.parse(copy(field))
            )
        return ParsedRun(run.attribute, field, cells)

    return run_all([partial(parse, run) for run in runs], table.rows)


def _like_columns(runs: Sequence[Run], table: Table) -> Iterator[Run]:
    """Batches of many neighbours that one entry declares, though each is a run of its own."""
    if len(runs) < _LEAST_TOGETHER:
        return
    single = (run for run in runs if len(run.positions) == 1)
    for _, group in groupby(single, lambda run: id(run.attribute)):
        alike = list(group)
        for batch in map(alike.__getitem__, table.batches(len(alike))):
            if len(batch) >= _LEAST_TOGETHER:
                names, positions = [r.names[0] for r in batch], [r.positions[0] for r in batch]
                yield Run(batch[0].attribute, names, positions)


def note_remarks(notes: Notes, table: Table) -> None:
    """Pass on what the table's reader skipped or assumed."""
    for remark in table.source.remarks:
        _note(notes, table, remark)


def note_findings(notes: Notes, table: Table, findings: Iterable[Findings]) -> None:
    """One note for all the columns that share a remark."""
    remarks: dict[str, list[str]] = {}
    for part in findings:
        for remark, names in part.remarks.items():
            remarks.setdefault(remark, []).extend(names)
    for remark, names in remarks.items():
        _note(
            notes, table, f"column{'s' * (len(names) > 1)} {listing(names, _MOST_NAMED)}: {remark}"
        )


def _note(notes: Notes, table: Table, remark: str) -> None:
    notes.add(f"{Path(table.source.where()).name}: {remark}")
