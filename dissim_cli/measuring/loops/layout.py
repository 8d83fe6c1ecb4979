"""The blocks' terms, gathered by form and laid out in panels."""

from collections.abc import Sequence
from typing import assert_never

import numpy as np

from dissim_cli.arrays import Array, Floats
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.blocks.terms import (
    Binaries,
    Differences,
    ExtraTerm,
    Mismatches,
    TermRules,
    reciprocals,
)
from dissim_cli.compiled.arithmetic import Value, add_to, ones, where
from dissim_cli.compiled.patches import lanewise, to_panels
from dissim_cli.measuring.loops.bits import Packer


class TermLayout:
    def __init__(self, table: EncodedTable, rules: TermRules, bounds_only: bool = False) -> None:
        self.rows = table.rows
        numbers, labels, flags = list[Differences](), list[Mismatches](), Packer(table.rows)
        self.extras: list[tuple[Block, ExtraTerm]] = []
        for block in table.blocks:
            terms = 0
            for term in block.lower_bounds(rules) if bounds_only else block.terms(rules):
                terms += 1
                if isinstance(term, Differences):
                    numbers.append(term)
                elif isinstance(term, Mismatches):
                    labels.append(term)
                elif isinstance(term, Binaries):
                    flags.add(*term)
                elif isinstance(term, ExtraTerm):
                    self.extras.append((block, term))
                else:
                    assert_never(term)
            if not (terms or bounds_only):
                raise TypeError(f"{type(block).__name__} gives no term, so it would count as equal")
        self.numbers, self.number_weights = self._panels([term[:2] for term in numbers])
        self.factors = reciprocals(np.concatenate([np.empty(0), *(t.spreads for t in numbers)]))
        self.labels, self.label_weights = self._panels(labels)
        self.flags = flags.packed()

    def _panels(self, terms: Sequence[tuple[float, Array]]) -> tuple[Floats, Floats]:
        weights = [weight for weight, cells in terms for _ in range(len(cells))]
        return to_panels([cells for _, cells in terms], self.rows), np.array(weights, np.float64)


def mismatch_added(total: Value, x: Value, y: Value, weight: Value) -> Value:
    return where(x.differs(y), total + weight, total)


add_mismatch = lanewise(mismatch_added)


@lanewise
def add_match(total: Value, x: Value, y: Value, weight: Value) -> Value:
    return where(x.equals(y), total + weight, total)


@lanewise
def add_flags(total: Value, mine: list[Value], theirs: list[Value], weight: Value) -> Value:
    (present, absent), (their_present, their_absent) = mine, theirs
    return add_to(total, ones(present & their_absent | absent & their_present) * weight)
