"""What a measure tells the search tree, so that it can bound the values of many rows at once."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dissim_cli.arrays import Floats, Words
from dissim_cli.compiled.arithmetic import Value, maximum
from dissim_cli.compiled.patches import WIDTH

NO_FLOATS, NO_WORDS = np.empty((0, 0, WIDTH)), np.empty((0, 0, WIDTH), np.uint64)
NO_WEIGHTS = np.empty(0)


class TermPanels(NamedTuple):
    """One table's columns, by the form of their terms."""

    numbers: Floats = NO_FLOATS
    labels: Floats = NO_FLOATS
    flags: Words = NO_WORDS
    coverage: Words = NO_WORDS


class TermWeights(NamedTuple):
    whole: float
    factors: Floats = NO_WEIGHTS
    numbers: Floats = NO_WEIGHTS
    labels: Floats = NO_WEIGHTS
    flags: Floats = NO_WEIGHTS
    coverage: Floats = NO_WEIGHTS


@dataclass(frozen=True)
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
