"""Places on the globe, and points in a plane or in space."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np
import pydantic

from dissim_cli.arrays import Floats
from dissim_cli.attributes.base import Attribute, Profile, Scaling
from dissim_cli.attributes.diameter import diameter
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.numbers import read_numbers
from dissim_cli.attributes.statistics import number_profiles
from dissim_cli.blocks.places import Places
from dissim_cli.frozen import frozen
from dissim_cli.options import Positive

_LARGEST_COORDINATE = 1e150  # its square must be finite


@frozen
class Reach:
    distance: float


class Place(Attribute[Floats, Reach]):
    """The cells are one row of numbers for each source column. A place needs all of them."""

    scale_type = Reach
    on_globe: ClassVar[bool]

    @abstractmethod
    def limits(self) -> list[tuple[float, float, str]]:
        """The lowest and highest value of each coordinate, and what it is."""

    @abstractmethod
    def coordinates_of(self, cells: Floats) -> Floats:
        """As `Places` holds them."""

    @abstractmethod
    def declared_reach(self) -> float | None: ...

    def parse(self, field: Field) -> Floats:
        limits = self.limits()

        def read(column: Field, at: int) -> Floats:
            (values,), (low, high, what) = read_numbers(column), limits[at]
            if (bad := (values < low) | (values > high)).any():
                raise column.refuse_values(bad, f"is not {what} from {low:g} to {high:g}")
            return np.asarray(values)

        cells = np.array(field.each_column(read))
        cells[:, np.isnan(cells).any(axis=0)] = np.nan
        return cells

    def fit(self, cells: Floats, field: Field, scaling: Scaling) -> Reach:
        filled = cells[:, ~np.isnan(cells[0])]
        reach = self.declared_reach() or diameter(self.coordinates_of(filled), self.on_globe)
        if not reach and filled.size:
            field.note("constant, so it adds no dissimilarity but keeps its weight")
        return Reach(reach)

    def encode(self, cells: Floats, field: Field, scale: Reach) -> Places:
        return Places(
            names=field.names,
            weight=self.weight,
            observed=~np.isnan(cells[:1]),
            coordinates=self.coordinates_of(cells)[None],
            on_globe=self.on_globe,
            has_height=self.on_globe and len(cells) > 2,
            spread=scale.distance,
        )

    def profiles(self, cells: Floats) -> Iterator[Profile]:
        parts = dict(zip(self.sources(""), number_profiles(cells), strict=True))
        yield {"missing": int(np.isnan(cells[0]).sum()), "coordinates": parts}

    def scale_profile(self, scale: Reach) -> Profile:
        return {"scale": "range", "divisor": scale.distance}


class Geo(Place):
    """The great-circle distance, over `range_km` or else the largest between two rows."""

    name = "geo"
    on_globe = True

    lat: str
    lon: str
    alt: str | None = None
    range_km: Positive | None = None

    def sources(self, name: str) -> tuple[str, ...]:
        return (self.lat, self.lon) if self.alt is None else (self.lat, self.lon, self.alt)

    def limits(self) -> list[tuple[float, float, str]]:
        return [(-90, 90, "a latitude"), (-180, 360, "a longitude"), (-1e9, 1e9, "metres")]

    def coordinates_of(self, cells: Floats) -> Floats:
        # One place must get one vector, also at the poles and on the date line.
        latitude = np.radians(cells[0])
        longitude = np.radians(np.where(cells[1] >= 180, cells[1] - 360, cells[1]))
        ring = np.where(np.abs(cells[0]) == 90, 0, np.cos(latitude))
        height = cells[2] / 1000 if self.alt is not None else np.zeros_like(ring)
        return np.array(
            [ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude), height]
        )

    def declared_reach(self) -> float | None:
        return self.range_km


class Point(Place):
    """The straight-line distance, over `range` or else the largest between two rows."""

    name = "point"
    on_globe = False

    coordinates: Annotated[tuple[str, ...], pydantic.Field(min_length=2, max_length=3)]
    range: Positive | None = None

    def sources(self, name: str) -> tuple[str, ...]:
        return self.coordinates

    def limits(self) -> list[tuple[float, float, str]]:
        return [(-_LARGEST_COORDINATE, _LARGEST_COORDINATE, "a coordinate")] * 3

    def coordinates_of(self, cells: Floats) -> Floats:
        return np.concatenate([cells, np.zeros((4 - len(cells), cells.shape[1]))])

    def declared_reach(self) -> float | None:
        return self.range
