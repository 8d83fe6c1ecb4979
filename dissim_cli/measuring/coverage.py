"""How much of two rows could be compared: the share of the weight that neither is missing."""

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.features import Feature, Flags
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.pairwise import PairwiseMatrix


class Coverage:
    def __init__(self, left: list[Feature], right: list[Feature] | None) -> None:
        self._left, self._right = left, right

    def of_pairs(self, rows: Ints, columns: Ints) -> Floats:
        lacking = np.zeros(len(rows))
        for mine, theirs in zip(self._left, self._right or self._left, strict=True):
            if not (mine.seen.all() and theirs.seen.all()):
                lacking += mine.weight * ~(mine.seen[rows] & theirs.seen[columns])
        whole = float(np.cumsum([feature.weight for feature in self._left])[-1])
        return (whole - lacking) / whole

    def matrix(self) -> PairwiseMatrix:
        """For all pairs. With "seen" as presence, the share is Russell and Rao's a/n."""
        right = None if self._right is None else _seen_as_present(self._right)
        return PairwiseMatrix(
            MeasureConfig("russell_rao", similarity=True), _seen_as_present(self._left), right
        )


def _seen_as_present(features: list[Feature]) -> list[Feature]:
    everywhere = np.ones_like(features[0].seen)
    return [Flags(name=f.name, weight=f.weight, seen=everywhere, present=f.seen) for f in features]
