"""A permutation test of whole rows, which sees columns that stop varying together.

Its statistic is the energy distance on the root of the dissimilarity, in a sample of each table.
"""

import math
from collections.abc import Collection

import numpy as np

from dissim_cli.analysis.checks.columns import held_constant
from dissim_cli.arrays import Floats
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.jobs.job import Job
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.pairwise import PairwiseMatrix

_MOST_ROWS, _LEAST_ROWS = 1000, 100
_MOST_TERMS = 10**9
"""Rows squared times columns. A wider table gets a smaller sample."""
_PERMUTATIONS_AT_ONCE = 100
_ENOUGH_AS_LARGE = 10


def whole_p_value(job: Job, level: float, seed: int, set_aside: Collection[str]) -> float:
    """It makes enough permutations to reach `level`. The columns `set_aside` do not count."""
    random = np.random.default_rng(seed)
    size = int(np.clip(math.isqrt(_MOST_TERMS // job.left.width), _LEAST_ROWS, _MOST_ROWS))
    mine, theirs = (
        table.take(np.sort(random.choice(table.rows, min(size, table.rows), replace=False)))
        for table in (job.left, job.reference.compared)
    )
    mine, theirs = [held_constant(table, set_aside, theirs) for table in (mine, theirs)]
    roots = _pooled_roots(job.config, mine, theirs)
    signs = np.repeat([1 / mine.rows, -1 / theirs.rows], [mine.rows, theirs.rows])
    observed = _energies(roots, signs[None])[0] - 1e-12 * roots.max()

    # Besag and Clifford's rule stops as soon as it is clear that the p-value is not small.
    as_large = np.empty(0, bool)
    while len(as_large) < max(1000, 3 / level):
        shuffled = random.permuted(np.tile(signs, (_PERMUTATIONS_AT_ONCE, 1)), axis=1)
        as_large = np.append(as_large, _energies(roots, shuffled) >= observed)
        if len(found := np.flatnonzero(as_large)) >= _ENOUGH_AS_LARGE:
            return _ENOUGH_AS_LARGE / (int(found[_ENOUGH_AS_LARGE - 1]) + 1)
    return (int(as_large.sum()) + 1) / (len(as_large) + 1)


def _pooled_roots(config: MeasureConfig, first: EncodedTable, second: EncodedTable) -> Floats:
    across = PairwiseMatrix(config, first, second).to_array()
    within = [PairwiseMatrix(config, table).to_array() for table in (first, second)]
    values = np.block([[within[0], across], [across.T, within[1]]])
    if not (defined := np.isfinite(values)).all():
        # Whatever stands in is the same under every permutation, so the test stays exact.
        values[~defined] = values[defined].mean() if defined.any() else 0
    return np.asarray(np.sqrt(np.maximum(values, 0, out=values), out=values))


def _energies(roots: Floats, signs: Floats) -> Floats:
    """With signs of 1/n and -1/m, the energy distance 2A - B - C is a quadratic form."""
    return np.asarray(-np.einsum("ij,ij->i", signs, signs @ roots))
