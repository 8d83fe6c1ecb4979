"""Matching a schema's entries to a table's columns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from dissim_cli.attributes.base import Attribute
from dissim_cli.attributes.types.nominal import Nominal
from dissim_cli.errors import Problems, refusal
from dissim_cli.frozen import frozen
from dissim_cli.schema.headers import Headers
from dissim_cli.schema.model import Schema
from dissim_cli.tables.read_options import is_pattern, precedence
from dissim_cli.tables.table import Table
from dissim_cli.text import fold, listing, quote, yaml_entry


class Run(NamedTuple):
    """Like attributes with a column each, or else one attribute with its source columns."""

    attribute: Attribute[Any, Any]
    names: list[str]
    positions: list[int]


@frozen
class Binding:
    runs: list[Run]
    """In the order of the schema, with patterns expanded."""
    id_position: int | None
    undeclared: list[str]


def bind(schema: Schema, table: Table, beside_reference: bool = False) -> Binding:
    """Beside a reference, a table may lack the columns that the schema ignores."""
    return _Binder(schema, table).bind(beside_reference)


def bind_query(schema: Schema, table: Table, reference: Sequence[Run]) -> Binding:
    """With the reference's runs. Queries mostly have one header, so the last binding is kept."""
    key = table.headers, table.row_names, reference
    if (last := schema.last_binding.get("query")) and last[0] == key:
        binding: Binding = last[1]
        return binding
    binding = bind(schema, table, beside_reference=True)
    binding = replace(binding, runs=align(binding.runs, reference, table))
    schema.last_binding["query"] = key, binding
    return binding


def in_runs(entries: Iterable[Run]) -> list[Run]:
    """Join neighbours that are declared alike, and part those whose type takes one at a time."""
    runs: list[Run] = []
    for attribute, names, positions in entries:
        if not attribute.stacks and len(names) != 1:
            runs += [
                Run(attribute, [name], [at]) for name, at in zip(names, positions, strict=True)
            ]
        elif attribute.stacks and runs and _alike(runs[-1].attribute, attribute):
            runs[-1].names.extend(names)
            runs[-1].positions.extend(positions)
        elif names:
            runs.append(Run(attribute, list(names), list(positions)))
    return runs


def _alike(first: Attribute[Any, Any], second: Attribute[Any, Any]) -> bool:
    return first is second or first == second


def columns_read(runs: Sequence[Run]) -> list[str]:
    """By name. Those that an attribute gathers by a pattern are left out."""
    return [
        source
        for attribute, names, _ in runs
        for name in names
        for source in attribute.sources(name)
        if not (attribute.gathers and is_pattern(source))
    ]


def align(runs: list[Run], reference: Sequence[Run], table: Table) -> list[Run]:
    """A table's runs as the reference has them, since a pattern may find columns in any order."""
    if [run.names for run in runs] == [run.names for run in reference]:
        return [
            known._replace(positions=run.positions)
            for run, known in zip(runs, reference, strict=True)
        ]
    sources = {
        name: run.positions if len(run.names) == 1 else [run.positions[at]]
        for run in runs
        for at, name in enumerate(run.names)
    }
    expected = {name for run in reference for name in run.names}
    spelling = {fold(name): name for name in expected - sources.keys()}
    for name in sorted(sources.keys() - expected):
        if fold(name) in spelling:
            sources[spelling.pop(fold(name))] = sources.pop(name)
    if odd := sorted(expected ^ sources.keys()):
        raise refusal(
            f"it {'has' if odd[0] in sources else 'lacks'} this column, "
            "unlike the reference, and a pattern fits it.",
            "give both tables the column, or declare it `ignore`",
            where=table.source.where(column=odd[0]),
        )
    return [
        run._replace(positions=[at for name in run.names for at in sources[name]])
        for run in reference
    ]


