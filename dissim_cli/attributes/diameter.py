"""The largest distance between two places, without visiting every pair."""

import heapq
from functools import cached_property
from itertools import count

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.blocks.places import EARTH_RADIUS_KM

_LEAF = 128


class _Box:
    def __init__(self, points: Floats) -> None:
        self.points = points
        self.low, self.high = points.min(axis=1), points.max(axis=1)

    @cached_property
    def halves(self) -> list["_Box"]:
        count = self.points.shape[1]
        if count <= _LEAF:
            return [self]
        order = np.argpartition(self.points[np.argmax((self.high - self.low)[:3])], count // 2)
        return [_Box(self.points.take(half, axis=1)) for half in np.split(order, [count // 2])]


def _squared_length(vector: Floats) -> float:
    x, y, z, _ = vector.tolist()
    return float(x * x + y * y + z * z)


def diameter(coordinates: Floats, on_globe: bool) -> float:
    """Split the places into boxes, and open only the pairs of boxes that could beat the best."""

    def distance(squared_chord: Floats | float, rise: Floats | float) -> Floats:
        if on_globe:  # as in the kernel, since near the antipode another way would round otherwise
            haversine = np.minimum(squared_chord / 4, 1)
            flat = np.arctan2(np.sqrt(haversine), np.sqrt(1 - haversine)) * (2 * EARTH_RADIUS_KM)
        else:
            flat = np.sqrt(squared_chord)
        return np.asarray(np.sqrt(flat * flat + rise * rise))

    def bound(first: _Box, second: _Box) -> float:
        reach = np.maximum(first.high - second.low, second.high - first.low)
        squared = _squared_length(reach)
        if on_globe:  # the farthest point is the one nearest to the antipode
            miss = np.maximum(0, np.maximum(first.low + second.low, -first.high - second.high))
            squared = min(squared, 4 - _squared_length(miss) + 1e-14)
        return float(distance(squared, float(reach[3])))

    def farthest(first: Floats, second: Floats) -> float:
        squared = np.subtract.outer(first[0], second[0]) ** 2
        for axis in (1, 2):
            squared += np.subtract.outer(first[axis], second[axis]) ** 2
        if first[3].any() or second[3].any():
            return float(distance(squared, np.subtract.outer(first[3], second[3])).max())
        return float(distance(squared.max(), 0.0))

    if not coordinates.size:
        return 0.0
    root, tiebreak, best = _Box(np.ascontiguousarray(coordinates)), count(), 0.0
    queue = [(-bound(root, root), 0, root, root)]
    while queue and -queue[0][0] > best:
        _, _, first, second = heapq.heappop(queue)
        if len(first.halves) == len(second.halves) == 1:
            best = max(best, farthest(first.points, second.points))
            continue
        for at, one in enumerate(first.halves):
            for other in second.halves[at if first is second else 0 :]:
                heapq.heappush(queue, (-bound(one, other), -next(tiebreak) - 1, one, other))
    # The kernel rounds in its own way, and must still give the farthest pair a term of 1.
    return best * (1 - 2e-15)
