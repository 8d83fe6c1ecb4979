"""What every attribute type provides, and what it is given to work with."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from dataclasses import field as default
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from dissim_cli.arrays import Mask
from dissim_cli.attributes.conventions import ParseConventions
from dissim_cli.attributes.features import Feature
from dissim_cli.errors import InputError, refusal
from dissim_cli.options import NonNegative, Options, Texts
from dissim_cli.tables.column import Column
from dissim_cli.tables.table import Table
from dissim_cli.text import plural, quote, yaml_entry

Cells = TypeVar("Cells")
Scale = TypeVar("Scale")
Profile = dict[str, Any]
Fix = str | Mapping[str, object]

_MARKERS = ("NA", "N/A", "NaN", "null", "?", "#N/A")
BUILT_IN_MARKERS = tuple({form for m in _MARKERS for form in (m, m.lower(), m.upper())})


@dataclass(frozen=True)
class Scaling:
    """What the measure in use asks of the attributes."""

    default: str
    """The scale of a number that names none."""
    gower: bool


class Attribute(Options, Generic[Cells, Scale]):
    """A column's entry in the schema.

    `parse` reads one table's cells. `fit` learns a scale from the reference's cells, and `encode`
    puts any table's cells on that scale. A scale is a dataclass of JSON values, as models store it.
    Cells are an array with the rows on its last axis, or have a method `take(rows)`.
    """

    name: ClassVar[str]
    scale_type: ClassVar[Any]

    weight: NonNegative = 1.0
    missing: Texts | None = None

    def sources(self, name: str) -> tuple[str, ...]:
        """The table's columns that the attribute reads."""
        return (name,)

    @property
    def blank_is_absence(self) -> bool:
        return "" in (getattr(self, "absent", None) or ())

    def declaration(self, **changes: object) -> dict[str, Any]:
        """The entry as it would stand in a schema."""
        given = {
            option.alias or key: getattr(self, key)
            for key, option in type(self).model_fields.items()
            if key in self.model_fields_set and getattr(self, key) is not None
        }
        return {"type": self.name, **given, **changes}

    @abstractmethod
    def parse(self, field: "Field") -> Cells: ...

    @abstractmethod
    def fit(self, cells: Cells, field: "Field", scaling: Scaling) -> Scale: ...

    @abstractmethod
    def encode(self, cells: Cells, field: "Field", scale: Scale) -> Feature: ...

    @abstractmethod
    def profile(self, cells: Cells) -> Profile:
        """Frequency, location and spread, as fit the type. `missing` counts the gaps."""

    def scale_profile(self, scale: Scale) -> Profile:
        """What the summary says of the scale."""
        return {}


@dataclass(frozen=True)
class Field:
    """An attribute at work on one table."""

    name: str
    attribute: Attribute[Any, Any]
    table: Table
    positions: list[int]
    columns: list[Column]
    markers: tuple[str, ...] | None
    """What the schema declares to be missing, or None if it is silent."""
    decimal: str | None
    remark: Callable[[str, str], None]
    """Takes a column's name and a remark on it. Columns with the same remark share one note."""
    new_labels: dict[str, int]
    """The codes given so far to labels that the reference lacks, in this table or another."""
    expected: ParseConventions = default(default_factory=ParseConventions)
    marks_read: set[str] = default(default_factory=set)
    date_orders: dict[str, str] = default(default_factory=dict)

    @property
    def column(self) -> Column:
        return self.columns[0]

    @property
    def markers_in_force(self) -> tuple[str, ...]:
        """For cells in which a built-in marker cannot be a value, such as numbers and dates."""
        return BUILT_IN_MARKERS if self.markers is None else self.markers

    def note(self, remark: str) -> None:
        self.remark(self.name, remark)

    def refuse(self, message: str, *fixes: Fix, row: int | None = None) -> InputError:
        """A fix is a line of text, or the options to change in this attribute's entry."""
        lines = [
            fix
            if isinstance(fix, str)
            else yaml_entry(self.name, self.attribute.declaration(**fix))
            for fix in fixes
        ]
        return refusal(message, *lines, where=self.table.source.where(row, self.column.header))

    def refuse_cells(self, bad: Mask, complaint: str, *fixes: Fix) -> InputError:
        """Name the first bad cell, and count the rest."""
        row, others = int(np.argmax(bad)), int(bad.sum()) - 1
        more = f" ({plural(others, 'more cell')} too)" if others else ""
        return self.refuse(f"{quote(self.column.text_at(row))} {complaint}{more}.", *fixes, row=row)

    def as_missing(self, *texts: str) -> Fix:
        return {"missing": [*(self.markers or ()), *(text[:200] for text in texts)]}

    def refuse_type(self) -> InputError:
        message = f"a {self.attribute.name} attribute cannot be read from {self.column.type_name}."
        other = "set" if self.column.kind == "list" else "ignore"
        other = "datetime" if self.column.kind == "instant" else other
        return self.refuse(message, yaml_entry(self.name, other))
