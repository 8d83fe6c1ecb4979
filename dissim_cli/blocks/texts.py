"""Blocks of one column of text. RapidFuzz compares the strings."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, Literal, Self

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints
from dissim_cli.blocks.base import Block, PairValues
from dissim_cli.blocks.sets import Sets
from dissim_cli.blocks.terms import ExtraTerm, Term, TermRules, size_bound
from dissim_cli.compiled.arithmetic import Value, known, where
from dissim_cli.compiled.tiles import Window, scratch_tile
from dissim_cli.frozen import frozen

# Jaro's distance is at least a third of 1 - shorter/longer, and a common prefix leaves 0.6 of it.
_SHARE_OF_LENGTH_BOUND = {"edit": 1.0, "jaro_winkler": 0.2}


@frozen(kw_only=True, eq=False)
class Strings(Block):
    kind = "text"
    cost = 100

    texts: Array
    """Python strings, empty where missing."""
    compare: Literal["edit", "jaro_winkler"]

    def terms(self, rules: TermRules) -> Iterator[Term]:
        yield ExtraTerm(self.weight, _where_observed, [self._lengths], 1.0)

    def lower_bounds(self, rules: TermRules) -> Iterator[Term]:
        yield size_bound(self.weight * _SHARE_OF_LENGTH_BOUND[self.compare], self._lengths)

    def pair_values(self, reference: Self) -> PairValues:
        return partial(self._distances, reference)

    def listed_pair_values(self, reference: Self, rows: Ints, columns: Ints) -> Floats:
        from rapidfuzz.process import cpdist

        mine, theirs = self.texts[0, rows].tolist(), reference.texts[0, columns].tolist()
        return np.asarray(cpdist(mine, theirs, scorer=self._scorer(), dtype=np.float64))

    def identity(self) -> Array:
        return np.asarray(self.texts[0])

    def _distances(self, reference: Self, window: Window) -> Floats:
        from rapidfuzz.process import cdist

        from dissim_cli.blocks.kernels import expand_distinct

        mine, rows = self._distinct_in(window.top, window.height)
        theirs, columns = reference._distinct_in(window.start, window.width)
        distances = cdist(mine, theirs, scorer=self._scorer(), dtype=np.float64)
        out = scratch_tile("pair values", window)
        expand_distinct(distances, rows, columns, out)
        return out

    def _scorer(self) -> Any:
        from rapidfuzz.distance import OSA, JaroWinkler

        return (OSA if self.compare == "edit" else JaroWinkler).normalized_distance

    def _distinct_in(self, first: int, count: int) -> tuple[list[str], Ints]:
        """The different texts of some rows, and each row's place among them."""
        rows, places = np.unique(self._equal_row[first : first + count], return_inverse=True)
        return self.texts[0, rows].tolist(), places

    @cached_property
    def _equal_row(self) -> Ints:
        """For each row, the first that has the same text."""
        firsts: dict[str, int] = {}
        rows = map(firsts.setdefault, self.texts[0].tolist(), range(self.rows))
        return np.fromiter(rows, np.int64, self.rows)

    @cached_property
    def _lengths(self) -> Floats:
        lengths = np.fromiter(map(len, self.texts[0].tolist()), np.float64, self.rows)
        return np.where(self.observed[0], lengths, np.nan)


def _where_observed(distance: Value, x: list[Value], y: list[Value], factor: Value) -> Value:
    return where(known(x[0], y[0]), distance, 0)


@frozen(kw_only=True, eq=False)
class Tokens(Sets):
    """Texts as the sets of their words or trigrams."""

    kind = "text"

    def labels_held(self) -> set[float]:
        return set()  # new words are what free text is expected to bring
