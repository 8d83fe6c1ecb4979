"""How well each row sits in its cluster."""

import numpy as np

from dissim_cli.analysis.clustering.members import sample_members
from dissim_cli.analysis.distances import FiniteDistances
from dissim_cli.arrays import Floats, Ints
from dissim_cli.engine.bands import reduce_bands
from dissim_cli.engine.regions import Region

MOST_EXACT_ROWS = 20_000
"""Beyond so many rows, a row's mean distance to a cluster is taken to a sample of its members."""
_PAIRS, _LEAST_SAMPLE, _LEAST_MEMBERS = 2 * 10**9, 2000, 100


def sample_size(rows: int) -> int:
    return min(max(_PAIRS // rows, _LEAST_SAMPLE), MOST_EXACT_ROWS)


def silhouettes(
    distances: FiniteDistances, labels: Ints, seed: int, solid: Ints | None = None
) -> Floats:
    """Labels run from 0. Every row is measured to the `solid` rows, and undefined pairs skipped."""
    everyone = np.arange(distances.rows)
    share = min(sample_size(distances.rows) / distances.rows, 1)
    most = np.maximum(np.rint(share * np.bincount(labels)).astype(np.int64), _LEAST_MEMBERS)
    columns = sample_members(labels, everyone if solid is None else solid, most, seed)
    matrix, of_band = distances.tiles.among(everyone, columns), _Silhouettes(labels, columns)
    return reduce_bands(matrix, distances.engine, of_band, "silhouettes")


class _Silhouettes:
    def __init__(self, labels: Ints, columns: Ints) -> None:
        self._labels = labels
        self._clusters, self._starts, self._sizes = np.unique(
            labels[columns], return_index=True, return_counts=True
        )
        self._is_column = np.isin(np.arange(len(labels)), columns)

    def __call__(self, region: Region, values: Floats) -> Floats:
        rows = slice(region.rows.start, region.rows.stop)
        sums, counts = np.add.reduceat(values, self._starts, axis=1), self._sizes
        if np.isnan(sums).any():
            sums = np.add.reduceat(np.nan_to_num(values), self._starts, axis=1)
            counts = np.add.reduceat(~np.isnan(values), self._starts, axis=1, dtype=np.int64)
        is_own = self._labels[rows, None] == self._clusters
        others = counts - (is_own & self._is_column[rows, None])
        means = np.divide(sums, others, out=np.full_like(sums, np.inf), where=others > 0)
        to_own, to_next = (means.min(axis=1, where=at, initial=np.inf) for at in (is_own, ~is_own))
        larger = np.maximum(to_own, to_next)
        defined = (larger > 0) & (larger < np.inf)
        found = np.zeros(len(values))
        found[defined] = (to_next[defined] - to_own[defined]) / larger[defined]
        return found
