"""Comparing a table's columns in place of its rows."""

import numpy as np

from dissim_cli.attributes.features import Feature, Flags, Numbers
from dissim_cli.errors import refusal
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.text import listing


def transpose(features: list[Feature], method: MeasureConfig) -> list[Feature]:
    """One block whose rows are the columns. Numbers keep the scales of their own columns."""
    if method.measure.family == "mixed":
        raise refusal(
            f"{method.name} compares rows through each column's type and range, so it has no "
            "meaning between columns.",
            "--measure pearson   (or another for numbers)",
            "--measure jaccard   (or another for binaries)",
        )
    if weighted := [feature.name for feature in features if feature.weight != 1]:
        message = f"weights have no meaning between columns, and {listing(weighted)} have them."
        raise refusal(message, "remove the weights, other than 0")
    seen = np.array([feature.seen for feature in features]).T
    if numbers := [f.standardised() for f in features if isinstance(f, Numbers)]:
        values = np.array(numbers).T
        return [Numbers(name="rows", weight=1.0, seen=seen, values=values, centre=0.0, spread=1.0)]
    flags = [f for f in features if isinstance(f, Flags) and f.oriented]
    if len(flags) < len(features):
        fit = {flag.name for flag in flags}
        others = listing([feature.name for feature in features if feature.name not in fit])
        raise refusal(
            f"between columns, {method.name} needs binaries that tell presence from absence, "
            f"unlike {others}.",
            "declare `present` for a binary, and `weight: 0` for any other column",
        )
    present = np.array([flag.present for flag in flags]).T
    return [Flags(name="rows", weight=1.0, seen=seen, present=present)]
