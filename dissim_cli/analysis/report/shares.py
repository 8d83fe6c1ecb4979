"""Each column's share of the dissimilarity."""

from dataclasses import replace
from typing import Any

import numpy as np

from dissim_cli.attributes.features import Feature
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.loops.mixed import weights_compared
from dissim_cli.measuring.pairwise import PairwiseMatrix


def column_shares(method: MeasureConfig, features: list[Feature]) -> dict[str, float] | None:
    """Over all pairs of these rows. None for a measure that is no sum of its columns' terms."""
    measure, power = method.measure, method.finish.p or 1
    if measure.family == "counts":
        method = MeasureConfig("hamming")
    elif measure.family == "vectors":
        degree = getattr(measure, "degree", None)
        if not degree or getattr(measure, "largest", False):
            return None
        method, power = MeasureConfig("manhattan"), power if degree == "p" else degree
    compared: Any = 0.0
    if method.is_gower:
        compared = sum(weights_compared(method, feature, feature) for feature in features)
    totals = {}
    for feature in features:
        terms = PairwiseMatrix(method, [replace(feature, weight=1.0)]).to_array() ** power
        weights = weights_compared(method, feature, feature) if method.is_gower else feature.weight
        totals[feature.name] = float(np.nansum(terms * weights / np.where(compared, compared, 1)))
    whole = sum(totals.values()) or 1
    return {name: total / whole for name, total in totals.items()}
