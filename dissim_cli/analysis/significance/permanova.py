"""`permanova`: whether groups of rows differ, from a table or a matrix."""

import math
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from dissim_cli.analysis.distances import FiniteDistances
from dissim_cli.analysis.significance.permutations import holm, require_permutations
from dissim_cli.analysis.significance.record import Record
from dissim_cli.analysis.significance.variance import (
    MOST_GROUPS,
    Dispersion,
    VariancePartition,
    partition_variance,
)
from dissim_cli.arrays import Ints
from dissim_cli.attributes.labels import Labels
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes, refusal
from dissim_cli.jobs.rows import ComparedRows, RowInputs, open_rows
from dissim_cli.measuring.tile_source import TileSource
from dissim_cli.text import listing, plural, quote
from dissim_cli.wording import argument

MOST_PAIRWISE_GROUPS = 100
USUAL_LEVEL = 0.05


@dataclass(frozen=True)
class Design:
    group: str
    strata: str | None = None
    pairwise: bool = False
    permutations: int = 999
    seed: int = 0


@dataclass(frozen=True)
class Group:
    name: str
    rows: int
    spread: float
    """The mean distance of its rows to its centroid."""


@dataclass(frozen=True)
class Contrast:
    """The test of two groups alone."""

    a: str
    b: str
    f: float
    r2: float
    p: float
    p_adjusted: float
    """By Holm's method, over all the pairs of groups."""


@dataclass(frozen=True)
class Permanova(Record):
    f: float
    r2: float
    """The share of the variation that lies between the groups."""
    p: float
    dispersion: Dispersion
    groups: list[Group]
    pairwise: list[Contrast] | None
    rows: int
    permutations: int
    notes: list[str]
    provenance: dict[str, Any] = field(repr=False)

    def document(self) -> dict[str, Any]:
        found = super().document()
        return dict(found.pop("provenance")) | found


def permanova(
    inputs: RowInputs, design: Design, substitute: float | None, engine: Engine, notes: Notes
) -> Permanova:
    require_permutations(design.permutations)
    named = [design.group] if design.strata is None else [design.group, design.strata]
    compared = open_rows(inputs, notes, uncompared=named)
    rows, groups, strata = _read_design(compared, design)
    matrix = FiniteDistances.of(compared, engine, substitute).part(rows).tiles
    whole = partition_variance(
        matrix, groups.codes, strata, design.permutations, design.seed, engine
    )
    if math.isnan(whole.f):
        raise refusal(
            "the rows are all equal, so there is no variation to explain.", where=compared.where
        )
    sizes = groups.counts().tolist()
    _remark(whole, groups, notes)
    pairwise = (
        _contrasts(matrix, groups, strata, design, engine, notes) if design.pairwise else None
    )
    return Permanova(
        whole.f,
        whole.r2,
        whole.p,
        whole.dispersion,
        list(map(Group, groups.labels, sizes, whole.spreads.tolist())),
        pairwise,
        len(rows),
        design.permutations,
        list(notes),
        compared.provenance | {"group": design.group, "strata": design.strata, "seed": design.seed},
    )


def _read_design(compared: ComparedRows, design: Design) -> tuple[Ints, Labels, Ints | None]:
    """The rows that take part, with their groups and strata."""
    columns = {"group": design.group} | ({} if design.strata is None else {"strata": design.strata})
    labels = [
        compared.annotations[0].labels(name, argument(role)) for role, name in columns.items()
    ]
    for name, cells in zip(columns.values(), labels, strict=True):
        if (lacking := np.flatnonzero(cells.codes < 0)).size:
            first = compared.ids[0].quoted(int(lacking[0]))
            compared.notes.add(
                f"left out {plural(len(lacking), 'row')} with no {quote(name)}; "
                f"the first is {first}"
            )
    rows = np.flatnonzero(np.min([cells.codes for cells in labels], axis=0) >= 0)
    groups, *others = (cells.take(rows).used() for cells in labels)
    _require_groups(groups, design)
    if not others:
        return rows, groups, None
    strata = others[0].codes
    if len(np.unique(strata.astype(np.int64) * len(groups.labels) + groups.codes)) == len(
        others[0].labels
    ):
        raise refusal(
            f"no {quote(design.strata or '')} has rows of two groups, so permuting within each "
            "changes nothing.",
            f"test one row for each of them, without {argument('strata')}",
        )
    return rows, groups, strata


def _require_groups(groups: Labels, design: Design) -> None:
    count, name = len(groups.labels), quote(design.group)
    if count < 2:
        found = f"only the group {quote(groups.labels[0])}" if count else "no groups"
        raise refusal(f"{name} has {found}, and the test compares two or more.")
    if count == len(groups.codes):
        raise refusal(
            f"{name} gives every row a group of its own, which leaves no variation within "
            "groups to test against.",
            "name a column whose labels repeat",
            "for a number, correlate its distances with these by the Mantel test",
        )
    if count > (most := MOST_PAIRWISE_GROUPS if design.pairwise else MOST_GROUPS):
        test = argument("pairwise") if design.pairwise else "the test"
        raise refusal(f"{name} has {count:,} groups, and {test} takes at most {most:,}.")


def _remark(whole: VariancePartition, groups: Labels, notes: Notes) -> None:
    if alone := [groups.labels[at] for at in np.flatnonzero(groups.counts() == 1)]:
        notes.add(f"a group of one row has a spread of 0 in the dispersion test: {listing(alone)}")
    if math.isnan(whole.dispersion.f):
        notes.add(
            "dispersion cannot be tested: each group's rows are equally far from its centroid"
        )


def _contrasts(
    matrix: TileSource,
    groups: Labels,
    strata: Ints | None,
    design: Design,
    engine: Engine,
    notes: Notes,
) -> list[Contrast]:
    pairs, tests = list(combinations(range(len(groups.labels)), 2)), list[VariancePartition]()
    with engine.progress("testing pairs of groups", len(pairs)) as advance:
        for pair in pairs:
            rows = np.flatnonzero(np.isin(groups.codes, pair))
            in_second = (groups.codes[rows] == pair[1]).astype(np.int64)
            within = None if strata is None else strata[rows]
            tests.append(
                partition_variance(
                    matrix.among(rows),
                    in_second,
                    within,
                    design.permutations,
                    design.seed,
                    Engine(engine.executor),
                )
            )
            advance(1)
    # Two groups of one row each, or of equal rows, cannot be tested, and do not count.
    p_values = np.array([test.p for test in tests])
    tested = ~np.isnan(p_values)
    p_values[tested] = holm(p_values[tested].tolist())
    if (needed := math.ceil(tested.sum() / USUAL_LEVEL)) > design.permutations + 1:
        notes.add(
            f"with {plural(int(tested.sum()), 'pair')} of groups, no adjusted p can fall below "
            f"{USUAL_LEVEL}; {argument('permutations', 10 * needed - 1)} would allow it"
        )
    return [
        Contrast(groups.labels[a], groups.labels[b], test.f, test.r2, test.p, adjusted)
        for (a, b), test, adjusted in zip(pairs, tests, p_values.tolist(), strict=True)
    ]
