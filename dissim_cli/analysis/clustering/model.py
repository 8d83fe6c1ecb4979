"""Clusters as versioned JSON, and `assign`, which puts new rows into them."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, StrictInt, StrictStr, model_validator

from dissim_cli.analysis.clustering import CHAINS, METHODS
from dissim_cli.analysis.clustering.clusters import OWN_COLUMNS, Clusters, nothing_to_compare
from dissim_cli.analysis.clustering.members import to_own_columns
from dissim_cli.analysis.models import ModelFormat, ModelSource, stored_parts
from dissim_cli.analysis.prototypes import Prototypes
from dissim_cli.arrays import Floats, Ints
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.annotations import Annotations
from dissim_cli.jobs.job import VERSIONS
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.output.records import Batch
from dissim_cli.search.request import inclusive
from dissim_cli.tables import arrow
from dissim_cli.tables.opening import TableSource
from dissim_cli.text import number, plural
from dissim_cli.wording import argument

FORMAT = ModelFormat("dissim clusters", "cluster")
MOST_CLUSTERS = 200_000
HOLDS = "the model holds its representatives' rows; share it as you would those"


def model_document(clusters: Clusters) -> dict[str, Any]:
    job, request, count = clusters.rows.job, clusters.request, len(clusters.sizes)
    assert job
    if count > MOST_CLUSTERS:
        raise refusal(
            f"a model holds at most {MOST_CLUSTERS:,} clusters, and there are {count:,}.",
            f"leave out {argument('model')}, and search the table with {argument('against')}",
        )
    representatives = Prototypes(job.config, job.left.take(clusters.representatives))
    centres, labels = clusters.centres or (None, np.arange(count))
    both = filter(None, (representatives, centres))
    measure, rows, *centre_rows = stored_parts(job, *both)
    job.notes.add(HOLDS)
    ids = job.data.ids.to_list(clusters.representatives)
    return job.provenance() | {
        **FORMAT.heading(),
        "notice": HOLDS,
        "method": request.method,
        "within": request.within,
        "undefined": request.substitute,
        **measure,
        "clusters": [
            {"cluster": at + 1, "size": size, "representative": _plain(name)}
            for at, (size, name) in enumerate(zip(clusters.sizes.tolist(), ids, strict=True))
        ],
        "representatives": rows,
        "centres": centre_rows[0] | {"clusters": (labels + 1).tolist()} if centres else None,
    }


def _plain(name: object) -> int | str:
    """A frame's index may hold whole numbers, which JSON keeps, or anything else."""
    return name if type(name) is int and abs(name) < 2**63 else str(name)


class _Cluster(BaseModel):
    cluster: StrictInt
    representative: StrictInt | StrictStr


class _Centres(BaseModel):
    clusters: list[StrictInt]


class _Contents(BaseModel):
    """The part of the document that `assign` needs, beside the measure and the rows."""

    method: Literal[*METHODS, CHAINS]  # type: ignore[valid-type]
    within: FiniteFloat | None
    undefined: FiniteFloat | None
    clusters: Annotated[list[_Cluster], Field(min_length=1)]
    representatives: dict[str, Any]
    centres: _Centres | None

    @model_validator(mode="after")
    def _numbers_agree(self) -> Self:
        numbers = list(range(1, len(self.clusters) + 1))
        if [entry.cluster for entry in self.clusters] != numbers:
            raise ValueError("the clusters are not numbered from 1")
        if (self.centres is not None) != (self.method in ("pam", "kmeans", "kprototypes")):
            raise ValueError("the centres do not fit the method")
        if self.centres and sorted(self.centres.clusters) != numbers:
            raise ValueError("the centres do not fit the clusters")
        return self

    def representative_ids(self, labels: Ints) -> Any:
        names = [entry.representative for entry in self.clusters]
        if all(isinstance(name, int) for name in names):
            return np.array(names)[labels]
        return arrow.from_texts(list(map(str, names))).take(arrow.from_numpy(labels))


@frozen
class Assigned:
    table: Batch
    summary: dict[str, Any]


def assign_rows(
    source: TableSource,
    model: ModelSource,
    keep: Sequence[str],
    substitute: float | None,
    engine: Engine,
    notes: Notes,
) -> Assigned:
    stored = FORMAT.open(model)
    with stored.reading():
        contents = _Contents.model_validate(stored.document)
    stored, source = stored.with_columns_of(source)
    fitted, count = stored.fitted, len(contents.clusters)
    data = stored.read(fitted, source, notes)
    kept, table = Annotations(data, None).kept(keep, OWN_COLUMNS), data.compared
    substitute = contents.undefined if substitute is None else substitute

    centres = representatives = stored.prototypes(contents.representatives, table, count)
    if contents.centres:
        averaged = contents.method == "kmeans"
        centres = stored.prototypes(stored.document["centres"], table, count, averaged)
    labels = centres.nearest(table, engine, substitute)
    if (lost := np.flatnonzero(labels < 0)).size:
        raise nothing_to_compare(data.ids, lost, data.table.source.where())
    if contents.centres:
        labels = np.array(contents.centres.clusters)[labels] - 1

    matrix = PairwiseMatrix(fitted.config, table, representatives.rows)
    values = to_own_columns(matrix, np.arange(table.rows), labels, np.arange(count))
    values[~np.isfinite(values)] = np.nan if substitute is None else substitute
    _note_far_rows(values, contents.within, notes)
    sizes = np.bincount(labels, minlength=count).tolist()
    summary = {
        **VERSIONS,
        "measure": fitted.config.name,
        "method": contents.method,
        "input": data.provenance(),
        "k": count,
        "clusters": [{"cluster": at + 1, "size": size} for at, size in enumerate(sizes) if size],
    }
    columns = {
        "id": data.ids.take(),
        "cluster": labels + 1,
        "representative": contents.representative_ids(labels),
        "dissimilarity": values,
    }
    return Assigned({**columns, **kept}, summary)


def _note_far_rows(values: Floats, within: float | None, notes: Notes) -> None:
    if within is not None and (far := int((values > inclusive(within)).sum())):
        notes.add(
            f"{plural(far, 'row')} with no representative within {number(within)}, "
            "put with the nearest all the same"
        )
