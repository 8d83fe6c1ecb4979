"""Matching a schema's entries to a table's columns."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from dissim_cli.attributes.base import Attribute
from dissim_cli.attributes.types.nominal import Nominal
from dissim_cli.errors import Problems, refusal
from dissim_cli.schema.model import Schema
from dissim_cli.tables.read_options import ReadOptions, is_pattern, pattern
from dissim_cli.tables.table import Table
from dissim_cli.text import fold, listing, quote, suggestion, yaml_entry


@dataclass(frozen=True)
class Binding:
    attributes: dict[str, tuple[Attribute[Any, Any], list[int]]]
    """Each attribute, patterns expanded, with the positions of the columns that it reads."""
    id_position: int | None
    undeclared: list[str]


class Headers:
    """Finds columns by name, ignoring case and outer spaces unless that makes two collide."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._positions: dict[str, list[int]] = defaultdict(list)
        for at, header in enumerate(table.headers):
            self._positions[fold(header)].append(at)

    def all(self, name: str) -> list[int]:
        alike = self._positions.get(fold(name), [])
        return [at for at in alike if self._table.headers[at] == name.strip()] or alike

    def find(self, name: str) -> int | None:
        found = self.all(name)
        if len(found) > 1:
            places = " and ".join(str(at + 1) for at in found[:2])
            raise refusal(
                f"the header {quote(name)} is repeated, in columns {places}.",
                "rename one of them",
                where=self._table.source.where_header(),
            )
        return found[0] if found else None

    def require(self, name: str, asked_by: str) -> int:
        if (at := self.find(name)) is None:
            headers = self._table.headers
            near = suggestion(name, headers[:2000]) or f" It has {listing(headers)}."
            message = f"there is no column {quote(name)}, which {asked_by} names.{near}"
            raise refusal(message, where=self._table.source.where_header())
        return at


def read_options_for(schema: Schema) -> ReadOptions:
    names = [
        source
        for name, attribute in schema.columns.items()
        for source in (attribute.sources(name) if attribute else (name,))
    ]
    if schema.settings.id and fold(schema.settings.id) not in map(fold, names):
        names.insert(0, schema.settings.id)
    if not schema.csv.header and "*" in "".join(names):
        raise refusal(
            "with `header: false` the schema names each field in order, so it takes no pattern.",
            where=schema.document.where("csv", "header"),
        )
    return ReadOptions(list(dict.fromkeys(names)), schema.csv)


def bind(schema: Schema, table: Table, beside_reference: bool = False) -> Binding:
    """Beside a reference, a table may lack the columns that the schema ignores."""
    headers, problems, document = Headers(table), Problems(), schema.document
    owners: dict[int, str] = {}
    exact: dict[str, list[int]] = {}
    patterns = []
    for name, attribute in schema.columns.items():
        sources = attribute.sources(name) if attribute else (name,)
        asked_by = document.where("columns", name)
        if sources == (name,) and is_pattern(name) and not headers.all(name):
            patterns.append(name)
        elif attribute is None and (beside_reference or headers.all(name)):
            owners |= dict.fromkeys(headers.all(name), name)
        else:
            with problems.gather():
                exact[name] = [headers.require(source, asked_by) for source in sources]
                rival = owners.get(exact[name][0])
                if rival is not None and fold(rival) == fold(name):
                    message = f"{quote(rival)} and {quote(name)} name the same column."
                    raise refusal(message, "remove one of them", where=asked_by)
                owners |= dict.fromkeys(exact[name], name)

    if not owners and not patterns and table.source.header_line and len(schema.columns) > 2:
        raise refusal(
            f"no row near the top names any of {listing(list(schema.columns), 3)}. The first "
            f"holds {listing(table.headers, 3)}.",
            "csv: {skip_rows: N}   (if the header is further down)",
            "csv: {header: false}   (if there is none)",
            where=table.source.where_header(),
        )
    id_position = table.row_names if table.row_names not in owners else None
    if schema.settings.id is not None:
        with problems.gather():
            id_position = headers.require(schema.settings.id, document.where("id"))
    free = [at for at in range(len(table.headers)) if at not in owners and at != id_position]
    matched: dict[str, list[int]] = {}
    # The pattern that spells out the most goes first, so that "*" takes only what is left.
    for name in sorted(patterns, key=lambda name: name.count("*") + name.count("?") - len(name)):
        fits = pattern(name).match
        matched[name] = [at for at in free if table.headers[at] and fits(fold(table.headers[at]))]
        free = sorted(set(free) - set(matched[name]))
        if schema.columns[name] and not any(fits(fold(header)) for header in table.headers):
            problems.add(
                f"no column fits {quote(name)}, which {document.where('columns', name)} names.",
                where=table.source.where_header(),
            )

    attributes = {}
    for name, attribute in schema.columns.items():
        if attribute is None:
            continue
        if name in exact:
            attributes[name] = attribute, exact[name]
        for at in matched.get(name, []):
            with problems.gather():
                header = table.headers[at]
                headers.find(header)
                if header in schema.columns and header != name:
                    message = f"the column {quote(header)} has the name of another attribute."
                    raise refusal(
                        message, "rename the attribute", where=table.source.where_header()
                    )
                attributes[header] = attribute, [at]
    read = {at for _, positions in attributes.values() for at in positions}
    for name in schema.also_read:
        with problems.gather():
            if name not in attributes and (at := headers.require(name, "the command")) not in read:
                attributes[name] = Nominal(weight=0), [at]
                free = [other for other in free if other != at]
    for at in free:
        with problems.gather():
            if table.headers[at]:
                headers.find(table.headers[at])
    undeclared = [table.headers[at] or f"(unnamed column {at + 1})" for at in free]
    if undeclared and schema.settings.other_columns == "error":
        problems.add(
            f"the schema forbids other columns, and does not declare {listing(undeclared, 50)}.",
            yaml_entry(undeclared[0], "ignore"),
            where=table.source.where_header(),
        )
    problems.raise_any()
    return Binding(attributes, id_position, undeclared)