class _Binder:
    def __init__(self, schema: Schema, table: Table) -> None:
        self._schema, self._table = schema, table
        self._headers, self._problems = Headers(table), Problems()
        self._owners: dict[int, str] = {}
        """The entry that names each column outright."""
        self._positions: dict[str, list[int]] = {}
        """Of each entry's columns."""

    def bind(self, beside_reference: bool) -> Binding:
        schema, table = self._schema, self._table
        patterns = self._bind_names(beside_reference)
        if (
            not self._owners
            and not patterns
            and table.source.header_line
            and len(schema.columns) > 2
        ):
            raise refusal(
                f"no row near the top names any of {listing(list(schema.columns), 3)}. The first "
                f"holds {listing(table.headers, 3)}.",
                "csv: {skip_rows: N}   (if the header is further down)",
                "csv: {header: false}   (if there is none)",
                where=table.source.where_header(),
            )
        id_position = table.row_names if table.row_names not in self._owners else None
        if schema.settings.id is not None and not schema.long:  # which has used it already
            with self._problems.gather():
                id_position = self._headers.require(schema.settings.id, schema.document.where("id"))
        taken = {*self._owners, *([] if id_position is None else [id_position])}
        self._bind_patterns(patterns, taken)
        patterned = {name for _, name in patterns}
        entries = [
            self._entry(name, attribute, name in patterned and not attribute.gathers)
            for name, attribute in schema.columns.items()
            if attribute and name in self._positions
        ]
        entries += self._also_read(entries, taken)
        undeclared = self._undeclared(taken)
        self._problems.raise_any()
        runs = [
            run._replace(attribute=run.attribute.completed_from(table, run.positions[0]))
            for run in in_runs(entries)
        ]
        return Binding(runs, id_position, undeclared)

    def _bind_names(self, beside_reference: bool) -> list[tuple[str, str]]:
        """Returns the patterns, each with the name of its entry."""
        headers, owners, patterns = self._headers, self._owners, []
        for name, attribute in self._schema.columns.items():
            sources = attribute.sources(name) if attribute else (name,)
            if sources == (name,) or (attribute and attribute.gathers):
                own = [text for text in sources if is_pattern(text) and not headers.has(text)]
                patterns += [(pattern, name) for pattern in own]
                sources = tuple(text for text in sources if text not in own)
            if not sources:
                self._positions[name] = []
            elif attribute is None and (beside_reference or headers.has(name)):
                owners |= dict.fromkeys(headers.all(name), name)
            else:
                with self._problems.gather():
                    asked_by = self._schema.document.where("columns", name)
                    fixes = self._schema.document.lacking_column_fixes
                    positions = [headers.require(source, asked_by, *fixes) for source in sources]
                    rival = owners.get(positions[0])
                    if rival is not None and fold(rival) == fold(name):
                        message = f"{quote(rival)} and {quote(name)} name the same column."
                        raise refusal(message, "remove one of them", where=asked_by)
                    self._positions[name] = positions
                    owners |= dict.fromkeys(positions, name)
        return patterns

    def _bind_patterns(self, patterns: list[tuple[str, str]], taken: set[int]) -> None:
        for pattern, name in sorted(patterns, key=lambda entry: precedence(entry[0])):
            fitting = self._headers.fitting(pattern)
            free = [at for at in fitting if at not in taken] if taken else fitting
            self._positions.setdefault(name, []).extend(free)
            taken.update(fitting)
            attribute = self._schema.columns[name]
            if attribute and not (free if attribute.gathers else fitting):
                asked_by = self._schema.document.where("columns", name)
                message = f"no column fits {quote(pattern)}, which {asked_by} names."
                self._problems.add(message, where=self._table.source.where_header())

    def _entry(self, name: str, attribute: Attribute[Any, Any], is_pattern: bool) -> Run:
        positions = self._positions[name]
        if not is_pattern:
            return Run(attribute, [name], positions)
        names = list(map(self._table.headers.__getitem__, positions))
        self._require_unique(names)
        for header in sorted(self._schema.columns.keys() & names):
            self._problems.add(
                f"the column {quote(header)} has the name of another attribute.",
                "rename the attribute",
                where=self._table.source.where_header(),
            )
        return Run(attribute, names, positions)

    def _also_read(self, entries: list[Run], taken: set[int]) -> list[Run]:
        extra = []
        for name in dict.fromkeys(self._schema.also_read):
            with self._problems.gather():
                if not any(name in entry.names for entry in entries):
                    at = self._headers.require(name, "the command")
                    if not any(at in entry.positions for entry in entries):
                        extra.append(Run(Nominal(weight=0), [name], [at]))
                        taken.add(at)
        return extra

    def _undeclared(self, taken: set[int]) -> list[str]:
        headers = self._table.headers
        if len(taken) == len(headers):
            return []
        free = [at for at in range(len(headers)) if at not in taken]
        self._require_unique(headers[at] for at in free if headers[at])
        undeclared = [headers[at] or f"(unnamed column {at + 1})" for at in free]
        if self._schema.settings.other_columns == "error":
            self._problems.add(
                f"the schema forbids other columns, "
                f"and does not declare {listing(undeclared, 50)}.",
                yaml_entry(undeclared[0], "ignore"),
                where=self._table.source.where_header(),
            )
        return undeclared

    def _require_unique(self, names: Iterable[str]) -> None:
        for name in names if self._headers.may_repeat else ():
            with self._problems.gather():
                self._headers.find(name)
