"""A permutation test of whether two tables share one distribution.

The statistic is the energy distance on the root of the dissimilarity, taken for whole rows and
for each column's term alone. Each is standardised over the permutations, and the largest is
tested, so that `alpha` holds for the whole check.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.table import EncodedTable, group_numbers
from dissim_cli.engine.passes import Progress
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.pairwise import PairwiseMatrix

MOST_ROWS = 1000
_TERM = MeasureConfig(missing_mismatches=True)  # so that "missing" is a state


@dataclass(frozen=True)
class DriftTest:
    """P-values, each adjusted for all the others."""

    whole: float
    columns: dict[str, float]

    @property
    def p_value(self) -> float:
        return min(self.whole, *self.columns.values())


def can_reach(alpha: float, rows: int, reference_rows: int) -> bool:
    """Whether the tables have enough rows for any outcome to be that unlikely."""
    sizes = min(rows, MOST_ROWS), min(reference_rows, MOST_ROWS)
    return math.comb(sum(sizes), sizes[0]) >= (1 + (sizes[0] == sizes[1])) / alpha


def run_drift_test(
    method: MeasureConfig,
    data: EncodedTable,
    reference: EncodedTable,
    alpha: float,
    seed: int,
    progress: Progress,
) -> DriftTest:
    random = np.random.default_rng(seed)
    samples = []
    for table in (data, reference):
        rows = table.rows
        samples.append(table.take(np.sort(random.permutation(rows)[:MOST_ROWS])))
    sizes = [sample.rows for sample in samples]
    observed = np.repeat([1 / sizes[0], -1 / sizes[1]], sizes)
    shuffles = np.tile(observed, (max(999, math.ceil(3 / alpha)), 1))
    signs = np.vstack([observed, random.permuted(shuffles, axis=1)]).T.copy()

    whole = _pooled(method, samples[0], samples[1])
    defined = np.isfinite(whole)
    # Whatever stands in is the same under every permutation, so the test stays exact.
    whole[~defined] = whole[defined].mean() if defined.any() else 0
    scores = [_scores(whole, signs)]
    with progress("testing for drift", data.width) as advance:
        for mine, theirs, everything in zip(
            *(table.columns() for table in (*samples, reference)), strict=True
        ):
            if (
                isinstance(everything, Numbers)
                and not method.is_gower
                and everything.observed.any()
            ):
                spreads = np.array([np.ptp(everything.values[everything.observed])])
                mine, theirs = (replace(side, spreads=spreads) for side in (mine, theirs))
            scores.append(_column_scores(mine, theirs, signs))
            advance(1)
    largest = np.max(scores, axis=0)
    whole_p, *others = (float(np.mean(largest >= score[0] - 1e-9)) for score in scores)
    return DriftTest(whole_p, dict(zip(data.names, others, strict=True)))


def _column_scores(mine: Block, theirs: Block, signs: Floats) -> Floats:
    """Equal cells have equal terms, so their signs are added up first."""
    groups = np.concatenate(group_numbers([[mine.identity(), theirs.identity()]]))
    firsts, count = np.sort(np.unique(groups, return_index=True)[1]), mine.rows
    summed = np.zeros((len(firsts), signs.shape[1]))
    for group, row in zip(groups.tolist(), signs, strict=True):
        summed[group] += row
    cells = (
        EncodedTable([mine.take(firsts[firsts < count])]),
        EncodedTable([theirs.take(firsts[firsts >= count] - count)]),
    )
    return _scores(np.nan_to_num(_pooled(_TERM, *cells)), summed[groups[firsts]])


def _pooled(method: MeasureConfig, first: EncodedTable, second: EncodedTable) -> Floats:
    within = PairwiseMatrix(method, first).to_array()
    if not second.rows:
        return within
    across = PairwiseMatrix(method, first, second).to_array()
    return np.block([[within, across], [across.T, PairwiseMatrix(method, second).to_array()]])


def _scores(dissimilarities: Floats, signs: Floats) -> Floats:
    """With signs of 1/n and -1/m, the energy distance 2A - B - C is a quadratic form."""
    roots = np.sqrt(dissimilarities)
    energies: Floats = -np.einsum("ij,ij->j", signs, roots @ signs)
    spread = energies.std()
    return (energies - energies.mean()) / spread if spread > 1e-13 * roots.max() else energies * 0
