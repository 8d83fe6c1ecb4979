"""Columns of two states."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from dissim_cli.arrays import Array, Ints, Mask
from dissim_cli.attributes.base import Profile, Scaling
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.labels import Labelled, Labels, loosen, normalise
from dissim_cli.attributes.numbers import blank_cells, read_numbers
from dissim_cli.attributes.parallel import run_all
from dissim_cli.attributes.sparse_runs import listed_cells, read_listed
from dissim_cli.attributes.states import BinaryCells, SparseStates, States
from dissim_cli.blocks.labels import Flags
from dissim_cli.blocks.sparse import SparseFlags
from dissim_cli.blocks.sparse_array import SparseArray
from dissim_cli.errors import InputError
from dissim_cli.frozen import frozen
from dissim_cli.options import Texts
from dissim_cli.tables import arrow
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


@frozen
class KnownStates:
    labels: list[str]
    present: list[bool]
    oriented: bool


class Binary(Labelled[BinaryCells, list[KnownStates]]):
    scale_type = KnownStates
    stacks = True
    skips_shared_absence: ClassVar[bool] = False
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

    def parse(self, field: Field) -> BinaryCells:
        field.refuse_repeats()
        listed = listed_cells(field)
        if states := self._listed_states(*listed) if listed else self._stored_states(field):
            return BinaryCells([states])
        calls = [partial(self._parts, field.part(b)) for b in field.table.batches(len(field.names))]
        return BinaryCells([part for parts in run_all(calls, field.table.rows) for part in parts])

    def _parts(self, field: Field) -> list[States]:
        stacked = field.stacked() if len(field.names) > 1 else None
        if stacked and (states := self._shared_states(stacked)):
            return [_in_columns(states, len(field.names))]
        return field.each_column(lambda column, at: _in_columns(self._states(column), 1))

    def _listed_states(self, places: SparseArray, cells: Field) -> SparseStates | None:
        """None unless the labels mean the same in every column, and 0 means absence."""
        states = self._shared_states(cells)
        if not (states and states.present):
            return None
        codes, zero = states.cells.codes[:-1], int(states.cells.codes[-1])
        if zero < 0 or states.present[zero]:
            return None
        listed = places.with_values(codes - np.float64(zero))
        return SparseStates(states.present, all_labels=states.labels, unlisted=zero, listed=listed)

    def _stored_states(self, field: Field) -> States | None:
        """For booleans, or 0 and 1, that NumPy holds: the rules are applied to each value once."""
        stored = field.table.cells.numbers(field.positions)
        if stored is None or not (stored.dtype == bool or ((stored == 0) | (stored == 1)).all()):
            return None
        codes = stored.astype(bool, copy=False).view(np.int8)
        occurring = np.arange(codes.min(), codes.max() + 1).astype(stored.dtype)
        if not (states := self._shared_states(field.with_cells(arrow.from_numpy(occurring)))):
            return None
        cells = Labels(["0", "1"], codes).recoded(np.resize(states.cells.codes, 2))
        return States(Labels(states.cells.labels, cells), states.present)

    def _shared_states(self, field: Field) -> States | None:
        """For the cells of several columns, if their labels mean the same in all of them."""
        try:
            states = self._states(field)
        except InputError:  # reading the columns one by one finds where
            return None
        return None if states.present is None else states

    def _states(self, field: Field) -> States:
        present, absent = list(map(normalise, self.present)), list(map(normalise, self.absent))
        cells = self.read_labels(field, present + absent, markers="missing")
        if field.table.source.zero_is_absence and "0" in cells.labels and "0" not in present:
            return self._with_zero_as_absence(field, cells, present, absent)
        return self._sides(field, cells, present, absent)

    def _with_zero_as_absence(
        self, field: Field, cells: Labels, present: list[str], absent: list[str]
    ) -> States:
        """What a long table does not list is absent, in whatever words it lists the rest."""
        at = cells.labels.index("0")
        others = Labels(cells.labels, np.where(cells.codes == at, -1, cells.codes)).used()
        sides = self._sides(field, others, present, absent).present
        if sides is None:
            return self._sides(field, cells, present, ["0"])
        return States(cells, [*sides[:at], False, *sides[at:]])

    def _sides(self, field: Field, cells: Labels, present: list[str], absent: list[str]) -> States:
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

    def fit(self, cells: BinaryCells, field: Field, scaling: Scaling) -> list[KnownStates]:
        scales = []
        for part in cells.parts:
            labels = part.labels
            present = part.present or [at == 0 for at in range(len(labels))]
            known = KnownStates(labels, present, oriented=part.present is not None)
            scales += [known] * part.shape[0]
        return scales

    def encode(self, cells: BinaryCells, field: Field, scale: list[KnownStates]) -> Flags:
        oriented, parts = np.array([known.oriented for known in scale]), list[Array]()

        def as_in_reference(part: States, known: list[KnownStates], column: Field, at: int) -> Ints:
            if part.present is not None and known[at].oriented:
                return part.column(at).recoded(part.present)
            labels = part.column(at).used()
            return labels.recoded(self._as_in_reference(labels, column, known[at]))

        for part, columns, span in cells.within(field):
            if part.present is not None and not field.is_reference:
                self._refuse_new_label(part, columns, scale[span])
            if isinstance(part, SparseStates) and oriented.all():  # it is the only part
                return SparseFlags(
                    names=field.names,
                    weight=self.weight,
                    cells=part.presences(),
                    oriented=oriented,
                    is_asymmetric=self.skips_shared_absence,
                )
            if part.present is not None and oriented[span].all():
                parts.append(part.cells.recoded(part.present))
            else:
                parts.append(
                    np.array(columns.each_column(partial(as_in_reference, part, scale[span])))
                )
        flags = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return Flags(
            names=field.names,
            weight=self.weight,
            observed=flags >= 0,
            absent=flags == 0 if self.skips_shared_absence else None,
            present=flags > 0,
            oriented=oriented,
        )

    def _refuse_new_label(self, part: States, field: Field, scale: list[KnownStates]) -> None:
        """Beside `present: smoker` any one other label is absence, but only one in both tables."""
        declared = {*map(normalise, (*self.present, *self.absent))}
        declared |= {"0"} if field.table.source.zero_is_absence else set()
        if not (self.present or self.absent) or declared.issuperset(part.labels):
            return
        own = [label for label in part.labels if label not in declared]

        def check(column: Field, at: int) -> None:
            known = [label for label in scale[at].labels if label not in declared]
            if not known or (binary_words(own) and binary_words(known)):  # as yes/no and 1/0 are
                return
            for label in (label for label in own if loosen(label) not in map(loosen, known)):
                if (bad := part.column(at).codes == part.labels.index(label)).any():
                    raise self._third_beside(column, bad, label, scale[at], known[0])

        differing = [at for at, known in enumerate(scale) if not set(known.labels).issuperset(own)]
        field.each_column(check, differing)

    def _third_beside(
        self, field: Field, bad: Mask, label: str, scale: KnownStates, like: str
    ) -> InputError:
        complaint = f"is a third value, beside the reference's {listing(scale.labels)}"
        return field.refuse_values(bad, complaint, {"recode": {**self.recode, label[:200]: like}})

    def _as_in_reference(self, cells: Labels, field: Field, scale: KnownStates) -> list[bool]:
        self.refuse_lookalikes(cells, field, scale.labels)
        key = loosen if self.match == "loose" else str
        states = {key(label): flag for label, flag in zip(scale.labels, scale.present, strict=True)}
        for at, label in enumerate(cells.labels):
            if key(label) not in states:
                if not (free := {False, True} - set(states.values())):
                    bad = cells.codes == at
                    raise self._third_beside(field, bad, label, scale, scale.labels[0])
                states[key(label)] = min(free)
                field.note(f"the reference lacks the label {quote(label)}")
        return [states[key(label)] for label in cells.labels]

    def profiles(self, cells: BinaryCells) -> Iterator[Profile]:
        for part in cells.parts:
            first = part.column(0)
            for counts in part.counts():
                profile = first.profile_of(counts, part.shape[1])
                if part.present is not None:
                    profile["present"] = int(counts[np.array(part.present, bool)].sum())
                yield profile

    def column_scales(self, scale: list[KnownStates]) -> Iterator[KnownStates]:
        return iter(scale)

    def joined_scales(self, scales: Sequence[KnownStates]) -> list[KnownStates]:
        return list(scales)


def _in_columns(states: States, count: int) -> States:
    return States(
        Labels(states.cells.labels, states.cells.codes.reshape(count, -1)), states.present
    )


class SymmetricBinary(Binary):
    """0 if two cells are equal, else 1."""

    name = "symmetric_binary"


class AsymmetricBinary(Binary):
    """0 if both are present, 1 if one is. Two absences are skipped."""

    name = "asymmetric_binary"
    skips_shared_absence = True

    above: float | None = None

    @model_validator(mode="after")
    def _counts_or_labels(self) -> Self:
        if self.above is not None and (self.present or any(self.absent) or self.recode):
            raise ValueError("`above` reads numbers, so it takes no labels beside it")
        return self

    @property
    def may_hold_counts(self) -> bool:
        return self.above == 0

    def parse(self, field: Field) -> BinaryCells:
        if self.above is None:
            return super().parse(field)
        names = [f"{number(self.above)} or less", f"above {number(self.above)}"]
        if self.above >= 0 and (cells := read_listed(field, self.blank_is_absence)) is not None:
            listed = cells.with_values((cells.values > self.above) - 1.0 * np.isnan(cells.values))
            states = SparseStates([False, True], all_labels=names, unlisted=0, listed=listed)
            return BinaryCells([states])
        values = read_numbers(field)
        codes = (values > self.above).view(np.int8) - np.isnan(values)
        if self.blank_is_absence:
            codes[blank_cells(field)] = 0
        return BinaryCells([States(Labels(names, codes), [False, True])])

    def _states(self, field: Field) -> States:
        states = super()._states(field)
        if states.present is None:
            labels = states.cells.labels
            raise field.refuse(
                f"dissim cannot tell which of {listing(labels)} means presence.",
                *({"present": label[:200]} for label in labels),
                *([{"present": labels[0][:200], "absent": ""}] if len(labels) == 1 else []),
            )
        return states

    def fit(self, cells: BinaryCells, field: Field, scaling: Scaling) -> list[KnownStates]:
        if field.markers is None and not self.absent:
            for part, columns, _ in cells.within(field):
                if not isinstance(part, SparseStates):  # where absence is a 0, and no blank
                    _refuse_doubtful_blanks(part.cells.codes, columns)
        return super().fit(cells, field, scaling)


def _refuse_doubtful_blanks(codes: Ints, field: Field) -> None:
    if codes.min() >= 0:
        return
    highest = codes.max(axis=1, keepdims=True)
    one_value = ((codes == highest) | (codes < 0)).all(axis=1, keepdims=True) & (highest >= 0)
    if (one_value & (codes < 0)).any():
        field.forbid(
            one_value & blank_cells(field),
            lambda column, blanks: column.refuse(
                "its filled cells all mean the same, so its empty ones may mean absent or missing.",
                {"absent": ""},
                {"missing": [""]},
                row=int(np.argmax(blanks)),
            ),
        )
