"""What every attribute type provides."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

from dissim_cli.attributes.field import Field
from dissim_cli.blocks.base import Block
from dissim_cli.frozen import frozen
from dissim_cli.options import NonNegative, Options, Texts
from dissim_cli.tables.table import Table

Cells = TypeVar("Cells")
Scale = TypeVar("Scale")
Profile = dict[str, Any]


@frozen
class Scaling:
    """What the measure in use asks of the attributes."""

    default: str
    """The scale of a number that names none."""
    gower: bool


class Attribute(Options, Generic[Cells, Scale]):
    """A column's entry in the schema.

    `parse` reads one table's cells. `fit` learns a scale from the reference's cells, and `encode`
    puts any table's cells on that scale. Cells are an array with the rows on its last axis, or
    have a method `take(rows)`.
    """

    name: ClassVar[str]
    scale_type: ClassVar[Any]
    """One column's scale: a dataclass of JSON values, as models store it."""
    stacks: ClassVar[bool] = False
    """Whether the methods take a whole run of like columns at once, and not one at a time."""
    gathers: ClassVar[bool] = False
    """Whether its `sources` may be patterns, all of whose columns make the one attribute."""

    weight: NonNegative = 1.0
    missing: Texts | None = None
    strip: Texts = ()

    def sources(self, name: str) -> tuple[str, ...]:
        """The table's columns that the attribute reads."""
        return (name,)

    def completed_from(self, table: Table, position: int) -> Self:
        """With any options that the schema leaves open and the column's stored type gives."""
        return self

    @property
    def blank_is_absence(self) -> bool:
        return "" in (getattr(self, "absent", None) or ())

    @property
    def may_hold_counts(self) -> bool:
        return False

    def declaration(self, **changes: object) -> dict[str, Any]:
        """The entry as it would stand in a schema."""
        given = {
            option.alias or key: getattr(self, key)
            for key, option in type(self).model_fields.items()
            if key in self.model_fields_set and getattr(self, key) is not None
        }
        return {"type": self.name, **given, **changes}

    @abstractmethod
    def parse(self, field: Field) -> Cells: ...

    def parse_together(self, columns: Field) -> Sequence[Cells] | None:
        """For a type that does not stack: each column's cells, if one pass can give just what
        `parse` would give each alone."""
        return None

    @abstractmethod
    def fit(self, cells: Cells, field: Field, scaling: Scaling) -> Scale: ...

    @abstractmethod
    def encode(self, cells: Cells, field: Field, scale: Scale) -> Block: ...

    @abstractmethod
    def profiles(self, cells: Cells) -> Iterator[Profile]:
        """For each column: frequency, location and spread, as fit the type, and `missing`."""

    def scale_profile(self, scale: Any) -> Profile:
        """What the summary says of one column's scale."""
        return {}

    def column_scales(self, scale: Scale) -> Iterator[Any]:
        """A `scale_type` for each column."""
        yield scale

    def joined_scales(self, scales: Sequence[Any]) -> Scale:
        """The reverse of `column_scales`."""
        scale: Scale = scales[0]
        return scale
