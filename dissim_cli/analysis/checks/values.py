"""One attribute's values in DATA beside those in the reference, as ordered values or as labels."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints, Mask, count_codes
from dissim_cli.attributes.types.circular import Circular
from dissim_cli.attributes.types.ordinal import Ordinal
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.compositions import Compositions
from dissim_cli.blocks.labels import Categories, Flags
from dissim_cli.blocks.numbers import Angles, Numbers, TiedRanks
from dissim_cli.blocks.places import Places
from dissim_cli.blocks.sets import Sets
from dissim_cli.blocks.table import group_numbers
from dissim_cli.frozen import frozen
from dissim_cli.jobs.job import Job
from dissim_cli.text import quote

_EXAMPLES = 3
_LONGEST_NUMBER = 12


class Counts(NamedTuple):
    """How many rows of DATA and of the reference have each value."""

    mine: Ints
    theirs: Ints


@frozen(eq=False)
class Values(ABC):
    mine: Array
    theirs: Array
    word: Callable[[float], str]
    """A value, as the user knows it."""

    @property
    @abstractmethod
    def counts(self) -> Counts: ...

    @abstractmethod
    def unseen(self) -> Mask:
        """The rows of DATA that hold what the reference has never shown."""

    @abstractmethod
    def unseen_in_words(self) -> str: ...

    @abstractmethod
    def held_once(self) -> Mask:
        """The rows of DATA that would be unseen if DATA's other rows were the reference."""

    def _examples(self, values: Array) -> str:
        """The most frequent."""
        distinct, counts = np.unique(values, return_counts=True)
        chosen = distinct[np.argsort(-counts, kind="stable")[:_EXAMPLES]]
        more = f" and {len(distinct) - _EXAMPLES:,} more" * (len(distinct) > _EXAMPLES)
        return ", ".join(map(self.word, chosen.tolist())) + more


@frozen(eq=False)
class OrderedValues(Values):
    """NaN is missing."""

    part: str = ""
    """Which of the attribute's numbers these are, if it has several."""
    has_levels: bool = False
    """Whether they stand for labels, of which one inside the range can be new."""
    has_range: bool = True

    @cached_property
    def distinct(self) -> Floats:
        return self._tallied[0]

    @property
    def counts(self) -> Counts:
        return self._tallied[1]

    @cached_property
    def _tallied(self) -> tuple[Floats, Counts]:
        sides = [np.unique(v[~np.isnan(v)], return_counts=True) for v in (self.mine, self.theirs)]
        # A stable sort merges the two sorted runs in one pass.
        both = np.concatenate([values for values, _ in sides])
        order = np.argsort(both, kind="stable")
        merged = both[order]
        is_first = np.ones(len(merged), bool)
        is_first[1:] = merged[1:] != merged[:-1]
        places = np.empty(len(merged), np.int64)
        places[order] = np.cumsum(is_first) - 1
        counts = np.zeros((2, np.count_nonzero(is_first)), np.int64)
        split = len(sides[0][0])
        counts[0, places[:split]], counts[1, places[split:]] = sides[0][1], sides[1][1]
        return merged[is_first], Counts(*counts)

    @cached_property
    def _range(self) -> tuple[float, float]:
        return np.fmin.reduce(self.theirs), np.fmax.reduce(self.theirs)

    def unseen(self) -> Mask:
        if self.has_levels:
            return np.isin(self.mine, self.distinct[self.counts.theirs == 0])
        low, high = self._range
        inside = (low <= self.mine) & (self.mine <= high)
        return np.asarray(~inside & ~np.isnan(self.mine) & self.has_range)

    def unseen_in_words(self) -> str:
        examples, (low, high) = self._examples(self.mine[self.unseen()]), self._range
        if self.has_levels or np.isnan(low):
            return f"with a value that the reference lacks ({examples})"
        extent = f"{self.part} {self.word(low)} to {self.word(high)}".lstrip()
        return f"outside the reference's range of {extent} ({examples})"

    def held_once(self) -> Mask:
        held = np.flatnonzero(self.counts.mine)
        if not self.has_levels:
            held = np.concatenate([held[:1], held[-1:]]) if self.has_range else held[:0]
        return np.isin(self.mine, self.distinct[held[self.counts.mine[held] == 1]])


