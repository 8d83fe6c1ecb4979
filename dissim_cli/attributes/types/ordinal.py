"""Labels or numbers whose order counts, and not their spacing."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.base import Field, Profile, Scaling
from dissim_cli.attributes.features import Feature, TiedRanks
from dissim_cli.attributes.labels import Labelled, Labels, Levels
from dissim_cli.attributes.numbers import read_numbers
from dissim_cli.attributes.scales import NumberScale, Ranks, extremes, fit_scale
from dissim_cli.errors import InputError
from dissim_cli.tables import arrow
from dissim_cli.tables.column import Column
from dissim_cli.text import number


@dataclass(frozen=True)
class Grades:
    """The cells as levels in order, and as numbers that keep that order."""

    levels: Labels
    values: Floats

    def take(self, rows: Ints) -> "Grades":
        return Grades(self.levels.take(rows), self.values[rows])


class Ordinal(Labelled[Grades, NumberScale]):
    """The gap in rank, over the number of steps from the lowest level to the highest."""

    name = "ordinal"
    scale_type = NumberScale

    levels: Levels | None = None
    scale: Literal["levels", "observed", "podani"] = "levels"

    def parse(self, field: Field) -> Grades:
        if self.levels:
            cells = self.read_labels(field, levels=self.levels)
            return Grades(cells, np.where(cells.codes < 0, np.nan, cells.codes))
        values = self._read_numbers(field)
        distinct, codes = np.unique(values, return_inverse=True)
        labels = [number(value) for value in distinct[~np.isnan(distinct)].tolist()]
        return Grades(Labels(labels, np.where(np.isnan(values), -1, codes)), values)

    def _read_numbers(self, field: Field) -> Floats:
        if field.column.kind != "text" and not self.recode:
            return read_numbers(field)
        cells = self.read_labels(field)
        texts = arrow.from_texts([*cells.labels, ""])
        settled = texts.take(arrow.from_numpy(cells.codes % len(texts)))
        try:
            column = Column(field.table.source, field.column.header, settled)
            return read_numbers(
                replace(field, columns=[column], positions=[]) if self.recode else field
            )
        except InputError:
            if not any(character.isalpha() for label in cells.labels for character in label):
                raise
            raise field.refuse(
                "an ordinal column of words needs its levels. Put these in order, lowest first.",
                {"levels": [label[:200] for label in field.column.distinct()[0][:30] if label]},
            ) from None

    def fit(self, cells: Grades, field: Field, scaling: Scaling) -> NumberScale:
        method = self.scale if scaling.gower else "levels"
        if method != self.scale:
            field.note(f"`scale: {self.scale}` is for Gower; this measure scales by the levels")
        low, high = extremes(cells.values)
        if method == "levels" and self.levels:
            return NumberScale(method, 0.0, len(self.levels) - 1.0, low, high)
        scale = replace(fit_scale(cells.values, field, "range"), method=method)
        if not scale.spread or low is None or (self.levels and method == "observed"):
            return scale
        if method == "podani":
            ranks = Ranks.of(cells.values)
            return replace(scale, spread=ranks.ends[-2] + 1.0 - ranks.ends[0], ranks=ranks)
        ranks = Ranks.of(cells.values, count_ties=False)
        return replace(scale, centre=1.0, spread=len(ranks.values) - 1.0, ranks=ranks)

    def encode(self, cells: Grades, field: Field, scale: NumberScale) -> Feature:
        numbers = scale.encode(cells.values, field, ordinal=True)
        if self.levels:
            numbers = replace(numbers, far_outside=None)  # a declared level is never absurd
        if scale.method != "podani" or scale.ranks is None:
            return numbers
        first, last = scale.ranks.ties(cells.values)
        return TiedRanks(
            name=field.name,
            weight=self.weight,
            seen=numbers.seen,
            far_outside=numbers.far_outside,
            first=first,
            last=last,
            spread=scale.spread,
        )

    def profile(self, cells: Grades) -> Profile:
        profile = cells.levels.profile(ordered=True)
        reached = np.cumsum(cells.levels.counts())
        if profile["distinct"]:
            for key, share in (("q1", 0.25), ("median", 0.5), ("q3", 0.75)):
                profile[key] = cells.levels.labels[reached.searchsorted(share * reached[-1])]
        return profile

    def scale_profile(self, scale: NumberScale) -> Profile:
        return {"scale": scale.method, "divisor": scale.spread}
