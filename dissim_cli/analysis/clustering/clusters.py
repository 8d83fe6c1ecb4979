"""A table's clusters, with their representatives and profiles."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dissim_cli.analysis.clustering import METHODS
from dissim_cli.analysis.clustering.choosing import partition_rows
from dissim_cli.analysis.clustering.methods import CLARA_ROWS, CLARA_SAMPLES
from dissim_cli.analysis.clustering.silhouette import MOST_MEMBERS, measure_fit, members_of
from dissim_cli.analysis.clustering.traits import traits
from dissim_cli.analysis.distances import MOST_WHOLE_ROWS, FiniteDistances
from dissim_cli.arrays import Floats, Ints
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes, refusal, require_extra
from dissim_cli.jobs.job import Inputs, Job, prepare
from dissim_cli.measuring.catalogue import find_measure
from dissim_cli.output.records import Batch
from dissim_cli.text import listing, plural, quote
from dissim_cli.wording import argument, command

MOST_CLUSTERS = 1000
_OWN_MEASURES = {"kmeans": "adjusted_euclidean", "kprototypes": "huang"}


def _inputs_for(method: str, inputs: Inputs, notes: Notes) -> Inputs:
    """K-means and k-prototypes each minimise one measure."""
    if (own := _OWN_MEASURES.get(method)) is None:
        return inputs
    if inputs.measure and find_measure(inputs.measure).name != own:
        raise refusal(
            f"{method} works under {own} alone.",
            f"leave out {argument('measure')}",
            argument("method", "pam"),
        )
    schema = inputs.load_schema()
    if schema.names_its_measure and schema.measure != own:
        notes.add(f"{method} works under {own}, not the schema's {schema.measure}")
    if schema.measure == own and schema.measure_options.get("p", 2) != 2:
        raise refusal(f"{method} needs p = 2.", argument("method", "pam"))
    return replace(inputs, measure=own)


@dataclass(frozen=True)
class Clusters:
    job: Job
    method: str
    seed: int
    labels: Ints
    """From 0, the largest cluster first."""
    representatives: Ints
    to_representative: Floats
    silhouettes: Floats
    silhouette_by_k: dict[int, float]

    def table(self) -> Batch:
        ids = self.job.data.ids
        return {
            "id": ids.take(),
            "cluster": self.labels + 1,
            "representative": ids.take(self.representatives[self.labels]),
            "dissimilarity": self.to_representative,
            "silhouette": self.silhouettes,
        }

    def summary(self) -> dict[str, Any]:
        data = self.job.data
        overall, clusters = dict(data.profiles()), []
        for label, rows in enumerate(members_of(self.labels)):
            profiles = dict(data.part(rows).profiles())
            clusters.append(
                {
                    "cluster": label + 1,
                    "size": len(rows),
                    "representative": data.ids[int(self.representatives[label])],
                    "silhouette": float(self.silhouettes[rows].mean()),
                    "traits": traits(profiles, overall, len(rows), data.rows),
                    "profile": profiles,
                }
            )
        return self.job.provenance() | {
            "method": self.method,
            "seed": self.seed,
            "k": len(clusters),
            "cost": float(self.to_representative.sum()),
            "silhouette": float(self.silhouettes.mean()),
            "silhouette_by_k": {str(k): score for k, score in self.silhouette_by_k.items()},
            "clusters": clusters,
        }


def cluster_table(
    inputs: Inputs,
    method: str,
    k: int | None,
    substitute: float | None,
    seed: int,
    engine: Engine,
    notes: Notes,
) -> Clusters:
    require_extra("analysis", command("cluster"))
    if method not in METHODS:
        raise refusal(f"there is no method {quote(method)}. The methods are {listing(METHODS)}.")
    job = prepare(_inputs_for(method, inputs, notes), notes)
    return find_clusters(job, FiniteDistances.of(job, engine, substitute), method, k, seed)


def find_clusters(
    job: Job, space: FiniteDistances, method: str, k: int | None, seed: int
) -> Clusters:
    most = min(space.rows - 1, MOST_CLUSTERS)
    if most < (k or 2):
        raise refusal(
            f"{plural(space.rows, 'row')} can make at most {plural(most, 'cluster')}, not {k or 2}."
        )
    _note_shortcuts(job, space, method)
    partition, scores = partition_rows(space, method, k, seed)
    sizes = np.bincount(partition.labels)
    if k is not None and len(sizes) < k:
        job.notes.add(f"the rows fall into only {plural(len(sizes), 'distinct cluster')}")
    order = np.lexsort((np.unique(partition.labels, return_index=True)[1], -sizes))
    labels = np.argsort(order)[partition.labels]
    fit = measure_fit(space, labels, seed)
    if partition.medoids is None:
        representatives = np.array([rows[fit.to_own[rows].argmin()] for rows in members_of(labels)])
    else:
        representatives = partition.medoids[order]
    distances = space.to_rows(representatives)[np.arange(space.rows), labels]
    return Clusters(job, method, seed, labels, representatives, distances, fit.silhouettes, scores)


def _note_shortcuts(job: Job, space: FiniteDistances, method: str) -> None:
    if method == "pam" and space.rows > MOST_WHOLE_ROWS:
        job.notes.add(
            f"past {MOST_WHOLE_ROWS:,} rows, medoids come from {CLARA_SAMPLES} samples of "
            f"{CLARA_ROWS:,} (CLARA); every row is then assigned exactly"
        )
    if space.rows > MOST_MEMBERS:
        job.notes.add(f"silhouettes are measured to a sample of {MOST_MEMBERS:,} rows")
    if method == "kmeans" and (incomplete := int((~space.computed.left.complete_rows()).sum())):
        job.notes.add(
            f"kmeans takes a column's mean for a missing cell, in {plural(incomplete, 'row')}"
        )
