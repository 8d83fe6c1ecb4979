"""A block of places, on the globe or in a plane or in space."""

from collections.abc import Iterator

from dissim_cli.arrays import Array, Floats
from dissim_cli.blocks.base import Block, row_keys
from dissim_cli.blocks.terms import (
    ExtraTerm,
    Term,
    TermRules,
    capped,
    reciprocal,
    straight_line_bound,
)
from dissim_cli.compiled.arcsine import asin_of_root
from dissim_cli.compiled.arithmetic import Value, minimum, sqrt
from dissim_cli.frozen import frozen

EARTH_RADIUS_KM = 6371.0088
_DIAMETER_KM = 2 * EARTH_RADIUS_KM


@frozen(kw_only=True, eq=False)
class Places(Block):
    cost = 10

    coordinates: Floats
    """x, y, z and height. On the globe the first three are a unit vector and height is in km."""
    on_globe: bool
    has_height: bool
    spread: float

    def terms(self, rules: TermRules) -> Iterator[Term]:
        on_globe = _with_height if self.has_height else _great_circle
        formula = on_globe if self.on_globe else _straight
        for coordinates in self.coordinates:
            yield ExtraTerm(self.weight, formula, list(coordinates), reciprocal(self.spread))

    def lower_bounds(self, rules: TermRules) -> Iterator[Term]:
        """A great circle is no shorter than its chord."""
        spread = self.spread / EARTH_RADIUS_KM if self.on_globe else self.spread
        for coordinates in self.coordinates if spread else ():
            yield straight_line_bound(self.weight, coordinates[:3], spread)

    def identity(self) -> Array:
        return row_keys(self.coordinates)


def _straight(given: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    return capped(sqrt(_squared_chord(x, y)) * factor)


def _great_circle(given: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    return capped(_half_angle(x, y) * (factor * _DIAMETER_KM))


def _with_height(given: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    return capped(sqrt((_half_angle(x, y) * _DIAMETER_KM) ** 2 + (x[3] - y[3]) ** 2) * factor)


def _squared_chord(x: list[Value], y: list[Value]) -> Value:
    return (x[0] - y[0]) ** 2 + (x[1] - y[1]) ** 2 + (x[2] - y[2]) ** 2


def _half_angle(x: list[Value], y: list[Value]) -> Value:
    """Half the chord of a unit sphere is the root of the haversine."""
    return asin_of_root(minimum(1, _squared_chord(x, y) * 0.25))
