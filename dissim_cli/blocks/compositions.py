"""A block of one attribute that is a whole in several parts."""

from collections.abc import Iterator

import numpy as np

from dissim_cli.arrays import Array, Floats
from dissim_cli.blocks.base import Block, row_keys
from dissim_cli.blocks.terms import Differences, Term, TermRules
from dissim_cli.frozen import frozen


@frozen(kw_only=True, eq=False)
class Compositions(Block):
    kind = "shares"

    shares: Floats
    """One column by parts by rows. A row's shares add up to 1, or are all NaN."""

    def terms(self, rules: TermRules) -> Iterator[Term]:
        yield Differences(self.weight / 2, self.shares[0], np.ones(self.shares.shape[1]))

    def identity(self) -> Array:
        return row_keys(self.shares)
