"""The rows of each cluster, and their dissimilarities to one another."""

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.measuring.tile_source import COLUMN_STEP, TILE_COLUMNS, TileSource

_BAND_ROWS = 128
_PAIRS_FOR_MEDOIDS, _LEAST_CANDIDATES = 4 * 10**8, 200


def members_of(labels: Ints) -> list[Ints]:
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def by_size(labels: Ints) -> Ints:
    """The labels that occur, the commonest first, and among equals the earliest."""
    distinct, firsts, sizes = np.unique(labels, return_index=True, return_counts=True)
    return distinct[np.lexsort((firsts, -sizes))]


def sample_members(labels: Ints, rows: Ints, most: Ints, seed: int) -> Ints:
    """Of these rows, up to `most[label]` from each cluster, in order of cluster and then of row."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    shuffled = shuffled[np.argsort(labels[shuffled], kind="stable")]
    own = labels[shuffled]
    kept = np.sort(shuffled[np.arange(len(own)) - own.searchsorted(own) < most[own]])
    return kept[np.argsort(labels[kept], kind="stable")]


def central_members(source: TileSource, labels: Ints, solid: Ints, seed: int) -> Ints:
    """Each cluster's row with the least mean dissimilarity to the others, or to a sample of them.

    A thin row is taken only for a cluster that has no other.
    """
    central = np.unique(labels, return_index=True)[1]
    most = max(_PAIRS_FOR_MEDOIDS // len(labels), _LEAST_CANDIDATES)
    rows = sample_members(labels, solid, np.full(len(central), most), seed)
    means = np.zeros(len(rows))
    contested = np.bincount(labels[rows])[labels[rows]] > 2
    rivals = rows[contested], labels[rows[contested]]
    means[contested] = _means_to_own(source, *rivals, *rivals)
    ranked = rows[np.lexsort((means, labels[rows]))]
    clusters, firsts = np.unique(labels[ranked], return_index=True)
    central[clusters] = ranked[firsts]
    return central


def to_representatives(source: TileSource, labels: Ints, representatives: Ints) -> Floats:
    """Each row's dissimilarity to its own cluster's."""
    others = np.flatnonzero(representatives[labels] != np.arange(len(labels)))
    values = np.zeros(len(labels))
    values[others] = to_own_columns(source, others, labels[others], representatives)
    return values


def to_own_columns(source: TileSource, rows: Ints, labels: Ints, columns: Ints) -> Floats:
    """The value of each of these rows in one column, `columns[label]`."""
    order, used, values = np.argsort(labels, kind="stable"), np.unique(labels), np.empty(len(rows))
    values[order] = _means_to_own(source, rows[order], labels[order], columns[used], used)
    return values


def _means_to_own(
    source: TileSource, rows: Ints, down: Ints, columns: Ints, across: Ints
) -> Floats:
    """Each row's mean value to the columns of its own cluster, or NaN if none is defined.

    `down` and `across` are the clusters of the rows and of the columns. Both are in rising order,
    so only the tiles along the diagonal are computed.
    """
    sums, counts = np.zeros((2, len(rows)))
    if not len(rows):
        return sums
    matrix = source.among(rows, columns)
    for top in range(0, len(rows), _BAND_ROWS):
        band = range(top, min(top + _BAND_ROWS, len(rows)))
        own = down[band.start : band.stop]
        first, stop = int(across.searchsorted(own[0])), int(across.searchsorted(own[-1], "right"))
        for start in range(first - first % COLUMN_STEP, stop, TILE_COLUMNS):
            span = range(start, min(start + TILE_COLUMNS, stop))
            values = matrix.tile(band, span).values
            wanted = (own[:, None] == across[span.start : span.stop]) & ~np.isnan(values)
            sums[band.start : band.stop] += values.sum(axis=1, where=wanted)
            counts[band.start : band.stop] += wanted.sum(axis=1)
    return np.asarray(sums / np.where(counts, counts, np.nan))
