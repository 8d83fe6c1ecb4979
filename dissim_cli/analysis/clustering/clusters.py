"""A table's clusters: their table of rows, and their summary."""

from functools import cached_property
from typing import Any

import numpy as np

from dissim_cli.analysis.clustering.members import members_of
from dissim_cli.analysis.clustering.request import ClusterRequest
from dissim_cli.analysis.clustering.traits import Traits
from dissim_cli.analysis.clustering.tree import Tree
from dissim_cli.analysis.prototypes import Prototypes
from dissim_cli.arrays import Floats, Ints, Mask
from dissim_cli.attributes.base import Profile
from dissim_cli.errors import InputError, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.ids import Ids
from dissim_cli.jobs.rows import ComparedRows
from dissim_cli.jobs.summary import SUBSTITUTE_FIX
from dissim_cli.output.records import Batch
from dissim_cli.text import plural

MOST_LISTED = 1000
MOST_PROFILED_GROUPS = 20
"""A bound may give a million groups of duplicates, whose profiles would say nothing."""
OWN_COLUMNS = {"id", "cluster", "representative", "dissimilarity", "silhouette"}


@frozen(kw_only=True, eq=False)
class Clusters:
    rows: ComparedRows
    request: ClusterRequest
    thin: Mask
    labels: Ints
    """From 0, the largest cluster first."""
    representatives: Ints
    to_representative: Floats
    silhouettes: Floats
    silhouette_by_k: dict[int, float]
    kept: Batch
    centres: tuple[Prototypes, Ints] | None
    """Where each row goes to the nearest of some prototypes: those, and their labels."""
    tree: Tree | None

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.labels)

    @cached_property
    def profiles(self) -> list[dict[str, Profile]]:
        """Of each cluster, or of none."""
        job, is_many = self.rows.job, len(self.sizes) > MOST_PROFILED_GROUPS
        if job is None or (is_many and self.request.within is not None):
            return []
        return [dict(job.data.part(rows).profiles()) for rows in members_of(self.labels)]

    @cached_property
    def traits(self) -> Traits:
        job = self.rows.job
        overall = dict(job.data.profiles()) if job and self.profiles else {}
        return Traits(self.profiles, overall, self.sizes)

    def table(self) -> Batch:
        ids = self.rows.ids[0]
        return {
            "id": ids.take(),
            "cluster": self.labels + 1,
            "representative": ids.take(self.representatives[self.labels]),
            "dissimilarity": self.to_representative,
            "silhouette": self.silhouettes,
            **self.kept,
        }

    def newick(self) -> str:
        assert self.tree
        return self.tree.newick(self.rows.ids[0].texts.to_pylist())

    def summary(self) -> dict[str, Any]:
        request, sizes = self.request, self.sizes
        silhouettes = np.bincount(self.labels, self.silhouettes) / sizes
        clusters = [
            {
                "cluster": label + 1,
                "size": int(sizes[label]),
                "representative": self.rows.ids[0][int(self.representatives[label])],
                "silhouette": _if_known(silhouettes[label]),
                "traits": self.traits.in_words(label),
                "profile": self.profiles[label] if self.profiles else None,
            }
            for label in range(min(len(sizes), MOST_LISTED))
        ]
        return self.rows.provenance | {
            "method": request.method,
            "within": request.within,
            "seed": request.seed,
            "k": len(sizes),
            "singletons": int((sizes == 1).sum()),
            "thin_rows": int(self.thin.sum()),
            "cost": float(np.nansum(self.to_representative)),
            "silhouette": _if_known(self.silhouettes.mean()),
            "silhouette_by_k": {str(k): score for k, score in self.silhouette_by_k.items()},
            "clusters": clusters,
        }


def _if_known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def nothing_to_compare(ids: Ids, rows: Ints, where: str) -> InputError:
    others = f", and that of {plural(len(rows) - 1, 'other row')}," * (len(rows) > 1)
    return refusal(
        f"the dissimilarity of {ids.quoted(int(rows[0]))}{others} to every cluster is undefined: "
        "there is nothing to compare, or the formula gives 0/0.",
        SUBSTITUTE_FIX,
        "mend or drop those rows",
        where=where,
    )
