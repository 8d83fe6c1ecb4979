"""What a search is asked, and what it finds."""

import math
from typing import NamedTuple

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.frozen import frozen

_SLACK = 1e-12


def inclusive(bound: float) -> float:
    """A threshold includes its bound, though 0.1 + 0.2 exceeds 0.3."""
    return bound + abs(bound) * _SLACK if math.isfinite(bound) else bound


def inclusive_minimum(bound: float) -> float:
    return -inclusive(-bound)


def least_weight(min_compared: float | None, weights: Floats) -> float:
    """What a row or a pair must have observed, of the columns' weights."""
    return inclusive_minimum((min_compared or 0) * float(weights.sum()))


@frozen(eq=False)
class Search:
    k: int | None
    """None finds every row within the bound."""
    within: float | None = None
    groups: tuple[Ints, Ints] | None = None
    """Of the matrix's rows and of its columns. A pair must be of one group, and -1 is none."""
    min_compared: float | None = None
    """The least share of the weight that a pair must have in common. With None, any pair will do,
    but a thin row is nobody's neighbour."""
    apart: bool = False
    """Whether a pair must instead be of two different groups."""
    rows: Ints | None = None
    """In ascending order, the only rows whose neighbours are wanted."""
    recurs: bool = False
    """Whether the reference will be searched again, so that a tree pays even for one row."""

    def limit(self, sign: float) -> float:
        """The bound on sign x value."""
        return math.inf if self.within is None else inclusive(sign * self.within)


class Found(NamedTuple):
    """Neighbours by row, each row's from the nearest. Among equals the earlier comes first."""

    rows: Ints
    neighbors: Ints
    values: Floats

    def at(self, lines: Ints | slice) -> "Found":
        return Found(self.rows[lines], self.neighbors[lines], self.values[lines])

    def in_order(self, sign: float = 1.0) -> "Found":
        return self.at(np.lexsort((self.neighbors, self.values * sign, self.rows)))

    def ranks(self) -> Ints:
        """From 1."""
        return np.arange(1, len(self.rows) + 1) - self.rows.searchsorted(self.rows)

    def with_reverse_links(self) -> "Found":
        """For one table: each row is also a neighbour of its own neighbours."""
        both = join([self, Found(self.neighbors, self.rows, self.values)])
        pairs = both.rows * (both.rows.max(initial=0) + 1) + both.neighbors
        return both.at(np.unique(pairs, return_index=True)[1]).in_order()


_NOTHING = Found(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


def join(batches: list[Found]) -> Found:
    if len(batches) == 1:
        return batches[0]
    return Found(*map(np.concatenate, zip(_NOTHING, *batches, strict=True)))
