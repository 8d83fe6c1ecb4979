"""Dates and times."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np
import pydantic

from dissim_cli.arrays import Floats
from dissim_cli.attributes.base import Profile, Scaling
from dissim_cli.attributes.date_columns import read_instants, refuse_doubtful_century
from dissim_cli.attributes.dates import parse_instant, to_iso
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.scales import NumberScale, NumberScales
from dissim_cli.attributes.types.numeric import Quantity
from dissim_cli.blocks.numbers import Numbers

_SECOND = 1e6  # cells are whole microseconds, so that their differences are exact


class Datetime(Quantity[Floats]):
    """The time between two instants, over their scale. Unscaled, it is in seconds."""

    name = "datetime"

    range: tuple[str, str] | None = None
    format: str | None = None
    earliest_year: Annotated[int, pydantic.Field(ge=1, le=9900)] | None = None

    def read(self, field: Field) -> Floats:
        values = read_instants(field, self.format, self.earliest_year)
        if self.earliest_year is None:
            refuse_doubtful_century(field, self.format, values, np.empty(0))
        return values[None]

    def bounds(self) -> Floats | None:
        if self.range is None:
            return None
        bounds = np.array(
            [parse_instant(text, self.format, self.earliest_year) for text in self.range]
        )
        if np.isnan(bounds).any():
            raise ValueError("`range` must hold two dates, such as [2024-01-01, 2024-12-31]")
        return bounds

    def transformed(self, values: Floats) -> Floats:
        return super().transformed(values / _SECOND) if self.transform else values

    def fit(self, cells: Floats, field: Field, scaling: Scaling) -> NumberScales:
        scale = super().fit(cells, field, scaling)
        unscaled = scale.methods[0] == "none" and not self.transform
        return replace(scale, spreads=np.array([_SECOND])) if unscaled else scale

    def encode(self, cells: Floats, field: Field, scale: NumberScales) -> Numbers:
        is_another_table = not field.is_reference and cells.shape[1] == field.table.rows
        if is_another_table and self.earliest_year is None and not self.transform:
            known = np.append(scale.lows, scale.highs)
            refuse_doubtful_century(field, self.format, cells[0], known)
        return super().encode(cells, field, scale)

    def profiles(self, cells: Floats) -> Iterator[Profile]:
        (profile,) = super().profiles(cells)
        if "mean" in profile:
            for key in ("mean", "min", "q1", "median", "q3", "max"):
                profile[key] = to_iso(profile[key])
            profile["std"] /= _SECOND
            profile["histogram"]["edges"] = list(map(to_iso, profile["histogram"]["edges"]))
        yield profile

    def scale_profile(self, scale: NumberScale) -> Profile:
        in_time = not self.transform and not scale.ranks
        return super().scale_profile(
            replace(scale, spread=scale.spread / _SECOND) if in_time else scale
        )
