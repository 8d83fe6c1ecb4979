"""One pair's value, column by column."""

import math
from typing import Any

import numpy as np

from dissim_cli.attributes.features import Feature, take_rows
from dissim_cli.errors import refusal
from dissim_cli.jobs.dataset import Dataset
from dissim_cli.jobs.job import Job
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.tables import arrow
from dissim_cli.text import listing, quote, suggestion


def explain(job: Job, id_a: str, id_b: str) -> dict[str, Any]:
    """The second ID is the reference's, where there is one."""
    a, b = _row_of(job.data, id_a), _row_of(job.reference, id_b)
    left, right = (
        take_rows(job.left, np.array([a])),
        take_rows(job.right or job.left, np.array([b])),
    )
    on_diagonal = job.right is None and a == b
    value = float(PairwiseMatrix(job.config, left, None if on_diagonal else right).to_array()[0, 0])
    terms = job.config.loops.column_terms(job.config, left, right)
    compared = {x.name: (x, y, term) for x, y, term in zip(left, right, terms, strict=True)}

    columns = {}
    for name, feature in job.data_features.items():
        column: dict[str, Any] = {
            "type": job.data.fields[name].attribute.name,
            "a": _cell(job.data, feature, a),
            "b": _cell(job.reference, job.reference_features[name], b),
            "term": None,
            "weight": feature.weight,
            "skipped": "weight 0",
        }
        if name in compared:
            x, y, term = compared[name]
            column["skipped"] = _why_skipped(x, y, id_a, id_b) if math.isnan(term["term"]) else None
            column |= {} if column["skipped"] else term
        columns[name] = column
    return {
        "id_a": id_a,
        "id_b": id_b,
        "measure": job.config.name,
        "formula": job.config.measure.definition(),
        job.config.value_name: value,
        "columns": columns,
    }


def _row_of(dataset: Dataset, identifier: str) -> int:
    found = arrow.is_among(dataset.ids.texts, [identifier.strip()])
    if not found.any():
        some = dataset.ids.texts[:2000].to_pylist()
        hint = suggestion(identifier, some) or f" Its IDs start {listing(some[:3])}."
        raise refusal(
            f"there is no row {quote(identifier)}.{hint}", where=dataset.table.source.where()
        )
    return int(found.argmax())


def _cell(dataset: Dataset, feature: Feature, row: int) -> str | None:
    return dataset.cell(feature.name, row) if feature.seen[row] else None


def _why_skipped(x: Feature, y: Feature, id_a: str, id_b: str) -> str:
    if x.seen[0] and y.seen[0]:
        return "absent in both" if x.absent is not None else "undefined"
    return (
        "missing in both" if x.seen[0] == y.seen[0] else f"missing in {id_b if x.seen[0] else id_a}"
    )
