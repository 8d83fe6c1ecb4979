"""Blocks of labels, which are either equal or not."""

from collections.abc import Iterator

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints, Mask
from dissim_cli.blocks.base import Block, row_keys
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.sparse_array import SparseArray
from dissim_cli.blocks.terms import Binaries, Coverage, Mismatches, Term, TermRules
from dissim_cli.frozen import frozen

_STATES_AT_ONCE = 64


@frozen(kw_only=True, eq=False)
class Categories(Block):
    kind = "category"

    codes: Ints
    """From 0, or -1 where missing. Labels that the reference lacks come after its `states`."""
    states: int

    def terms(self, rules: TermRules) -> Iterator[Term]:
        yield Mismatches(self.weight * rules.label_mismatch, self.codes)

    def identity(self) -> Array:
        return row_keys(self.codes)

    def labels_held(self) -> set[float]:
        return set(np.unique(self.codes[self.observed]).tolist())


@frozen(kw_only=True, eq=False)
class Indicators(Categories):
    """One column of labels that stands for an asymmetric binary for each state."""

    kind = "one_hot"

    def terms(self, rules: TermRules) -> Iterator[Term]:
        for present, observed in self._binaries(rules):
            yield Binaries(self.weight * rules.binary_mismatch, present, observed & ~present)

    def coverage(self, rules: TermRules) -> Iterator[Coverage]:
        for present, observed in self._binaries(rules):
            yield Coverage(self.weight, observed, present if rules.skips_absence else observed)

    @property
    def whole_weight(self) -> float:
        return self.weight * self.states

    def _binaries(self, rules: TermRules) -> Iterator[tuple[Mask, Mask]]:
        """Where each state is present and where it is observed, a few states at a time."""
        for first in range(0, self.states, _STATES_AT_ONCE):
            states = np.arange(first, min(first + _STATES_AT_ONCE, self.states))
            present = self.codes == states[:, None]
            yield present, np.broadcast_to(self.observed, present.shape)
        # One more state stands for the labels that the reference lacks. It counts only for the
        # rows that have such a label, so that no other row's values depend on the batch.
        new = self.codes >= self.states
        if self.absent is not None:
            new &= ~self.absent
        if rules.missing_mismatches:
            yield new, np.ones_like(new)
        else:
            yield new, self.observed if rules.is_reference else new


@frozen(kw_only=True, eq=False)
class Flags(Block):
    kind = "flag"

    present: Mask
    oriented: Mask
    """False for a column of two labels of which neither is known to mean presence."""

    def terms(self, rules: TermRules) -> Iterator[Term]:
        yield Binaries(
            self.weight * rules.binary_mismatch, self.present, self.observed ^ self.present
        )

    def identity(self) -> Array:
        return row_keys(self.observed.view(np.int8) + self.present)

    def labels_held(self) -> set[float]:
        held = self.present[self.observed & ~self.oriented[:, None]]
        return set(np.unique(held).tolist())

    def zeros_and_ones(self) -> Floats:
        return np.where(self.observed, self.present, np.nan)

    @property
    def skips_absence(self) -> bool:
        return self.absent is not None

    def listed(self) -> SparseArray:
        """1 where present, and NaN where missing."""
        cells = SparseArray.of(self.present if self.is_complete else self.present | ~self.observed)
        return cells.with_values(np.where(self.observed[cells.lines(), cells.places], 1, np.nan))

    def as_numbers(self) -> Numbers:
        return Numbers.unscaled(self, self.zeros_and_ones())
