"""Tables as plain numbers, and the centres of groups of rows."""

from dataclasses import replace

import numpy as np

from dissim_cli.arrays import Floats, Ints, Mask
from dissim_cli.attributes.features import Categories, Feature, Flags, Indicators, Numbers
from dissim_cli.engine.machine import require_memory
from dissim_cli.errors import refusal

CODABLE = (Numbers, Categories, Flags)


def as_numbers(features: list[Feature], nominal_weight: float = 1.0) -> list[Numbers]:
    """Each label becomes a column of 0 and 1. Euclidean distance on these is adjusted Euclidean."""
    count = sum(f.states if isinstance(f, Categories) else 1 for f in features)
    needed = 3 * 8 * count * len(features[0].seen)
    require_memory(
        needed, "the table of indicators", "ignore columns with very many labels", "use PAM"
    )
    columns = []
    for feature in features:
        if isinstance(feature, Numbers):
            columns.append(feature)
        elif isinstance(feature, Flags):
            columns.append(_indicator(feature, feature.present, feature.weight))
        elif isinstance(feature, Categories):
            # A mismatch shows in two indicators, so each gets half the weight.
            weight = feature.weight * (1 if isinstance(feature, Indicators) else nominal_weight / 2)
            columns += [
                _indicator(feature, feature.codes == s, weight) for s in range(feature.states)
            ]
    if not columns:
        raise refusal("there is nothing to compare: every cell is missing.")
    return columns


def _indicator(feature: Feature, holds: Mask, weight: float) -> Numbers:
    values = np.where(feature.seen, holds, np.nan)
    return Numbers(
        name=feature.name, weight=weight, seen=feature.seen, values=values, centre=0, spread=1
    )


def to_table(columns: list[Numbers], gaps_from: list[Numbers] | None = None) -> Floats:
    """Rows by columns. A gap takes its column's mean, in `gaps_from` if that is given."""
    table = np.empty((len(columns[0].seen), len(columns)))
    for at, (column, source) in enumerate(zip(columns, gaps_from or columns, strict=True)):
        mean = source.standardised()[source.seen].mean() if source.seen.any() else 0
        table[:, at] = np.where(column.seen, column.standardised(), mean) * np.sqrt(column.weight)
    return table


def centres(features: list[Feature], groups: Ints, ordinals: str = "nearest") -> list[Feature]:
    """A row for each group: the mean of numbers and the most frequent label.

    `ordinals` is "mean", "nearest" for the level nearest to it, or "mode".
    """
    return [_centre(feature, groups, ordinals) for feature in features]


def _centre(feature: Feature, groups: Ints, ordinals: str) -> Feature:
    count, seen = int(groups.max()) + 1, np.flatnonzero(feature.seen)
    if isinstance(feature, Numbers) and not (feature.ordinal and ordinals == "mode"):
        sizes = np.bincount(groups[seen], minlength=count)
        sums = np.bincount(groups[seen], feature.values[seen] - feature.centre, count)
        means = feature.centre + sums / np.where(sizes, sizes, np.nan)
        if feature.ordinal and ordinals == "nearest":
            means = np.rint(means)
        return replace(feature, values=means, seen=sizes > 0, far_outside=None)
    # A member that holds the most frequent label stands for it; with none seen, any member will do.
    stands_for = np.zeros(count, np.int64)
    stands_for[groups] = np.arange(len(groups))
    labels = feature.identity()[seen].astype(np.int64)
    cells = groups[seen] * (int(labels.max(initial=0)) + 1) + labels
    _, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
    rising = seen[firsts[np.lexsort((-np.arange(len(counts)), counts))]]
    stands_for[groups[rising]] = rising  # of several for one group, the last stays
    return feature.take(stands_for)
