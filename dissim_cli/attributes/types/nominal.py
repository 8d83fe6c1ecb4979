"""Labels with no order."""

from collections.abc import Iterator
from typing import Literal

import pydantic

from dissim_cli.attributes.base import Profile, Scaling
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.labels import KnownLabels, Labelled, Labels, Levels
from dissim_cli.blocks.labels import Categories, Indicators
from dissim_cli.errors import InputError
from dissim_cli.options import NonNegative, Texts

MOST_ONE_HOT_STATES = 20_000


class Nominal(Labelled[Labels, KnownLabels]):
    """0 if two labels are equal, else 1."""

    name = "nominal"
    scale_type = KnownLabels

    weight: NonNegative | Literal["levels"] = 1.0  # type: ignore[assignment]
    levels: Levels | None = None
    absent: Texts = ()
    encoding: Literal["one_hot"] | None = pydantic.Field(default=None, alias="encode")

    def parse(self, field: Field) -> Labels:
        absences = [self.normalise(label) for label in self.absent]
        if absences and field.table.source.zero_is_absence:
            absences.append("0")
        levels = self.levels and list(dict.fromkeys([*self.levels, *filter(None, absences)]))
        cells = self.read_labels(field, absences, levels)
        self.refuse_lookalikes(cells, field, levels or absences)
        if len(absences) < 2:
            return cells
        # Several words for absence are one state.
        merged = [absences[0] if label in absences else label for label in cells.labels]
        places = {label: at for at, label in enumerate(dict.fromkeys(merged))}
        return Labels(list(places), cells.recoded([places[label] for label in merged]))

    def parse_together(self, columns: Field) -> list[Labels] | None:
        # Under these options, a column's own cells decide how its labels are spelt or ordered.
        if self.match == "loose" or self.absent or self.levels:
            return None
        try:
            columns.refuse_repeats()
            stacked = columns.stacked()
            return self.parse(stacked).split(len(columns.positions)) if stacked else None
        except InputError:  # reading them one by one finds where
            return None

    def fit(self, cells: Labels, field: Field, scaling: Scaling) -> KnownLabels:
        if self.encoding and len(cells.labels) > MOST_ONE_HOT_STATES:
            raise field.refuse(
                f"it has {len(cells.labels):,} states, and one_hot takes {MOST_ONE_HOT_STATES:,}.",
                "remove `encode: one_hot`, or declare the column as a `set`",
            )
        # Absence comes last, because it gets no indicator of its own.
        absence = [self.normalise(label) for label in self.absent[:1]]
        labels = [label for label in cells.labels if label not in absence]
        return KnownLabels(labels + [label for label in absence if label in cells.labels])

    def encode(self, cells: Labels, field: Field, scale: KnownLabels) -> Categories:
        codes = self.codes_among(cells, field, scale)[None]
        absences = [self.normalise(label) for label in self.absent]
        absent = None
        if absences:
            absent = cells.recoded([label in absences for label in cells.labels])[None] > 0
        states = len(scale.labels)
        weight = float(states) if self.weight == "levels" else self.weight
        if self.encoding:
            states -= len(set(absences).intersection(scale.labels))
        return (Indicators if self.encoding else Categories)(
            names=field.names,
            weight=weight,
            observed=codes >= 0,
            absent=absent,
            codes=codes,
            states=states,
        )

    def profiles(self, cells: Labels) -> Iterator[Profile]:
        yield cells.profile()
