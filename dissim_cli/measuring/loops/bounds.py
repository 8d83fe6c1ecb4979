"""What a measure tells the search tree, so that it can bound the values of many rows at once."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints
from dissim_cli.compiled.arithmetic import Value, maximum
from dissim_cli.compiled.panels import WIDTH
from dissim_cli.frozen import frozen

NO_FLOATS, NO_WORDS = np.empty((0, 0, WIDTH)), np.empty((0, 0, WIDTH), np.uint64)
NO_CODES, NO_WEIGHTS = np.empty((0, 0, WIDTH), np.int16), np.empty(0)
LABELS, FLAGS, COVERAGE = range(3)
_MOST_COUNTED = 2**13  # of each form in a group, so that their sum fits 16 bits


class TermPanels(NamedTuple):
    """One table's columns, by the form of their terms."""

    numbers: Floats = NO_FLOATS
    labels: Array = NO_CODES
    flags: Array = NO_WORDS
    coverage: Array = NO_WORDS


class WeightGroups(NamedTuple):
    """Columns of one weight are counted in whole numbers, and the count is weighted once."""

    weights: Floats
    ends: Ints
    """Group g has the labels from `ends[g, LABELS]` up to `ends[g + 1, LABELS]`, and likewise the
    words of flags and of coverage."""

    @classmethod
    def of(
        cls,
        labels: Sequence[float] = (),
        flags: Sequence[float] = (),
        coverage: Sequence[float] = (),
    ) -> "WeightGroups":
        """From the weight of each label column and of each word, in ascending order."""
        counts, most = (
            [Counter(form) for form in (labels, flags, coverage)],
            _MOST_COUNTED // np.array([1, 16, 16]),
        )
        weights, sizes = [], [np.zeros(3, np.int64)]
        for weight in sorted({*labels, *flags, *coverage}):
            left = np.array([count[weight] for count in counts])
            while left.any():
                weights.append(weight)
                sizes.append(np.minimum(left, most))
                left -= sizes[-1]
        return cls(np.array(weights, np.float64), np.cumsum(sizes, axis=0))

    def each(self, form: int) -> Floats:
        """The weight of each column or word of one form."""
        return np.repeat(self.weights, np.diff(self.ends[:, form]))


class TermWeights(NamedTuple):
    whole: float
    groups: WeightGroups = WeightGroups.of()
    factors: Floats = NO_WEIGHTS
    numbers: Floats = NO_WEIGHTS
    """Two settings for each column of numbers, whose meaning is the family's."""


@frozen
class BoundFormula(ABC):
    """Turns the least terms that some rows can have into the nearest value that any can have.

    Rounding never reverses an order. So a bound that takes the kernel's own steps is never past the
    kernel's value, and equals it for a tie. A bound that takes other steps must be `loosened`.
    """

    @property
    def missing_mismatches(self) -> bool:
        return False

    def add_difference(
        self, total: Value, x: Value, y: Value, factor: Value, weight: Value
    ) -> Value:
        return total

    @abstractmethod
    def finish(self, total: Value, compared: Value, whole: Value) -> Value:
        """`compared` is the most weight that a pair can be compared on."""


def loosened(total: Value) -> Value:
    return maximum(total * (1 - 1e-9), 0)
