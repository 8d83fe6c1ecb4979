"""How alike two tables are in each column, before and after matching.

The standardised mean difference is the difference of the means, over DATA's standard deviation
before matching. A label counts as a column of 0s and 1s.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.labels import Labels, loosen
from dissim_cli.attributes.types.binary import Binary
from dissim_cli.attributes.types.nominal import Nominal
from dissim_cli.attributes.types.numeric import Quantity
from dissim_cli.attributes.types.ordinal import Ordinal
from dissim_cli.attributes.types.shares import Parts
from dissim_cli.blocks.compositions import Compositions
from dissim_cli.blocks.labels import Flags
from dissim_cli.frozen import frozen
from dissim_cli.jobs.job import Job

_MOST_LABELS = 50
_MOST_LIKE_COLUMNS = 1000

Balance = dict[str, Any]


@frozen(eq=False)
class _Weights:
    """How much each row counts in a mean."""

    data: Floats
    reference: Floats


def balance(job: Job, rows: Ints, matches: Ints) -> dict[str, Balance]:
    """By column. Sets, places, angles, texts and bits have no mean, and are left out."""
    counts = np.bincount(rows, minlength=job.data.rows)
    # A row's matches share its weight, so that one with fewer of them counts no less.
    shares = np.bincount(matches, 1 / counts[rows], job.reference.rows).astype(float)
    stages = {
        "before": _Weights(np.ones(job.data.rows), np.ones(job.reference.rows)),
        "after": _Weights((counts > 0).astype(float), shares),
    }
    return dict(_columns(job, stages))


def _columns(job: Job, stages: dict[str, _Weights]) -> Iterator[tuple[str, Balance]]:
    for (attribute, field, mine), (_, _, theirs) in zip(
        job.data.runs, job.reference.runs, strict=True
    ):
        if isinstance(attribute, Nominal):
            yield field.name, _of_labels(mine, theirs, attribute.match == "loose", stages)
            continue
        if isinstance(mine, Parts):
            yield from _of_shares(job, field.name, theirs.names, stages)
            continue
        for at, name in enumerate(field.names if len(field.names) <= _MOST_LIKE_COLUMNS else ()):
            if isinstance(attribute, Binary):
                flags = (table.attributes.column(name) for table in (job.data, job.reference))
                values = [f.zeros_and_ones()[0] for f in flags if isinstance(f, Flags)]
            elif isinstance(attribute, Ordinal):
                values = [mine.values, theirs.values]
            elif isinstance(attribute, Quantity):
                values = [mine[at], theirs[at]]
            else:
                break
            yield name, _of_numbers(values[0], values[1], isinstance(attribute, Binary), stages)
        if len(field.names) > _MOST_LIKE_COLUMNS:
            job.notes.add(
                f"the balance leaves out runs of over {_MOST_LIKE_COLUMNS:,} like columns"
            )


def _of_shares(
    job: Job, name: str, parts: list[str], stages: dict[str, _Weights]
) -> Iterator[tuple[str, Balance]]:
    """Once they are encoded, both tables have the reference's `parts`, in its order."""
    mine, theirs = (table.attributes.column(name) for table in (job.data, job.reference))
    assert isinstance(mine, Compositions) and isinstance(theirs, Compositions)
    for part, x, y in zip(parts, mine.shares[0], theirs.shares[0], strict=True):
        yield f"share of {part}", _of_numbers(x, y, False, stages)


def _of_numbers(
    mine: Floats, theirs: Floats, is_binary: bool, stages: dict[str, _Weights]
) -> Balance:
    present = mine[~np.isnan(mine)]
    deviation = (
        present.std(ddof=0 if is_binary else 1) if len(present) > 1 and np.ptp(present) else 0
    )
    return {
        stage: _standardised(_mean(mine, weights.data), _mean(theirs, weights.reference), deviation)
        for stage, weights in stages.items()
    }


def _of_labels(mine: Labels, theirs: Labels, loose: bool, stages: dict[str, _Weights]) -> Balance:
    """The column's own figure is that of its least balanced label."""
    key = loosen if loose else str
    names = {key(label): label for label in (*mine.labels, *theirs.labels)}
    places = {label: at for at, label in enumerate(names)}
    codes = [
        cells.recoded([places[key(label)] for label in cells.labels]) for cells in (mine, theirs)
    ]
    usual = _shares(codes[0], stages["before"].data, len(places))
    labels: dict[str, Balance] = {name: {} for name in names.values()}
    for stage, weights in stages.items():
        left = _shares(codes[0], weights.data, len(places))
        right = _shares(codes[1], weights.reference, len(places))
        for entry, *numbers in zip(
            labels.values(), left, right, np.sqrt(usual * (1 - usual)), strict=True
        ):
            entry[stage] = _standardised(*numbers)
    worst = {
        stage: max(
            (e[stage] for e in labels.values() if e[stage] is not None), key=abs, default=None
        )
        for stage in stages
    }
    entries, commonest = list(labels.items()), np.argsort(-usual, kind="stable")[:_MOST_LABELS]
    return worst | {"labels": dict(entries[at] for at in commonest)}


def _mean(values: Floats, weights: Floats) -> float:
    counted = ~np.isnan(values) & (weights > 0)
    if not counted.any():
        return np.nan
    values = values[counted]
    # From the first value, so that a constant's mean is exactly that constant.
    return float(values[0] + np.average(values - values[0], weights=weights[counted]))


def _shares(codes: Ints, weights: Floats, count: int) -> Floats:
    totals = np.bincount(codes + 1, weights, count + 1)[1:]
    return totals / totals.sum() if totals.any() else np.full(count, np.nan)


def _standardised(mine: float, theirs: float, deviation: float) -> float | None:
    """None where there is no mean, or where the means differ and DATA does not vary."""
    if mine == theirs:
        return 0.0
    return (
        float((mine - theirs) / deviation)
        if deviation > 0 and not np.isnan(mine - theirs)
        else None
    )
