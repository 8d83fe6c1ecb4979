"""The columns that an attribute reads in one table, and how it reports on them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from dissim_cli.arrays import Mask
from dissim_cli.attributes.conventions import ParseConventions
from dissim_cli.errors import InputError, Problem
from dissim_cli.frozen import frozen
from dissim_cli.tables.column import Column
from dissim_cli.tables.listed import ListedCells
from dissim_cli.tables.source import Source
from dissim_cli.tables.stores import ArrowCells
from dissim_cli.tables.table import Table
from dissim_cli.text import plural, quote, yaml_entry

T = TypeVar("T")
Fix = str | Mapping[str, object]
"""A line of text, or the options to change in the attribute's entry."""

_MARKERS = ("NA", "N/A", "NaN", "null", "?", "#N/A")
BUILT_IN_MARKERS = tuple({form for m in _MARKERS for form in (m, m.lower(), m.upper())})
MOST_PROBLEMS = 1000


class Declared(Protocol):
    @property
    def strip(self) -> Sequence[str]: ...

    def declaration(self, **changes: object) -> dict[str, Any]: ...


@dataclass(frozen=True)
class ColumnProblem(Problem):
    """Keeps its fixes as data too, so that those of many columns can be made into one."""

    column: str = ""
    declared: Mapping[str, Any] = field(default_factory=dict, compare=False)
    remedies: Sequence[Fix] = field(default=(), compare=False)


@dataclass
class Findings:
    """What one step of work on a field has noticed, beside its result."""

    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Each with the names of the columns that it is about."""
    decimal_marks: set[str] = field(default_factory=set)
    """Of the columns that allow only one."""
    date_orders: dict[str, str] = field(default_factory=dict)
    new_labels: dict[str, int] = field(default_factory=dict)
    """The codes given to labels that the reference lacks."""


@frozen(eq=False)
class Field:
    """One attribute with its source columns, or a run of like attributes with a column each."""

    names: Sequence[str]
    attribute: Declared
    table: Table
    positions: Sequence[int]
    markers: tuple[str, ...] | None = None
    """What the schema declares to be missing, or None if it is silent."""
    decimal: str | None = None
    expected: ParseConventions = field(default_factory=ParseConventions)
    """The reference's conventions."""
    is_reference: bool = False
    """Whether the scale was fitted on these very cells."""
    findings: Findings = field(default_factory=Findings)

    @property
    def name(self) -> str:
        return self.names[0]

    @cached_property
    def column(self) -> Column:
        """The first."""
        return self.table.column(self.positions[0])

    @property
    def markers_in_force(self) -> tuple[str, ...]:
        """For cells in which a built-in marker cannot be a value, such as numbers and dates."""
        return BUILT_IN_MARKERS if self.markers is None else self.markers

    def part(self, columns: int | slice) -> "Field":
        """Some of the source columns."""
        if len(self.positions) == 1:
            return self
        part = slice(columns, columns + 1) if isinstance(columns, int) else columns
        names = self.names[part] if len(self.names) > 1 else self.names
        return replace(self, names=names, positions=self.positions[part])

    def with_cells(self, cells: Any) -> "Field":
        """With an Arrow array in place of its one column, row for row."""
        table = Table(self.table.source, [self.column.header], len(cells), ArrowCells([cells]))
        return replace(self, table=table, positions=[0])

    def stacked(self) -> "Field | None":
        """Its columns end to end, as one. An error on that names no true row."""
        if (cells := self.table.cells.stacked(self.positions)) is None:
            return None
        source = Source(self.table.source.name, zero_is_absence=self.table.source.zero_is_absence)
        table = Table(source, [self.name], len(cells), ArrowCells([cells]))
        return replace(self, names=self.names[:1], table=table, positions=[0], findings=Findings())

    def each_column(
        self, work: Callable[["Field", int], T], columns: Iterable[int] | None = None
    ) -> list[T]:
        """Work on each source column alone, or on some, and report the errors of all together."""
        results, problems = [], []
        for at in range(len(self.positions)) if columns is None else columns:
            try:
                results.append(work(self.part(int(at)), int(at)))
            except InputError as error:
                problems += error.unworded
                if len(problems) >= MOST_PROBLEMS:
                    break
        if problems:
            raise InputError(*problems)
        return results

    def forbid(self, bad: Mask, refuse: Callable[["Field", Mask], InputError]) -> None:
        """`bad` is columns by rows. `refuse` gives the error for a column and its bad cells."""

        def stop(column: Field, at: int) -> None:
            raise refuse(column, bad[at])

        if bad.any():
            self.each_column(stop, np.flatnonzero(bad.any(axis=1)))

    def note(self, remark: str, columns: Mask | None = None) -> None:
        """Columns with the same remark share one note. By default it is about all."""
        if columns is None:
            self.findings.remarks[remark] += self.names
        elif columns.any():
            chosen = np.flatnonzero(columns).tolist()
            self.findings.remarks[remark] += [self.names[at] for at in chosen]

    def refuse(self, message: str, *fixes: Fix, row: int | None = None) -> InputError:
        lines = [
            fix
            if isinstance(fix, str)
            else yaml_entry(self.name, self.attribute.declaration(**fix))
            for fix in fixes
        ]
        header = self.table.headers[self.positions[0]]
        where, declared = self.table.source.where(row, header), self.attribute.declaration()
        return InputError(ColumnProblem(message, where, tuple(lines), self.name, declared, fixes))

    def refuse_cells(self, bad: Mask, complaint: str, *fixes: Fix) -> InputError:
        """Name the first bad cell, and count the rest."""
        row, others = int(np.argmax(bad)), int(bad.sum()) - 1
        more = f" ({plural(others, 'more cell')} too)" if others else ""
        return self.refuse(f"{quote(self.column.text_at(row))} {complaint}{more}.", *fixes, row=row)

    def refuse_values(self, bad: Mask, complaint: str, *fixes: Fix) -> InputError:
        """As `refuse_cells`, and offer to take the first bad cell as missing."""
        first = self.column.text_at(int(np.argmax(bad)))
        return self.refuse_cells(bad, complaint, *fixes, self.as_missing(first))

    def as_missing(self, *texts: str) -> Fix:
        return {"missing": [*(self.markers or ()), *(text[:200] for text in texts)]}

    def refuse_repeats(self) -> None:
        """For a type that cannot sum or average the cells that a long table lists twice."""
        store = self.table.cells.holding(self.positions)
        if isinstance(store, ListedCells) and store.select(self.positions).repeats_a_cell():
            raise self.refuse(
                "a cell is listed more than once, and `repeats` merges only numbers.",
                yaml_entry(self.name, {"type": "asymmetric_binary", "above": 0}),
                "remove the repeated lines",
            )

    def refuse_type(self) -> InputError:
        kind = self.attribute.declaration()["type"]
        message = f"a {kind} attribute cannot be read from {self.column.type_name}."
        other = {"list": "set", "instant": "datetime"}.get(self.column.kind, "ignore")
        return self.refuse(message, yaml_entry(self.name, other))
