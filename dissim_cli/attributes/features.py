"""Encoded columns: the few shapes that all attribute types come down to, and measures take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints, Mask

EARTH_RADIUS_KM = 6371.0088


@dataclass(frozen=True, kw_only=True)
class Feature:
    """Every array in a feature runs over the table's rows along its last axis.

    `Numbers` and `Flags` may hold a block of columns, with one more axis in front.
    """

    kind: ClassVar[str] = "other"
    """What a measure's record calls it."""

    name: str
    weight: float
    seen: Mask
    """Where the cell is not missing."""
    absent: Mask | None = None
    """Where it holds nothing. Gower skips a pair of those."""
    far_outside: Mask | None = None
    """Where it lies more than one whole range outside the reference's range."""

    def take(self, rows: Ints) -> Self:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {key: v[..., rows] for key, v in values.items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)  # type: ignore[arg-type]

    def identity(self) -> Array:
        """A sortable key for each row, the same where two cells are, in any table."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Numbers(Feature):
    """Values stay raw, since scaling before subtracting would make equal gaps unequal."""

    kind = "number"

    values: Floats
    centre: float
    spread: float
    """0 for a column that is constant in the reference."""
    ordinal: bool = False

    def identity(self) -> Array:
        return _as_keys(self.values)

    def standardised(self) -> Floats:
        if self.spread == 0:
            return np.where(self.seen, self.values != self.centre, np.nan)
        return (self.values - self.centre) / self.spread


@dataclass(frozen=True, kw_only=True)
class Categories(Feature):
    kind = "category"

    codes: Ints
    """From 0, with -1 for a gap. Labels that the reference lacks come after its `states`."""
    states: int

    def identity(self) -> Array:
        return self.codes


@dataclass(frozen=True, kw_only=True)
class Indicators(Categories):
    """Categories that stand for one asymmetric binary for each state."""

    kind = "one_hot"


@dataclass(frozen=True, kw_only=True)
class Flags(Feature):
    kind = "flag"

    present: Mask
    oriented: bool = True
    """False for two labels of which neither is known to mean presence."""

    def identity(self) -> Array:
        return _as_keys(np.where(self.seen, self.present, np.nan))


@dataclass(frozen=True, kw_only=True)
class TiedRanks(Feature):
    """The first and last rank in each value's tie. Podani's gap is the space between two ties."""

    first: Floats
    last: Floats
    spread: float

    def identity(self) -> Array:
        return self.first


@dataclass(frozen=True, kw_only=True)
class Angles(Feature):
    values: Floats
    """From 0 up to the period."""
    period: float

    def identity(self) -> Array:
        return self.values


@dataclass(frozen=True, kw_only=True)
class Places(Feature):
    coordinates: Floats
    """x, y, z and height. On the globe the first three are a unit vector and height is in km."""
    on_globe: bool
    has_height: bool
    spread: float

    def identity(self) -> Array:
        return _as_keys(self.coordinates)


@dataclass(frozen=True)
class Bags:
    """Row i holds `items[starts[i]:starts[i + 1]]`, in order and each `counts` times."""

    starts: Ints
    items: Ints
    counts: Floats

    @cached_property
    def rows(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def total(self, per_entry: Array) -> Floats:
        return np.bincount(self.rows, per_entry, len(self.starts) - 1).astype(np.float64)

    def take(self, rows: Ints) -> "Bags":
        lengths = np.diff(self.starts)[rows]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        entries = np.repeat(self.starts[rows] - starts[:-1], lengths) + np.arange(starts[-1])
        return Bags(starts, self.items[entries], self.counts[entries])


@dataclass(frozen=True, kw_only=True)
class Sets(Feature):
    kind = "set"

    bags: Bags
    states: int
    """How many different items the reference has. Other items are numbered after those."""

    def take(self, rows: Ints) -> Self:
        return replace(super().take(rows), bags=self.bags.take(rows))

    def identity(self) -> Array:
        entries = np.stack([self.bags.items, self.bags.counts], axis=1)
        rows = zip(np.split(entries, self.bags.starts[1:-1]), self.seen, strict=True)
        return np.array([row.tobytes() if seen else b"?" for row, seen in rows], object)


@dataclass(frozen=True, kw_only=True)
class Multisets(Sets):
    kind = "multiset"


def _as_keys(values: Floats) -> Array:
    if values.ndim == 1:
        return values
    rows = np.nan_to_num(values.T, nan=np.inf) + 0.0  # one spelling of NaN, and of zero
    return np.array([row.tobytes() for row in rows], object)


def complete_rows(features: list[Feature]) -> Mask:
    return np.asarray(np.vstack([feature.seen for feature in features]).all(axis=0))


def take_rows(features: list[Feature], rows: Ints) -> list[Feature]:
    return [feature.take(rows) for feature in features]


def group_numbers(keys: Iterable[Sequence[Array]]) -> list[Ints]:
    """Number the rows of some tables alike where all their keys agree.

    Each item of `keys` is one column's keys, as an array for each table.
    """
    groups: Ints | int = 0
    for per_table in keys:
        own = np.unique(np.concatenate(per_table), return_inverse=True)[1]
        distinct, groups = np.unique(groups * len(own) + own, return_inverse=True)
        if len(distinct) == len(own):
            break
    return np.split(
        np.asarray(groups), np.cumsum([len(table) for table in per_table[:-1]], dtype=int)
    )
