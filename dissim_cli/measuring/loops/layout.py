"""The blocks' terms, gathered by form and laid out in panels."""

from typing import Any, assert_never

import numpy as np

from dissim_cli.arrays import Array
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.blocks.terms import (
    Binaries,
    Differences,
    ExtraTerm,
    Mismatches,
    TermRules,
)
from dissim_cli.compiled.arithmetic import (
    Value,
    add_to,
    add_truth,
    as_float,
    compare_whole,
)
from dissim_cli.compiled.panels import joined_if_short, to_panels
from dissim_cli.compiled.patches import counting, lanewise
from dissim_cli.measuring.loops.bits import Packer


class TermLayout:
    def __init__(
        self, table: EncodedTable, rules: TermRules, word: Any, bounds_only: bool = False
    ) -> None:
        self.rows = table.rows
        numbers, labels, flags = list[Differences](), list[Mismatches](), Packer(table.rows, word)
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
        self.differences, self.flags = numbers, flags.packed()
        self._mismatches = sorted(labels, key=lambda term: term.weight)
        self._label_panels: dict[bool, Array] = {}
        self._codes = joined_if_short([term.codes for term in self._mismatches])
        self.has_many_labels = any(codes.max(initial=0) >= 2**15 for codes in self._codes)

    @property
    def label_weights(self) -> list[float]:
        return [term.weight for term in self._mismatches for _ in term.codes]

    def labels(self, many: bool) -> Array:
        """Panels of 16-bit codes or, where either table has `many` labels, of 32-bit ones."""
        if many not in self._label_panels:
            kind = np.int32 if many else np.int16
            self._label_panels[many] = to_panels(self._codes, self.rows, kind)
        return self._label_panels[many]


@counting
def count_mismatch(count: Value, x: Value, y: Value) -> Value:
    """Where just one is missing, and so negative, the two differ in the sign bit."""
    return add_truth(count, compare_whole(x ^ y, ">", 0))


@counting
def count_match(count: Value, x: Value, y: Value) -> Value:
    return add_truth(count, compare_whole(x, "==", y) & compare_whole(x, ">=", 0))


def differing_flags(mine: list[Value], theirs: list[Value]) -> Value:
    (present, absent), (their_present, their_absent) = mine, theirs
    return present & their_absent | absent & their_present


@lanewise
def add_weighted(total: Value, count: Value, weight: Value) -> Value:
    return add_to(total, as_float(count) * weight)
