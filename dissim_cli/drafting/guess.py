"""A guess at a column's entry, and its trial by the attribute's own parser."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import Any

from dissim_cli.arrays import Floats
from dissim_cli.attributes.base import Scaling
from dissim_cli.attributes.field import BUILT_IN_MARKERS, Field
from dissim_cli.attributes.numbers import read_numbers
from dissim_cli.attributes.types import attribute_types
from dissim_cli.drafting.roles import is_register
from dissim_cli.errors import InputError
from dissim_cli.frozen import frozen
from dissim_cli.schema.model import IGNORE
from dissim_cli.tables.stripping import stripped
from dissim_cli.tables.table import Table
from dissim_cli.text import listing, plural

_SPELLING = ("missing", "match", "strip")


@frozen(eq=False)
class Guess:
    """Columns that were judged together share one."""

    type: str
    options: Mapping[str, Any] = field(default_factory=dict)
    doubts: Sequence[str] = ()
    could_be_id: bool = False
    numbers: "NumberFacts | None" = None
    """For cells that are quantities, whatever their type here, as a measure may need another."""
    labels: frozenset[str] = frozenset()
    """Where they are few, and might be some levels of a scale."""
    otherwise: "Guess | None" = None
    """How to compare an ignored column if the table has nothing else."""

    @property
    def is_compared(self) -> bool:
        return self.type != IGNORE

    def entry(self) -> Any:
        return {"type": self.type, **self.options} if self.options else self.type

    def adding(self, options: Mapping[str, Any], *doubts: str) -> "Guess":
        return replace(self, options={**self.options, **options}, doubts=[*self.doubts, *doubts])

    def retyped(self, kind: str, doubt: str | None = None, *kept: str) -> "Guess":
        """With the options and doubts that are about reading the cells, and not about the type."""
        options = {key: value for key, value in self.options.items() if key in (*_SPELLING, *kept)}
        doubts = [doubt, *(doubt for doubt in self.doubts if " read as " in doubt)]
        return Guess(kind, options, list(filter(None, doubts)))


Groups = list[tuple[list[int], Guess]]
"""Columns, by position, with the guess that they share."""


def ignored(reason: str, otherwise: Guess | None = None, could_be_id: bool = False) -> Guess:
    return Guess(IGNORE, doubts=[reason], could_be_id=could_be_id, otherwise=otherwise)


@frozen
class NumberFacts:
    """What it takes to read some cells as numbers, and what those numbers are like."""

    words: Sequence[str] = ()
    """For missing cells, the built-in ones among them."""
    sentinels: Mapping[float, int] = field(default_factory=dict)
    """Numbers for missing cells, each with its count if that is known."""
    options: Mapping[str, Any] = field(default_factory=dict)
    doubts: Sequence[str] = ()
    whole: bool = False
    has_negatives: bool = False
    has_zeros: bool = False
    has_blanks: bool = False
    is_binary: bool = False
    are_merged: bool = False
    """As the repeated cells of a long table are, which leaves them no labels."""
    is_amount: bool = True
    """Unlike a year or a latitude."""

    def keeping_counts(self) -> "NumberFacts":
        """Among many counts, one may be 999 by chance."""
        kept = {s: n for s, n in self.sentinels.items() if s < 0 or (s > 9000 and n > 1)}
        return replace(self, sentinels=kept)

    def as_type(self, kind: str, *doubts: str, **options: Any) -> Guess:
        odd = [word for word in self.words if word not in BUILT_IN_MARKERS]
        sentinels = [int(s) if s % 1 == 0 and abs(s) < 1e16 else s for s in self.sentinels]
        if odd or sentinels or (self.words and kind == "nominal"):
            options["missing"] = [*self.words, *sentinels]
        own = [f"{listing(odd)} read as missing; mend the cells if that is wrong"] * bool(odd)
        if sentinels:
            named, count = " and ".join(map(str, sentinels)), sum(self.sentinels.values())
            named += f" ({plural(count, 'cell')})" * (count > 0)
            own.append(f"{named} read as missing, as a sentinel; if it is real, remove it")
        options = {**self.options, **options}
        return Guess(kind, options, [*doubts, *self.doubts, *own], numbers=self)


@frozen
class Trial:
    """Reads a table's columns as a schema would."""

    table: Table
    decimal: str | None

    @cached_property
    def is_register(self) -> bool:
        return is_register(self.table.headers)

    def numbers(self, positions: Sequence[int], guess: Guess | None = None) -> Floats | None:
        """Columns by rows, or None if any cell is no number."""
        try:
            return read_numbers(self.field(guess or Guess("numeric"), positions))
        except InputError:
            return None

    def confirms(self, guess: Guess, positions: Sequence[int]) -> bool:
        """Columns of a type that is read one at a time must all have the labels of the first."""
        if not guess.is_compared:
            return True
        stacks = attribute_types()[guess.type].stacks
        source = self.field(guess, positions if stacks else positions[:1])
        attribute: Any = source.attribute
        try:
            attribute.fit(attribute.parse(source), source, Scaling("range", gower=True))
        except InputError:
            return False
        return True

    def first_confirmed(self, guesses: Iterable[Guess], positions: Sequence[int]) -> Guess | None:
        return next((guess for guess in guesses if self.confirms(guess, positions)), None)

    def field(self, guess: Guess, positions: Sequence[int]) -> Field:
        options = dict(guess.options)
        if "missing" in options:
            options["missing"] = list(map(str, options["missing"]))
        attribute = attribute_types()[guess.type].model_validate(options)
        table, names = stripped(self.table, attribute.strip), [""] * len(positions)
        return Field(names, attribute, table, positions, attribute.missing, self.decimal)
