"""PERMANOVA (Anderson 2001) and the test of equal dispersions (Anderson 2006), on any matrix."""

import math
from dataclasses import dataclass

import numpy as np

from dissim_cli.analysis.significance.group_sums import GroupSums
from dissim_cli.analysis.significance.permutations import SLACK, p_value, shuffles
from dissim_cli.arrays import Array, Floats, Ints
from dissim_cli.engine.passes import Engine
from dissim_cli.engine.regions import blocks
from dissim_cli.measuring.tile_source import TileSource

MOST_GROUPS = 2**16
_TASK_PAIRS = 2**19  # each pair is worked on a thousand times, so tasks are kept small


@dataclass(frozen=True)
class Dispersion:
    """Whether some groups are more spread out than others. NaN where that cannot be tested."""

    f: float
    p: float


@dataclass(frozen=True, eq=False)
class VariancePartition:
    """`f` is NaN where the rows are all equal or no group has two, and infinite where each
    group's rows are equal."""

    f: float
    r2: float
    p: float
    dispersion: Dispersion
    spreads: Floats
    """Each group's mean distance to its centroid."""


def partition_variance(
    matrix: TileSource,
    groups: Ints,
    strata: Ints | None,
    permutations: int,
    seed: int,
    engine: Engine,
) -> VariancePartition:
    """`groups` numbers the rows' groups from 0, and leaves no number out."""
    sizes, rows = np.bincount(groups), len(groups)
    as_tight = as_unequal = 0
    for batch in shuffles(groups.astype(np.uint16), permutations, seed, strata):
        sums = GroupSums(np.ascontiguousarray(batch.T), sizes)
        engine.run(matrix, blocks(matrix, True, _TASK_PAIRS), [sums], "permuting")
        total, within = sums.total / rows, float(sums.within[0])
        # The total is the same under any grouping, so F is larger just where this sum is smaller.
        as_tight += int(np.count_nonzero(sums.within[1:] <= within + SLACK * total))
        spread = _Spread(sums.to_own_group, groups, sizes)
        as_unequal += spread.count_as_unequal(batch[1:])
    f = _f_ratio(total - within, within, sizes)
    return VariancePartition(
        f,
        1 - within / total if total else math.nan,
        math.nan if math.isnan(f) else p_value(as_tight, permutations),
        Dispersion(
            spread.f, math.nan if math.isnan(spread.f) else p_value(as_unequal, permutations)
        ),
        spread.means,
    )


def _f_ratio(between: float, within: float, sizes: Ints) -> float:
    rows, groups = int(sizes.sum()), len(sizes)
    if rows == groups or not (between or within):
        return math.nan
    return between / (groups - 1) / (within / (rows - groups)) if within else math.inf


class _Spread:
    """An analysis of variance of each row's distance to its group's centroid."""

    def __init__(self, to_own_group: Floats, groups: Ints, sizes: Ints) -> None:
        mean_squares = to_own_group / sizes[groups]
        of_groups = np.bincount(groups, mean_squares) / sizes
        distances = np.sqrt(np.maximum(mean_squares - of_groups[groups] / 2, 0))
        self._sizes = sizes
        self.means: Floats = np.bincount(groups, distances) / sizes
        self._residuals = distances - self.means[groups]
        self._within = float(np.square(self._residuals).sum())
        between = float((sizes * np.square(self.means - distances.mean())).sum())
        # The two rows of a group are equally far from its centroid, but for rounding.
        varies = self._within > SLACK**2 * float(np.square(distances).sum()) * len(groups)
        self.f = _f_ratio(between, self._within, sizes) if varies else math.nan
        self._share_between = between / (between + self._within) if varies else math.nan

    def count_as_unequal(self, groupings: Array) -> int:
        """Permutes the residuals, as vegan's `permutest` does. Their total never changes, so F is
        larger just where the share of it that lies between the groups is."""
        bound = (self._share_between - SLACK) * self._within
        return sum(
            bool((np.bincount(labels, self._residuals) ** 2 / self._sizes).sum() >= bound)
            for labels in groupings
        )
