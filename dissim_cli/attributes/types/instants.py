"""Dates and times."""

from dataclasses import replace

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.base import Field, Profile, Scaling
from dissim_cli.attributes.dates import parse_instant, read_instants, to_iso
from dissim_cli.attributes.scales import NumberScale
from dissim_cli.attributes.statistics import number_profile
from dissim_cli.attributes.types.numeric import Quantity

_SECOND = 1e6  # cells are whole microseconds, so that their gaps are exact


class Datetime(Quantity):
    """The time between two instants, over their scale. Unscaled, it is in seconds."""

    name = "datetime"

    range: tuple[str, str] | None = None
    format: str | None = None

    def read(self, field: Field) -> Floats:
        return read_instants(field, self.format)

    def bounds(self) -> Floats | None:
        if self.range is None:
            return None
        bounds = np.array([parse_instant(text, self.format) for text in self.range])
        if np.isnan(bounds).any():
            raise ValueError("`range` must hold two dates, such as [2024-01-01, 2024-12-31]")
        return bounds

    def transformed(self, values: Floats) -> Floats:
        return super().transformed(values / _SECOND) if self.transform else values

    def fit(self, cells: Floats, field: Field, scaling: Scaling) -> NumberScale:
        scale = super().fit(cells, field, scaling)
        unscaled = scale.method == "none" and not self.transform
        return replace(scale, spread=_SECOND) if unscaled else scale

    def profile(self, cells: Floats) -> Profile:
        profile = number_profile(cells)
        if "mean" in profile:
            for key in ("mean", "min", "q1", "median", "q3", "max"):
                profile[key] = to_iso(profile[key])
            profile["std"] /= _SECOND
            profile["histogram"]["edges"] = list(map(to_iso, profile["histogram"]["edges"]))
        return profile

    def scale_profile(self, scale: NumberScale) -> Profile:
        in_time = not self.transform and not scale.ranks
        return super().scale_profile(
            replace(scale, spread=scale.spread / _SECOND) if in_time else scale
        )
