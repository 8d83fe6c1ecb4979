"""Whether the clusters are more than chance: a method splits any table, even one of noise."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from dissim_cli.analysis.clustering import LINKAGES
from dissim_cli.analysis.clustering.clusters import Clusters
from dissim_cli.analysis.clustering.methods import partitioner
from dissim_cli.analysis.clustering.silhouette import silhouettes
from dissim_cli.analysis.distances import FiniteDistances, sample_rows
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.labels import Flags
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.engine.passes import Engine
from dissim_cli.frozen import frozen
from dissim_cli.measuring.pairwise import PairwiseMatrix

_ROWS, _SHUFFLES = 400, 19
_MOST_CLUSTERS, _MOST_COLUMNS = 100, 5000
# The margin is wide, since the number of clusters was picked for its silhouette.
_DEVIATIONS, _LEAST_MARGIN = 4, 0.03


@frozen
class Baseline:
    silhouette: float
    """The mean of tables whose columns were each shuffled on its own."""
    is_beaten: bool


def shuffled_baseline(clusters: Clusters, engine: Engine) -> Baseline | None:
    """None where there are no columns to shuffle, or too many, or just one cluster."""
    job, request, k = clusters.rows.job, clusters.request, len(clusters.sizes)
    if job is None or not 1 < k <= _MOST_CLUSTERS or job.left.width > _MOST_COLUMNS:
        return None
    random, solid = np.random.default_rng(request.seed), np.flatnonzero(~clusters.thin)
    table = job.left.take(solid[sample_rows(len(solid), _ROWS, random)])
    # PAM stands in for K-means and k-prototypes, which seek the same kind of cluster more slowly.
    method = request.method if request.method in LINKAGES else "pam"
    far, quiet = 2 * float(np.nanmax(clusters.to_representative)), Engine(engine.executor)

    def score(table: EncodedTable) -> float:
        # Shuffling can leave two rows with nothing to compare.
        matrix = PairwiseMatrix(job.config, table)
        distances = FiniteDistances.over(matrix, quiet, lambda row, column: far)
        labels = partitioner(method, distances, request.seed)(k).labels
        return float(silhouettes(distances, labels, request.seed).mean())

    scores = np.array([score(EncodedTable(_shuffled(table, random))) for _ in range(_SHUFFLES)])
    needed = max(scores.mean() + max(_DEVIATIONS * scores.std(ddof=1), _LEAST_MARGIN), scores.max())
    reached = min(score(table), float(clusters.silhouettes[solid].mean()))
    return Baseline(float(scores.mean()), bool(reached > needed))


def _shuffled(table: EncodedTable, random: np.random.Generator) -> Iterator[Block]:
    for block in table.blocks:
        orders = random.permuted(np.tile(np.arange(block.rows), (len(block.names), 1)), axis=1)
        if type(block) in (Numbers, Flags):  # many columns at once
            cells: Any = {
                key: np.take_along_axis(array, orders, axis=1)
                for key, array in block.arrays().items()
                if array.ndim > 1
            }
            yield replace(block, **cells)
        else:
            yield from (block.column(at).take(order) for at, order in enumerate(orders))
