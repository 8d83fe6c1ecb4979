"""`cluster`: from rows and a request to their clusters.

The rows that are not thin make the clusters. A thin row then joins the nearest.
"""

from dataclasses import replace

import numpy as np

from dissim_cli.analysis.clustering import CHAINS, silhouette
from dissim_cli.analysis.clustering.choosing import MOST_CHOSEN, partition_rows
from dissim_cli.analysis.clustering.clusters import OWN_COLUMNS, Clusters, nothing_to_compare
from dissim_cli.analysis.clustering.members import (
    by_size,
    central_members,
    to_representatives,
)
from dissim_cli.analysis.clustering.methods import CLARA_ROWS, CLARA_SAMPLES, Partition
from dissim_cli.analysis.clustering.request import ClusterRequest
from dissim_cli.analysis.clustering.tree import Tree
from dissim_cli.analysis.distances import MOST_WHOLE_ROWS, FiniteDistances
from dissim_cli.analysis.indicators import Coding
from dissim_cli.analysis.prototypes import Prototypes
from dissim_cli.arrays import Floats, Ints
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes, refusal, require_extra
from dissim_cli.frozen import frozen
from dissim_cli.jobs.rows import ComparedRows, RowInputs, open_rows
from dissim_cli.jobs.thin import solid_rows
from dissim_cli.search.finding import search_all
from dissim_cli.search.linking import linked_groups
from dissim_cli.search.request import Found, Search
from dissim_cli.text import plural
from dissim_cli.wording import argument, command

MOST_CLUSTERS = 1000
"""That `k` may ask for."""


def cluster_rows(
    inputs: RowInputs, request: ClusterRequest, engine: Engine, notes: Notes
) -> Clusters:
    require_extra("analysis", command("cluster"))
    rows = open_rows(request.suited(inputs, notes), notes, request.keep)
    return find_clusters(rows, request, engine)


def find_clusters(rows: ComparedRows, request: ClusterRequest, engine: Engine) -> Clusters:
    kept = rows.annotations[0].kept(request.keep, OWN_COLUMNS)
    distances = FiniteDistances.of(rows, engine, request.substitute)
    stay_alone = request.method == CHAINS and request.min_compared  # no pair of theirs counts
    consequence = "stay alone" if stay_alone else "shape no cluster, and join the nearest"
    thin = rows.thin(request.min_compared, consequence)
    solid = solid_rows(thin, 0 if request.method == CHAINS else 2)
    found, scores = _Partitioning(rows, request, distances, solid).run()

    order = by_size(found.labels)
    numbers = np.full(max(found.count, found.centres.rows.rows if found.centres else 0), -1)
    numbers[order] = np.arange(len(order))
    labels = numbers[found.labels]
    _require_count(request, len(order), rows.notes)

    # What follows only describes the clusters, so an undefined pair is skipped and is no error.
    if request.substitute is None:
        distances = FiniteDistances.over(rows.matrix, engine, lambda row, column: np.nan)
    if found.medoids is None:
        representatives = central_members(distances.tiles, labels, solid, request.seed)
    else:
        representatives = found.medoids[order]
    used = np.flatnonzero(numbers >= 0)
    return Clusters(
        rows=rows,
        request=request,
        thin=thin,
        labels=labels,
        representatives=representatives,
        to_representative=to_representatives(distances.tiles, labels, representatives),
        silhouettes=_silhouettes(distances, labels, solid, request, rows.notes),
        silhouette_by_k=scores,
        kept=kept,
        centres=(found.centres.take(used), numbers[used]) if found.centres else None,
        tree=found.tree,
    )


