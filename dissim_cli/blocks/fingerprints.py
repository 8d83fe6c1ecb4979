"""A block of one column whose cells are strings of bits."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Self

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints, Words
from dissim_cli.blocks.base import Block, PairValues, row_keys
from dissim_cli.blocks.sets import jaccard
from dissim_cli.blocks.terms import Binaries, ExtraTerm, Term, TermRules, size_bound
from dissim_cli.compiled.panels import to_panels
from dissim_cli.compiled.tiles import Window, scratch_tile
from dissim_cli.frozen import frozen

WORD = 64


@frozen(kw_only=True, eq=False)
class Fingerprints(Block):
    kind = "bits"
    cost = 20

    words: Words
    """One column by words by rows. Position k is bit k % 64 of word k // 64. All 0 if missing."""
    length: int

    def terms(self, rules: TermRules) -> Iterator[Term]:
        """One term under Gower. A count coefficient takes each position as a binary."""
        if rules.skips_absence:
            yield ExtraTerm(self.weight, jaccard, [self._sizes], self.length)
            return
        for at, word in enumerate(self.words[0]):
            octets = np.ascontiguousarray(word[:, None]).view(np.uint8)
            count = min(self.length - at * WORD, WORD)
            present = np.unpackbits(octets, axis=1, count=count, bitorder="little").view(bool).T
            yield Binaries(self.weight, present, self.observed & ~present)

    def lower_bounds(self, rules: TermRules) -> Iterator[Term]:
        yield size_bound(self.weight, self._sizes)

    def pair_values(self, reference: Self) -> PairValues:
        return partial(self._overlaps, reference)

    def listed_pair_values(self, reference: Self, rows: Ints, columns: Ints) -> Floats:
        shared = np.zeros(len(rows))
        for mine, theirs in zip(self.words[0], reference.words[0], strict=True):
            shared += np.bitwise_count(mine[rows] & theirs[columns])
        return shared

    def identity(self) -> Array:
        return row_keys(np.concatenate([self.words[0], self.observed.astype(np.uint64)]))

    def _overlaps(self, reference: Self, window: Window) -> Floats:
        from dissim_cli.blocks.kernels import shared_bit_counter

        out = scratch_tile("pair values", window)
        shared_bit_counter()(self._panels, reference._panels, *window, out)
        return out

    @cached_property
    def _panels(self) -> Words:
        return to_panels([self.words[0]], self.rows, np.uint64)

    @cached_property
    def _sizes(self) -> Floats:
        return np.where(self.observed[0], np.bitwise_count(self.words[0]).sum(axis=0), np.nan)
