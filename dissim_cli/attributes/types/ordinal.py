"""Labels or numbers whose order counts, and not their spacing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, Self

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.base import Profile, Scaling
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.labels import Labelled, Labels, Levels
from dissim_cli.attributes.numbers import read_numbers
from dissim_cli.attributes.scales import (
    NumberScale,
    NumberScales,
    Ranks,
    ScaledAsNumbers,
    fit_scales,
)
from dissim_cli.attributes.statistics import extremes
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.numbers import TiedRanks
from dissim_cli.errors import InputError
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow
from dissim_cli.tables.table import Table
from dissim_cli.text import number


@frozen
class Grades:
    """The cells as levels in order, and as numbers that keep that order."""

    levels: Labels
    values: Floats

    def take(self, rows: Ints) -> "Grades":
        return Grades(self.levels.take(rows), self.values[rows])


class Ordinal(Labelled[Grades, NumberScales], ScaledAsNumbers[Grades]):
    """The difference in rank, over the number of steps from the lowest level to the highest."""

    name = "ordinal"

    levels: Levels | None = None
    scale: Literal["levels", "observed", "podani"] = "levels"

    def completed_from(self, table: Table, position: int) -> Self:
        order = None if self.levels or self.recode else table.declared_order(position)
        levels = tuple(dict.fromkeys(self.normalise(level) for level in order or () if level))
        return self.model_copy(update={"levels": levels}) if levels else self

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
            return np.ravel(read_numbers(field))
        cells = self.read_labels(field)
        texts = arrow.from_texts([*cells.labels, ""])
        settled = texts.take(arrow.from_numpy(cells.codes % len(texts)))
        try:
            return np.ravel(read_numbers(field.with_cells(settled) if self.recode else field))
        except InputError:
            if not any(character.isalpha() for label in cells.labels for character in label):
                raise
            raise field.refuse(
                "an ordinal column of words needs its levels. Put these in order, lowest first.",
                {"levels": [label[:200] for label in field.column.distinct()[0][:30] if label]},
            ) from None

    def fit(self, cells: Grades, field: Field, scaling: Scaling) -> NumberScales:
        method, values = self.scale if scaling.gower else "levels", cells.values[None]
        if method != self.scale:
            field.note(f"`scale: {self.scale}` is for Gower; this measure scales by the levels")
        if method == "levels" and self.levels:
            steps = np.array([len(self.levels) - 1.0])
            return NumberScales([method], np.zeros(1), steps, *extremes(values))
        (scale,) = fit_scales(values, field, "range")
        if scale.spread and scale.low is not None and not (self.levels and method == "observed"):
            ranks = Ranks.of(cells.values, count_ties=method == "podani")
            if method == "podani":
                scale = replace(scale, spread=ranks.ends[-2] + 1.0 - ranks.ends[0], ranks=ranks)
            else:
                scale = replace(scale, centre=1.0, spread=len(ranks.values) - 1.0, ranks=ranks)
        return NumberScales.of([replace(scale, method=method)])

    def encode(self, cells: Grades, field: Field, scale: NumberScales) -> Block:
        numbers = scale.encode(cells.values[None], field, self.weight, ordinal=True)
        if self.levels and numbers.far_outside is not None:
            numbers = replace(numbers, far_outside=None)  # a declared level is never absurd
        if scale.methods[0] != "podani" or not scale.ranks:
            return numbers
        first, last = scale.ranks[0].ties(cells.values[None])
        return TiedRanks(
            names=field.names,
            weight=self.weight,
            observed=numbers.observed,
            far_outside=numbers.far_outside,
            first=first,
            last=last,
            spread=float(scale.spreads[0]),
        )

    def profiles(self, cells: Grades) -> Iterator[Profile]:
        profile = cells.levels.profile(ordered=True)
        reached = np.cumsum(cells.levels.counts())
        if profile["distinct"]:
            for key, share in (("q1", 0.25), ("median", 0.5), ("q3", 0.75)):
                profile[key] = cells.levels.labels[reached.searchsorted(share * reached[-1])]
        yield profile

    def scale_profile(self, scale: NumberScale) -> Profile:
        return {"scale": scale.method, "divisor": scale.spread}