@frozen
class _Partitioning:
    """Gives a label to every row. A label may be unused."""

    rows: ComparedRows
    request: ClusterRequest
    distances: FiniteDistances
    solid: Ints

    def run(self) -> tuple[Partition, dict[int, float]]:
        request = self.request
        if request.within is not None and request.method == CHAINS:
            return Partition(self._chains(request.within)), {}
        distances = self.distances.part(self.solid)
        if distances.rows < 2:
            raise refusal(f"{request.method} needs 2 rows or more.", where=self.rows.where)
        if request.within is not None:
            tree = Tree.of(distances, request.method).grafted(self.solid, self._nearest_solid())
            return Partition(tree.cut_at(request.within), tree=tree), {}

        self._check_size(distances)
        partition, scores = partition_rows(distances, request.method, request.k, request.seed)
        if partition.count == MOST_CHOSEN and request.k is None:
            self.rows.notes.add(
                f"the silhouette is still rising at {MOST_CHOSEN} clusters, where the search ends; "
                f"{argument('k')} or {argument('within')} gives more"
            )
        if partition.medoids is not None:
            partition = replace(partition, medoids=(medoids := self.solid[partition.medoids]))
            if job := self.rows.job:
                partition = replace(
                    partition, centres=Prototypes(job.config, job.left.take(medoids))
                )
        return self._with_every_row(partition), scores

    def _chains(self, within: float) -> Ints:
        matrix, engine, thin = self.rows.matrix, self.distances.engine, self._thin_rows()
        if self.rows.job or not len(thin):
            return linked_groups(matrix, within, engine, self.request.min_compared)
        # The search cannot see which rows of a stored matrix are thin.
        labels = np.arange(matrix.shape[0]) + len(self.solid)
        labels[self.solid] = linked_groups(matrix.among(self.solid), within, engine)
        near = search_all(matrix.among(thin, self.solid), Search(1, within), engine)
        labels[thin[near.rows]] = labels[self.solid[near.neighbors]]
        return labels

    def _thin_rows(self) -> Ints:
        return np.setdiff1d(np.arange(self.distances.rows), self.solid, assume_unique=True)

    def _with_every_row(self, partition: Partition) -> Partition:
        if partition.centres:  # by the very rule that `assign` follows
            table, engine = self.distances.computed.left, self.distances.engine
            labels = partition.centres.nearest(table, engine, self.request.substitute)
            if (lost := np.flatnonzero(labels < 0)).size:
                raise nothing_to_compare(self.rows.ids[0], lost, self.rows.where)
            return replace(partition, labels=labels)
        labels, nearest = np.empty(self.distances.rows, np.int64), self._nearest_solid()
        labels[self.solid] = partition.labels
        labels[nearest.rows] = labels[nearest.neighbors]
        tree = partition.tree and partition.tree.grafted(self.solid, nearest)
        return replace(partition, labels=labels, tree=tree)

    def _nearest_solid(self) -> Found:
        """For each thin row."""
        thin, substitute = self._thin_rows(), self.request.substitute
        substitute = np.nan if substitute is None else substitute
        nearest = Found(thin, np.full(len(thin), self.solid[0]), np.full(len(thin), substitute))
        if len(thin):
            matrix = self.rows.matrix.among(thin, self.solid)
            found = search_all(matrix, Search(1, min_compared=0), self.distances.engine)
            nearest.neighbors[found.rows] = self.solid[found.neighbors]
            nearest.values[found.rows] = found.values
        if (lost := thin[~np.isfinite(nearest.values)]).size:
            raise nothing_to_compare(self.rows.ids[0], lost, self.rows.where)
        return nearest

    def _check_size(self, distances: FiniteDistances) -> None:
        method, k, notes = self.request.method, self.request.k or 2, self.rows.notes
        if k > (most := min(distances.rows - 1, MOST_CLUSTERS)):
            raise refusal(
                f"{plural(distances.rows, 'row')} can make at most {plural(most, 'cluster')}, "
                f"not {k}.",
                *[f"{argument('within', 'D')}   (which has no such limit)"] * (k > MOST_CLUSTERS),
            )
        if method == "pam" and distances.rows > MOST_WHOLE_ROWS:
            notes.add(
                f"past {MOST_WHOLE_ROWS:,} rows, medoids come from {CLARA_SAMPLES} samples of "
                f"{CLARA_ROWS:,} (CLARA); every row is then assigned exactly"
            )
        if method == "kmeans":
            table = distances.computed.left
            Coding.of(table, distances.computed.config).note_limits(table, notes)


def _require_count(request: ClusterRequest, count: int, notes: Notes) -> None:
    if request.k is not None and count < request.k:
        raise refusal(
            f"the rows make only {plural(count, 'distinct cluster')}, not {request.k}: "
            f"more would part rows that {request.method} cannot tell apart.",
            argument("k", count),
        )
    if count == 1 and request.k is None and request.within is None:
        notes.add("the rows do not differ, so they make one cluster")


def _silhouettes(
    distances: FiniteDistances, labels: Ints, solid: Ints, request: ClusterRequest, notes: Notes
) -> Floats:
    if len(labels) > silhouette.MOST_EXACT_ROWS:
        if request.within is not None:  # no sample could stand for so many small groups
            notes.add(f"past {silhouette.MOST_EXACT_ROWS:,} rows, silhouettes are left empty")
            return np.full(len(labels), np.nan)
        sampled = silhouette.sample_size(len(labels))
        notes.add(f"silhouettes are measured to a sample of {sampled:,} rows")
    if not len(solid):
        return np.zeros(len(labels))
    return silhouette.silhouettes(distances, labels, request.seed, solid)
