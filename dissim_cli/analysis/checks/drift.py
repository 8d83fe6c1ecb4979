"""A permutation test of whether two tables share one distribution.

The statistic is the energy distance on the root of the dissimilarity, taken for whole rows and
for each column's term alone. Each is standardised over the permutations, and the largest is
tested, so that `alpha` holds for the whole check.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.features import Feature, Numbers, group_numbers, take_rows
from dissim_cli.engine.passes import Progress
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.pairwise import PairwiseMatrix

MOST_ROWS = 1000
_TERM = MeasureConfig(gaps_mismatch=True)  # so that "missing" is a state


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
    data: list[Feature],
    reference: list[Feature],
    alpha: float,
    seed: int,
    progress: Progress,
) -> DriftTest:
    random = np.random.default_rng(seed)
    samples = []
    for table in (data, reference):
        rows = len(table[0].seen)
        samples.append(take_rows(table, np.sort(random.permutation(rows)[:MOST_ROWS])))
    sizes = [len(sample[0].seen) for sample in samples]
    observed = np.repeat([1 / sizes[0], -1 / sizes[1]], sizes)
    shuffles = np.tile(observed, (max(999, math.ceil(3 / alpha)), 1))
    signs = np.vstack([observed, random.permuted(shuffles, axis=1)]).T.copy()

    whole = _pooled(method, samples[0], samples[1])
    defined = np.isfinite(whole)
    # Whatever stands in is the same under every permutation, so the test stays exact.
    whole[~defined] = whole[defined].mean() if defined.any() else 0
    scores = [_scores(whole, signs)]
    with progress("testing for drift", len(data)) as advance:
        for mine, theirs, everything in zip(*samples, reference, strict=True):
            if isinstance(everything, Numbers) and not method.is_gower and everything.seen.any():
                spread = float(np.ptp(everything.values[everything.seen]))
                mine, theirs = replace(mine, spread=spread), replace(theirs, spread=spread)
            scores.append(_column_scores(mine, theirs, signs))
            advance(1)
    largest = np.max(scores, axis=0)
    whole_p, *others = (float(np.mean(largest >= score[0] - 1e-9)) for score in scores)
    return DriftTest(whole_p, {feature.name: p for feature, p in zip(data, others, strict=True)})


def _column_scores(mine: Feature, theirs: Feature, signs: Floats) -> Floats:
    """Equal cells have equal terms, so their signs are added up first."""
    groups = np.concatenate(group_numbers([[mine.identity(), theirs.identity()]]))
    firsts, count = np.sort(np.unique(groups, return_index=True)[1]), len(mine.seen)
    summed = np.zeros((len(firsts), signs.shape[1]))
    for group, row in zip(groups.tolist(), signs, strict=True):
        summed[group] += row
    cells = [mine.take(firsts[firsts < count])], [theirs.take(firsts[firsts >= count] - count)]
    return _scores(np.nan_to_num(_pooled(_TERM, *cells)), summed[groups[firsts]])


def _pooled(method: MeasureConfig, first: list[Feature], second: list[Feature]) -> Floats:
    within = PairwiseMatrix(method, first).to_array()
    if not len(second[0].seen):
        return within
    across = PairwiseMatrix(method, first, second).to_array()
    return np.block([[within, across], [across.T, PairwiseMatrix(method, second).to_array()]])


def _scores(dissimilarities: Floats, signs: Floats) -> Floats:
    """With signs of 1/n and -1/m, the energy distance 2A - B - C is a quadratic form."""
    roots = np.sqrt(dissimilarities)
    energies: Floats = -np.einsum("ij,ij->j", signs, roots @ signs)
    spread = energies.std()
    return (energies - energies.mean()) / spread if spread > 1e-13 * roots.max() else energies * 0
