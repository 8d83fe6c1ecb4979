"""Which pairs a search may return: by group and by the cells in common."""

import math
from typing import Any, NamedTuple

import numpy as np

from dissim_cli.arrays import Floats, Ints, Mask, Words
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.compiled.arithmetic import Value, add_to, known, ones, where
from dissim_cli.compiled.callees import inlined
from dissim_cli.compiled.panels import padded, to_panels
from dissim_cli.compiled.patches import PatchShape, lanewise
from dissim_cli.frozen import frozen
from dissim_cli.measuring.loops.bits import Packer
from dissim_cli.measuring.loops.bounds import NO_WEIGHTS, NO_WORDS
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.measuring.thin import observed_weights, thin_rows
from dissim_cli.measuring.tile_source import TileSource
from dissim_cli.search.request import Search, inclusive_minimum, least_weight

ROW, GROUP, OFFERED_GROUP, IF_UNDEFINED = range(4)
"""The columns of `Marks.facts`: the row's number; its group; the same, but NaN if the row may be
nobody's neighbour; and 0 for a complete row, else NaN."""


class Marks(NamedTuple):
    """What the rules need to know of some rows, in panels."""

    facts: Floats
    observed: Words


class Rules(NamedTuple):
    sign: float
    same_table: bool
    apart: bool
    least_weight: float
    word_weights: Floats
    """Of the words in `Marks.observed`."""


@frozen(eq=False)
class Side:
    """The matrix's rows, or its columns."""

    count: int
    table: EncodedTable | None
    groups: Ints | None
    excluded: Mask | None
    """Rows that can be in no pair that this side takes part in."""

    def included(self) -> Ints:
        return np.arange(self.count) if self.excluded is None else np.flatnonzero(~self.excluded)

    @property
    def included_count(self) -> int:
        return self.count - (0 if self.excluded is None else int(np.count_nonzero(self.excluded)))


class Eligibility:
    def __init__(self, matrix: TileSource, search: Search) -> None:
        tables = (matrix.left, matrix.right) if isinstance(matrix, PairwiseMatrix) else (None, None)
        self._least_weight, self._sign, self._same = 0.0, matrix.sign, matrix.same
        self.apart = search.apart
        if search.min_compared and tables[0] and tables[1]:
            if not (tables[0].is_complete and tables[1].is_complete):
                self._least_weight = least_weight(search.min_compared, tables[0].weights)
        self.excludes_thin = search.min_compared is None
        groups = search.groups or (None, None)
        self.queries = self._side(matrix.shape[0], tables[0], groups[0], False)
        self.candidates = self._side(matrix.shape[1], tables[1], groups[1], self.excludes_thin)

    @property
    def key(self) -> tuple[bool, float]:
        """Without groups, this decides which rows are candidates."""
        return self.excludes_thin, self._least_weight

    def marks(self, side: Side, rows: Ints, is_filler: Mask | None = None) -> tuple[Marks, Rules]:
        """For some rows of one side, in any order. A filler only takes up a place."""
        facts = np.full((4, padded(len(rows))), np.nan)
        own = facts[:, : len(rows)]
        own[ROW], own[GROUP] = rows, 0 if side.groups is None else side.groups[rows]
        own[OFFERED_GROUP], own[IF_UNDEFINED] = own[GROUP], 0
        if side is self.candidates and side.excluded is not None:
            own[OFFERED_GROUP, side.excluded[rows]] = np.nan
        if is_filler is not None:
            own[OFFERED_GROUP, is_filler] = np.nan
        if side.table and not side.table.is_complete:
            complete = side.table.derived("complete rows", side.table.complete_rows)
            own[IF_UNDEFINED, ~complete[rows]] = np.nan
        observed, weights = NO_WORDS, NO_WEIGHTS
        if self._least_weight and side.table:
            packer = Packer(len(rows))
            for block in side.table.blocks:
                packer.add(block.weight, cells := block.observed[:, rows], cells)
            packed = packer.packed()
            observed, weights = packed.panels, np.array(packed.weights, np.float64)
        rules = Rules(self._sign, self._same, self.apart, self._least_weight, weights)
        return Marks(to_panels([facts], facts.shape[1]), observed), rules

    def _side(
        self, count: int, table: EncodedTable | None, groups: Ints | None, without_thin: bool
    ) -> Side:
        reasons = [] if groups is None else [groups < 0]
        if table and not table.is_complete:
            if without_thin:
                reasons.append(table.derived("thin rows", lambda: thin_rows(table)))
            if self._least_weight:
                reasons.append(observed_weights(table) < inclusive_minimum(self._least_weight))
        excluded = np.logical_or.reduce(reasons) if reasons else None
        return Side(count, table, groups, excluded)


_STRIPS = PatchShape(1)
down, across, _filled = _STRIPS.down(), _STRIPS.across(), _STRIPS.filled()


@lanewise
def _add_shared(total: Value, mine: Value, theirs: Value, weight: Value) -> Value:
    return add_to(total, ones(mine & theirs) * weight)


@lanewise
def _if_groups_fit(values: Value, group: Value, offered: Value, apart: Value) -> Value:
    same = where(group.equals(offered), 1, 0)
    return where(known(group, offered) & same.differs(apart), values, math.nan)


@lanewise
def _unless_equal(values: Value, row: Value, other: Value) -> Value:
    return where(row.equals(other), math.nan, values)


@lanewise
def _if_at_least(values: Value, weight: Value, least: Value) -> Value:
    return where(weight >= least, values, math.nan)


@inlined
def eligible(
    values: Any, mine: Marks, row: int, theirs: Marks, column: int, rules: Rules, reverse: bool
) -> Any:
    """One row's strip of values, with NaN for the pairs that are ruled out.

    In `reverse` the columns seek neighbours, and the row is offered to them.
    """
    group = down(mine.facts, row, OFFERED_GROUP if reverse else GROUP)
    others = across(theirs.facts, column, GROUP if reverse else OFFERED_GROUP)
    values = _if_groups_fit(values, group, others, 1.0 if rules.apart else 0.0)
    if rules.same_table:
        values = _unless_equal(
            values, down(mine.facts, row, ROW), across(theirs.facts, column, ROW)
        )
    shared = _filled(0.0)
    for k in range(len(rules.word_weights)):
        words = down(mine.observed, row, 2 * k), across(theirs.observed, column, 2 * k)
        shared = _add_shared(shared, words[0], words[1], rules.word_weights[k])
    return _if_at_least(values, shared, rules.least_weight)
