"""Columns of two states."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import model_validator

from dissim_cli.arrays import Ints
from dissim_cli.attributes.base import Field, Profile, Scaling
from dissim_cli.attributes.features import Flags
from dissim_cli.attributes.labels import Labelled, Labels, loosen, normalise
from dissim_cli.attributes.numbers import read_numbers
from dissim_cli.errors import InputError
from dissim_cli.options import Texts
from dissim_cli.text import listing, number, quote, yaml_entry

BINARY_WORDS = [
    ("1", "0"),
    ("true", "false"),
    ("yes", "no"),
    ("y", "n"),
    ("t", "f"),
    ("present", "absent"),
    ("positive", "negative"),
]


def binary_words(labels: Iterable[str]) -> tuple[str, str] | None:
    """The words for presence and absence that all the labels are among, if any."""
    folded = {label.casefold() for label in labels}
    return next((words for words in BINARY_WORDS if folded <= set(words)), None)


@dataclass(frozen=True)
class States:
    cells: Labels
    present: list[bool] | None
    """Which labels mean presence, where that is known."""

    def two_labels(self) -> Labels:
        """Absence and presence, each named by its labels."""
        if self.present is None:
            return self.cells
        sides = sorted(set(self.present))
        flagged = list(zip(self.cells.labels, self.present, strict=True))
        names = [
            "/".join(label or "blank" for label, flag in flagged if flag == side) for side in sides
        ]
        return Labels(names, self.cells.recoded([sides.index(flag) for flag in self.present]))

    def take(self, rows: Ints) -> "States":
        return States(self.cells.take(rows), self.present)


@dataclass(frozen=True)
class KnownStates:
    labels: list[str]
    present: list[bool]
    oriented: bool


class Binary(Labelled[States, KnownStates]):
    scale_type = KnownStates
    takes_any_label = False

    present: Texts = ()
    absent: Texts = ()

    @model_validator(mode="after")
    def _no_overlap(self) -> Self:
        if both := set(map(normalise, self.present)) & set(map(normalise, self.absent)):
            raise ValueError(f"{quote(min(both))} is both `present` and `absent`")
        if "" in self.present:
            raise ValueError("`present` needs a label; an empty cell can only mean absence")
        return self

    def parse(self, field: Field) -> States:
        present, absent = list(map(normalise, self.present)), list(map(normalise, self.absent))
        cells = self.read_labels(field, present + absent, markers="missing")
        rest = [label for label in cells.labels if label not in present + absent]
        key = loosen if self.match == "loose" else str.casefold
        named = [label for label in present + absent if label]
        if words := binary_words(map(key, rest + named)):
            # The schema may turn the words round, as in `present: no`.
            yes = words[any(key(p) == words[1] for p in present) or words[0] in map(key, absent)]
            return States(cells, [key(label) == yes for label in cells.labels])

        self.refuse_lookalikes(cells, field, present + absent)
        room = 2 - bool(present) - bool(absent)
        if len(rest) > room:
            raise self._refuse_third(field, cells, rest, room)
        if present:
            return States(cells, [label in present for label in cells.labels])
        return States(cells, [label not in absent for label in cells.labels] if absent else None)

    def _refuse_third(self, field: Field, cells: Labels, rest: list[str], room: int) -> InputError:
        counts = dict(zip(cells.labels, cells.counts().tolist(), strict=True))
        firsts = dict(
            zip(
                cells.labels,
                np.unique(cells.codes, return_index=True)[1][-len(counts) :],
                strict=True,
            )
        )
        ranked = sorted(rest, key=lambda label: (-counts[label], firsts[label]))
        third = min(ranked[room:], key=firsts.__getitem__)
        states = listing([*self.present, *self.absent, *ranked[:room]])
        return field.refuse_cells(
            cells.codes == cells.labels.index(third),
            f"is a third value in a binary column, beside {states}",
            {"recode": {**self.recode, third[:200]: (*ranked[:room], *self.absent)[-1]}},
            field.as_missing(third),
            yaml_entry(field.name, "nominal"),
        )

    def fit(self, cells: States, field: Field, scaling: Scaling) -> KnownStates:
        labels = cells.cells.labels
        if cells.present is None:
            return KnownStates(labels, [at == 0 for at in range(len(labels))], oriented=False)
        return KnownStates(labels, cells.present, oriented=True)

    def encode(self, cells: States, field: Field, scale: KnownStates) -> Flags:
        present = cells.present
        if present is None or not scale.oriented:
            present = self._as_in_reference(cells.cells, field, scale)
        flags = cells.cells.recoded(present)
        return Flags(
            name=field.name,
            weight=self.weight,
            seen=flags >= 0,
            absent=flags == 0 if isinstance(self, AsymmetricBinary) else None,
            present=flags > 0,
            oriented=scale.oriented,
        )

    def _as_in_reference(self, cells: Labels, field: Field, scale: KnownStates) -> list[bool]:
        self.refuse_lookalikes(cells, field, scale.labels)
        key = loosen if self.match == "loose" else str
        states = {key(label): flag for label, flag in zip(scale.labels, scale.present, strict=True)}
        for at, label in enumerate(cells.labels):
            if key(label) not in states:
                if not (free := {False, True} - set(states.values())):
                    complaint = f"is a third value, beside the reference's {listing(scale.labels)}"
                    recode = {"recode": {**self.recode, label[:200]: scale.labels[0]}}
                    raise field.refuse_cells(cells.codes == at, complaint, recode)
                states[key(label)] = min(free)
                field.note(f"the reference lacks the label {quote(label)}")
        return [states[key(label)] for label in cells.labels]

    def profile(self, cells: States) -> Profile:
        profile = cells.cells.profile()
        if cells.present is not None:
            profile["present"] = int(cells.cells.counts()[np.array(cells.present, bool)].sum())
        return profile


class SymmetricBinary(Binary):
    """0 if two cells are equal, else 1."""

    name = "symmetric_binary"


class AsymmetricBinary(Binary):
    """0 if both are present, 1 if one is. Two absences are skipped."""

    name = "asymmetric_binary"

    above: float | None = None

    @model_validator(mode="after")
    def _counts_or_labels(self) -> Self:
        if self.above is not None and (self.present or any(self.absent) or self.recode):
            raise ValueError("`above` reads numbers, so it takes no labels beside it")
        return self

    def parse(self, field: Field) -> States:
        if self.above is not None:
            values, limit = read_numbers(field), number(self.above)
            codes = np.where(np.isnan(values), -1, values > self.above)
            if self.blank_is_absence:
                codes[field.column.blanks()] = 0
            return States(Labels([f"{limit} or less", f"above {limit}"], codes), [False, True])
        states = super().parse(field)
        if states.present is None:
            labels = states.cells.labels
            raise field.refuse(
                f"dissim cannot tell which of {listing(labels)} means presence.",
                *({"present": label[:200]} for label in labels),
                *([{"present": labels[0][:200], "absent": ""}] if len(labels) == 1 else []),
            )
        return states

    def fit(self, cells: States, field: Field, scaling: Scaling) -> KnownStates:
        one_value = len(cells.cells.labels) == 1 or (
            self.above is not None and np.count_nonzero(cells.cells.counts()) == 1
        )
        if one_value and field.markers is None and not self.absent:
            if (blanks := field.column.blanks()).any():
                raise field.refuse(
                    "its filled cells all mean the same, so its empty ones may mean absent or "
                    "missing.",
                    {"absent": ""},
                    {"missing": [""]},
                    row=int(np.argmax(blanks)),
                )
        return super().fit(cells, field, scaling)
