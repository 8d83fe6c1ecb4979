"""Each column's share of the dissimilarity."""

from dataclasses import replace

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.features import Feature
from dissim_cli.measures.comparison import Comparison
from dissim_cli.measures.method import Method


def column_shares(method: Method, features: list[Feature]) -> dict[str, float] | None:
    """Over all pairs of these rows. None for a measure that is no sum of its columns' terms."""
    measure, power = method.measure, method.finish.p or 1
    if measure.family == "counts":
        method = Method("hamming")
    elif measure.family == "vectors":
        degree = getattr(measure, "degree", None)
        if not degree or getattr(measure, "largest", False):
            return None
        method, power = Method("manhattan"), power if degree == "p" else degree
    divisor: Floats | float = 1.0
    if method.is_gower:
        compared = sum(feature.weight * _counts_in(feature, method) for feature in features)
        divisor = np.where(compared, compared, 1.0)
    totals = {}
    for feature in features:
        terms = Comparison(method, [replace(feature, weight=1.0)]).to_array() ** power
        totals[feature.name] = feature.weight * float(np.nansum(terms / divisor))
    whole = sum(totals.values()) or 1
    return {name: total / whole for name, total in totals.items()}


def _counts_in(feature: Feature, method: Method) -> Floats:
    """For each pair, whether the column is in Gower's denominator."""
    seen, absent = feature.seen, feature.absent
    counts = seen[:, None] | seen if method.gaps_mismatch else seen[:, None] & seen
    return (counts if absent is None else counts & ~(absent[:, None] & absent)).astype(np.float64)
