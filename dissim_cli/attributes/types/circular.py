"""Values that wrap round: hours, compass points, months."""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np
from pydantic import model_validator

from dissim_cli.arrays import Floats
from dissim_cli.attributes.base import Profile, Scaling
from dissim_cli.attributes.clock import read_times
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.labels import Labelled, Labels, Levels
from dissim_cli.attributes.numbers import read_numbers
from dissim_cli.attributes.statistics import filled
from dissim_cli.blocks.numbers import Angles
from dissim_cli.options import Positive

_BINS = 12


class Circular(Labelled[Floats, None]):
    """The shorter way round, over half the period."""

    name = "circular"
    scale_type = None

    period: Positive | None = None
    levels: Levels | None = None

    @model_validator(mode="after")
    def _period_or_levels(self) -> Self:
        if (self.period is None) == (self.levels is None):
            raise ValueError("expected either `period`, such as 24, or `levels` in their order")
        return self

    @property
    def length(self) -> float:
        return self.period or float(len(self.levels or ()))

    def parse(self, field: Field) -> Floats:
        if self.levels:
            codes = self.read_labels(field, levels=self.levels).codes
            return np.where(codes < 0, np.nan, codes)
        times = read_times(field, self.length)
        values = read_numbers(field).ravel() if times is None else times
        # Twice, since a tiny negative value first rounds up to the period itself.
        return values % self.length % self.length

    def fit(self, cells: Floats, field: Field, scaling: Scaling) -> None:
        return None

    def encode(self, cells: Floats, field: Field, scale: None) -> Angles:
        values = cells[None]
        return Angles(
            names=field.names,
            weight=self.weight,
            observed=~np.isnan(values),
            values=values,
            period=self.length,
        )

    def profiles(self, cells: Floats) -> Iterator[Profile]:
        if self.levels:
            codes = np.nan_to_num(cells, nan=-1).astype(np.int64)
            yield Labels(list(self.levels), codes).profile(ordered=True)
            return
        values = filled(cells)
        profile: Profile = {"missing": len(cells) - len(values)}
        if len(values):
            resultant = complex(np.exp(values * (2j * math.pi / self.length)).mean())
            turn = math.atan2(resultant.imag, resultant.real) / (2 * math.pi)
            counts, edges = np.histogram(values, _BINS, (0, self.length))
            profile |= {
                "mean": turn % 1 * self.length if abs(resultant) > 1e-9 else None,
                "concentration": abs(resultant),
                "histogram": {"edges": edges.tolist(), "counts": counts.tolist()},
            }
        yield profile

    def scale_profile(self, scale: None) -> Profile:
        return {"scale": "period", "divisor": self.length / 2}
