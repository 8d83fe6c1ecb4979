"""Finding each row's equal, its match or its nearest row, and reporting the rows at fault."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from dissim_cli.analysis.checks.outcome import Outcome
from dissim_cli.analysis.checks.phrases import SHOWN, capped, count_and_share, one_row
from dissim_cli.arrays import Floats, Ints, Mask
from dissim_cli.blocks.base import row_keys
from dissim_cli.blocks.table import EncodedTable, equal_rows, group_numbers, side_by_side
from dissim_cli.engine.passes import Engine
from dissim_cli.frozen import frozen
from dissim_cli.jobs.dataset import Dataset
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.measuring.thin import observed_weights
from dissim_cli.schema.checks import Duplicates, Leaks, Outliers
from dissim_cli.search.finding import search_all
from dissim_cli.search.request import Found, Search, least_weight
from dissim_cli.text import figure


@frozen
class Closest:
    """Each row's nearest row, or -1, and the dissimilarity to it, or infinity."""

    rows: Ints
    values: Floats

    @classmethod
    def of(cls, found: Found, count: int) -> "Closest":
        """From the first line of each row."""
        rows, values = np.full(count, -1), np.full(count, np.inf)
        first = found.at(np.flatnonzero(found.ranks() == 1))
        rows[first.rows], values[first.rows] = first.neighbors, first.values
        return cls(rows, values)

    @classmethod
    def at_zero(cls, rows: Ints) -> "Closest":
        return cls(rows, np.where(rows < 0, np.inf, 0))

    @property
    def found(self) -> Mask:
        return self.rows >= 0

    def or_nearer(self, other: "Closest") -> "Closest":
        nearer = other.values < self.values
        return Closest(
            np.where(nearer, other.rows, self.rows), np.minimum(self.values, other.values)
        )


class Matcher:
    def __init__(self, engine: Engine, min_compared: float | None) -> None:
        self._engine, self._min_compared = engine, min_compared

    def nearest(self, matrix: PairwiseMatrix) -> Closest:
        search = Search(1, min_compared=self._min_compared)
        return Closest.of(search_all(matrix, search, self._engine), matrix.shape[0])

    def matches(
        self, config: MeasureConfig, left: EncodedTable, right: EncodedTable | None, within: float
    ) -> Closest:
        """Each row's match in `right`, or else among the other rows of `left`.

        Equal rows are found by sorting, however many there are and however thin.
        """
        groups = equal_rows(*([left] if right is None else [left, right]))
        firsts = _first_of_each(groups[-1], max(int(g.max()) for g in groups) + 1)
        equals = firsts[groups[0]]
        if right is None:  # a group's first row is matched with its second
            is_first = equals == np.arange(left.rows)
            seconds = _first_of_each(np.where(is_first, -1, groups[0]), len(firsts))
            equals = np.where(is_first, seconds[groups[0]], equals)
        closest = Closest.at_zero(np.where(self.can_match(left), equals, -1))
        if (within == 0 and config.is_gower) or closest.found.all():
            return closest
        rest = np.flatnonzero(~closest.found) if closest.found.any() else None
        search = Search(1, within, min_compared=self._min_compared, rows=rest)
        found = self.search_strictly(config, left, right, search)
        return closest.or_nearer(Closest.of(found, left.rows))

    def can_match(self, table: EncodedTable) -> Mask:
        """The rows that hold enough for an equal row to count."""
        weights, least = observed_weights(table), least_weight(self._min_compared, table.weights)
        return np.asarray((weights > 0) & (weights >= least))

    def search_strictly(
        self, config: MeasureConfig, left: EncodedTable, right: EncodedTable | None, search: Search
    ) -> Found:
        """A cell that just one row lacks counts against the pair."""
        if not (left.is_complete and (right or left).is_complete):
            if config.is_gower:
                config = replace(config, missing_mismatches=True)
            else:  # which has no score for such a cell, so the pair is no match at all
                sides = side_by_side(left, right or left)
                mine, theirs = group_numbers([row_keys(b.observed) for b in side] for side in sides)
                search = replace(search, groups=(mine, theirs))
        return search_all(PairwiseMatrix(config, left, right), search, self._engine)


def _first_of_each(groups: Ints, count: int) -> Ints:
    """The first row of each group, or -1. Rows of the group -1 are passed over."""
    firsts = np.full(count + 1, len(groups))
    np.minimum.at(firsts, groups, np.arange(len(groups)))
    return np.where(firsts < len(groups), firsts, -1)[:count]


def outcome_of_rows(
    check: Duplicates | Leaks | Outliers, data: Dataset, rows: Ints, what: str, findings: list[str]
) -> Outcome:
    return Outcome(
        check.kind,
        check.max.admits(len(rows), data.rows),
        len(rows),
        f"{count_and_share(len(rows), 'row', data.rows)} {what}; at most {check.max} may be",
        findings,
        {"share": len(rows) / data.rows, "rows": data.ids.to_list(rows)},
    )


def pair_findings(
    data: Dataset,
    other: Dataset,
    rows: Ints,
    closest: Closest,
    remarks: Mapping[int, str] | None = None,
    relations: Mapping[int, str] | None = None,
) -> list[str]:
    """By row, a remark ends its line, and a relation stands in place of the dissimilarity."""

    def finding(row: int) -> str:
        if (match := int(closest.rows[row])) < 0:
            return f"{one_row(data, row)} cannot be compared with any row"
        relation = (relations or {}).get(row, f"is {figure(float(closest.values[row]))} from")
        theirs = "reference " * (other is not data) + one_row(other, match)
        return f"{one_row(data, row)} {relation} {theirs}{(remarks or {}).get(row, '')}"

    return capped([finding(row) for row in rows[:SHOWN].tolist()], len(rows))
