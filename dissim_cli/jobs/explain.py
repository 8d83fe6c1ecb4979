"""One pair's value, column by column."""

import math
from typing import Any

import numpy as np

from dissim_cli.blocks.base import Block
from dissim_cli.errors import refusal
from dissim_cli.jobs.dataset import Dataset
from dissim_cli.jobs.job import Job
from dissim_cli.measuring.families import family_of
from dissim_cli.text import listing, quote, suggestion


def explain(job: Job, id_a: object, id_b: object) -> dict[str, Any]:
    """The second ID is the reference's, where there is one."""
    a, b = _row_of(job.data, id_a), _row_of(job.reference, id_b)
    first, second = np.array([a]), np.array([b])
    pair = job.matrix.among(first, None if job.matrix.same and a == b else second)
    explained = family_of(job.config).explain(pair.left, pair.right)
    terms = dict(zip(pair.left.names, explained, strict=True))

    columns = {}
    sides = job.data.attributes.take(first), job.reference.attributes.take(second)
    for x, y in zip(*(side.columns() for side in sides), strict=True):
        term = terms.get(x.name)
        skipped = "weight 0" if term is None else None
        if term and math.isnan(term["term"]):
            term, skipped = None, _why_skipped(x, y, id_a, id_b)
        columns[x.name] = {
            "type": job.data.attribute(x.name).name,
            "a": job.data.cell(x.name, a) if x.is_complete else None,
            "b": job.reference.cell(y.name, b) if y.is_complete else None,
            "term": None,
            "weight": x.weight,
            "skipped": skipped,
        } | (term or {})
    return {
        "id_a": id_a,
        "id_b": id_b,
        "measure": job.config.name,
        "formula": job.config.measure.definition(),
        pair.value_name: float(pair.to_array()[0, 0]),
        "columns": columns,
        "notes": list(job.notes),
    }


def _row_of(dataset: Dataset, identifier: object) -> int:
    if (row := dataset.ids.row_of(identifier)) is None:
        text, some = str(identifier), dataset.ids.texts[:2000].to_pylist()
        hint = suggestion(text, some) or f" Its IDs start {listing(some[:3])}."
        raise refusal(f"there is no row {quote(text)}.{hint}", where=dataset.table.source.where())
    return row


def _why_skipped(x: Block, y: Block, id_a: object, id_b: object) -> str:
    if x.is_complete and y.is_complete:
        return "undefined" if x.absent is None else "absent in both"
    if x.is_complete or y.is_complete:
        return f"missing in {id_b if x.is_complete else id_a}"
    return "missing in both"