@frozen(eq=False)
class LabelValues(Values):
    """Codes from 0, and -1 where missing."""

    are_open: bool = False
    """Whether new ones are what the type is expected to bring, as with free text."""

    @cached_property
    def counts(self) -> Counts:
        states = int(max(self.mine.max(initial=0), self.theirs.max(initial=0))) + 1
        return Counts(count_codes(self.mine, states), count_codes(self.theirs, states))

    def rows_with(self, labels: Mask) -> Mask:
        return np.asarray(np.append(labels, False)[self.mine])

    def unseen(self) -> Mask:
        return self.rows_with((self.counts.theirs == 0) & (not self.are_open))

    def unseen_in_words(self) -> str:
        is_new = np.append(self.counts.theirs == 0, False)
        examples = self._examples(self.mine[is_new[self.mine]])
        return f"with a label that the reference lacks ({examples})"

    def held_once(self) -> Mask:
        return self.rows_with((self.counts.mine == 1) & (not self.are_open))


@frozen(eq=False, kw_only=True)
class ItemValues(LabelValues):
    """The items of sets, of which a row has any number."""

    holders: tuple[Ints, Ints]
    """The row of each item, in DATA and in the reference."""
    rows: int

    def rows_with(self, labels: Mask) -> Mask:
        return np.bincount(self.holders[0][labels[self.mine]], minlength=self.rows) > 0


def values_of(job: Job, name: str) -> list[Values]:
    """One for each number of the attribute: a place has two or three."""
    mine, theirs = job.data.attributes.column(name), job.reference.attributes.column(name)
    if isinstance(mine, Places):
        parts = job.data.attribute(name).sources(name)
        return _parts(parts, job.data.parse(name), job.reference.parse(name))
    if isinstance(mine, Compositions) and isinstance(theirs, Compositions):
        return _parts(_scale(job, name).names, mine.shares[0], theirs.shares[0])
    if isinstance(mine, Sets) and isinstance(theirs, Sets) and mine.kind != "text":
        items = mine.bags.items, theirs.bags.items
        holders = mine.bags.rows, theirs.bags.rows
        return [ItemValues(*items, partial(_item_word, job, name), holders=holders, rows=mine.rows)]
    x, y = _ordered(mine), _ordered(theirs)
    if x is not None and y is not None:
        attribute = job.data.attribute(name)
        has_levels = isinstance(attribute, Ordinal | Circular) and bool(attribute.levels)
        word = partial(_cell_word, job, name, (x, y), is_label=has_levels)
        return [OrderedValues(x, y, word, "", has_levels, has_range=not isinstance(mine, Angles))]
    codes = _codes(mine, theirs)
    word = partial(_cell_word, job, name, codes, is_label=True)
    return [LabelValues(*codes, word, are_open=not isinstance(mine, Categories | Flags))]


def _parts(names: Sequence[str], mine: Floats, theirs: Floats) -> list[Values]:
    parts = zip(mine, theirs, names, strict=True)
    return [OrderedValues(x, y, "{:.6g}".format, quote(name)) for x, y, name in parts]


def _scale(job: Job, name: str) -> Any:
    """Of an attribute that is a run by itself."""
    runs = zip(job.fitted.runs, job.fitted.scales, strict=True)
    return next(scale for run, scale in runs if run.names[0] == name)


def _ordered(column: Block) -> Floats | None:
    if isinstance(column, Numbers | Angles):
        return np.asarray(column.values[0])
    return column.first[0] if isinstance(column, TiedRanks) else None


def _codes(mine: Block, theirs: Block) -> tuple[Ints, Ints]:
    keys = [mine.identity(), theirs.identity()]
    x, y = keys if isinstance(mine, Categories | Flags) else group_numbers([keys])
    return np.where(mine.observed[0], x, -1), np.where(theirs.observed[0], y, -1)


def _cell_word(
    job: Job, name: str, values: tuple[Array, Array], value: float, is_label: bool
) -> str:
    """The text of a cell that holds the value, since a scale or a code means nothing to a user."""
    side = int((values[1] == value).any())
    text = (job.data, job.reference)[side].cell(name, int(np.argmax(values[side] == value)))
    try:
        number = float(text)
    except ValueError:
        return quote(text)
    return quote(text) if is_label else text if len(text) <= _LONGEST_NUMBER else f"{number:.6g}"


def _item_word(job: Job, name: str, code: float) -> str:
    known = _scale(job, name).labels
    return quote([*known, *job.data.new_labels[name]][int(code)])
