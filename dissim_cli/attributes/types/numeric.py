"""Numbers, and what instants share with them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Generic, Literal, Self, TypeVar

import numpy as np
from pydantic import model_validator

from dissim_cli.arrays import Floats, Mask
from dissim_cli.attributes.base import Profile, Scaling
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.numbers import blank_cells, read_numbers
from dissim_cli.attributes.scales import (
    NumberScale,
    NumberScales,
    ScaledAsNumbers,
    ScaleName,
    fit_scales,
)
from dissim_cli.attributes.sparse_runs import read_listed
from dissim_cli.attributes.statistics import NumberCells, extremes, number_profiles
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.sparse_array import SparseArray
from dissim_cli.text import to_yaml

# Each transform, with the test for what it cannot take and the words for that.
_TRANSFORMS: dict[str, tuple[np.ufunc, Callable[[Floats], Mask], str]] = {
    "log": (np.log, lambda x: x <= 0, "has no logarithm"),
    "log1p": (np.log1p, lambda x: x <= -1, "has no log1p"),
    "sqrt": (np.sqrt, lambda x: x < 0, "has no square root"),
}


Cells = TypeVar("Cells", Floats, NumberCells)


class Quantity(ScaledAsNumbers[Cells], Generic[Cells]):
    """The cells are columns by rows."""

    scale: ScaleName | None = None
    transform: Literal["log", "log1p", "sqrt"] | None = None

    def read(self, field: Field) -> Floats:
        raise NotImplementedError

    def bounds(self) -> Floats | None:
        """The declared range, in the unit of the cells."""
        raise NotImplementedError

    @model_validator(mode="after")
    def _usable_range(self) -> Self:
        if (bounds := self.bounds()) is not None:
            if not 0 < float(bounds[1]) - float(bounds[0]) < np.inf:
                raise ValueError("`range` must be [low, high], with low below high")
            if self.transform and _TRANSFORMS[self.transform][1](bounds).any():
                raise ValueError(f"the low end of `range` {_TRANSFORMS[self.transform][2]}")
        return self

    def parse(self, field: Field) -> Cells:
        values = self.read(field)
        if (bounds := self.bounds()) is not None:
            outside = f"is outside the declared range {to_yaml(self.declaration()['range'])}"
            field.forbid(
                (values < bounds[0]) | (values > bounds[1]),
                lambda column, bad: column.refuse_values(bad, outside, "widen `range`"),
            )
        if self.transform:
            _, cannot_take, complaint = _TRANSFORMS[self.transform]
            impossible = cannot_take(values)
            gentler = [{"transform": "log1p"}] if (values[impossible] == 0).all() else []
            field.forbid(
                impossible, lambda column, bad: column.refuse_values(bad, complaint, *gentler)
            )
        return values

    def fit(self, cells: Cells, field: Field, scaling: Scaling) -> NumberScales:
        method, bounds = self.scale or scaling.default, self.bounds()
        if bounds is None or not (scaling.gower or method == "range"):
            return fit_scales(self.transformed(cells), field, method)
        declared = fit_scales(self.transformed(np.tile(bounds, (len(cells), 1))), field, "range")
        lows, highs = extremes(self.transformed(cells))
        return replace(declared, lows=lows, highs=highs)

    def encode(self, cells: Cells, field: Field, scale: NumberScales) -> Numbers:
        return scale.encode(self.transformed(cells), field, self.weight)

    def profiles(self, cells: Cells) -> Iterator[Profile]:
        return number_profiles(cells)

    def scale_profile(self, scale: NumberScale) -> Profile:
        return {"scale": scale.method, "divisor": scale.spread, "transform": self.transform}

    def transformed(self, values: Cells) -> Cells:
        return _TRANSFORMS[self.transform][0](values) if self.transform else values


class Numeric(Quantity[NumberCells]):
    """The difference of two numbers, over their scale."""

    name = "numeric"
    stacks = True

    range: tuple[float, float] | None = None
    absent: Literal[""] | None = None

    @property
    def blank_is_absence(self) -> bool:
        return self.absent is not None

    @property
    def may_hold_counts(self) -> bool:
        return True

    def parse(self, field: Field) -> NumberCells:
        if (cells := read_listed(field, self.blank_is_absence)) is None:
            return super().parse(field)
        ends, bounds = np.array(extremes(cells)), self.bounds()
        bad = (
            np.zeros(ends.shape, bool)
            if bounds is None
            else (ends < bounds[0]) | (ends > bounds[1])
        )
        if self.transform:
            bad |= _TRANSFORMS[self.transform][1](ends)
        # Reading such a column alone names the cell.
        field.each_column(lambda column, _: self.parse(column), np.flatnonzero(bad.any(axis=0)))
        return cells

    def transformed(self, values: NumberCells) -> NumberCells:
        if not (self.transform and isinstance(values, SparseArray)):
            return super().transformed(values)
        # All keep 0 as it is, but for the logarithm, which has refused any.
        return values.with_values(_TRANSFORMS[self.transform][0](values.values))

    def read(self, field: Field) -> Floats:
        values = read_numbers(field)
        return np.where(blank_cells(field), 0, values) if self.blank_is_absence else values

    def bounds(self) -> Floats | None:
        return None if self.range is None else np.array(self.range)
