"""Non-metric scaling: coordinates whose distances keep the order of the dissimilarities."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dissim_cli.analysis.distances import FiniteDistances
from dissim_cli.analysis.embedding import embed, oriented, require_dimensions
from dissim_cli.arrays import Floats
from dissim_cli.engine.machine import require_memory
from dissim_cli.errors import Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.text import plural
from dissim_cli.wording import argument

MOST_ROWS = 5000
_MOST_STARTS, _ROWS_OF_ALL_STARTS = 10, 600
_MOST_ROUNDS = 200
_STEPS_PER_ROUND = 3
_LEAST_GAIN = 2e-5  # in stress, from one round to the next
_BYTES_PER_CELL = 100
_SUSPECT_STRESS = 1e-3


@frozen(eq=False)
class NonmetricEmbedding:
    coordinates: Floats
    stress: float
    """Kruskal's first formula. Equal dissimilarities need not get equal distances."""
    starts: int

    @property
    def axis_names(self) -> list[str]:
        return [f"NMDS {at + 1}" for at in range(self.coordinates.shape[1])]

    @property
    def caption(self) -> str:
        dimensions = len(self.axis_names)
        return f"Non-metric scaling, stress {self.stress:.3f}" + f" in {dimensions} dimensions" * (
            dimensions > 2
        )

    def summary(self) -> dict[str, Any]:
        dimensions = self.coordinates.shape[1]
        return {
            "method": "nonmetric",
            "dimensions": dimensions,
            "stress": self.stress,
            "starts": self.starts,
        }


def embed_nonmetric(
    distances: FiniteDistances, dimensions: int, seed: int, notes: Notes
) -> NonmetricEmbedding:
    if distances.rows > MOST_ROWS:
        raise refusal(
            f"non-metric scaling takes at most {MOST_ROWS:,} rows, not {distances.rows:,}.",
            argument("method", "classical"),
        )
    require_memory(
        _BYTES_PER_CELL * distances.rows**2, f"non-metric scaling of {distances.rows:,} rows"
    )
    random = np.random.default_rng(seed)
    require_dimensions(dimensions, distances.rows)
    order = _Order(distances.matrix(condensed=True))
    if not order.values.any():
        notes.add("the rows are all equal, so they share one place")
        return NonmetricEmbedding(np.zeros((distances.rows, dimensions)), 0.0, 0)

    # A small table has many local optima, and can afford to try for a better one.
    starts = [embed(distances, dimensions, seed, Notes()).coordinates]
    others = min(_MOST_STARTS, _ROWS_OF_ALL_STARTS // distances.rows) - 1
    starts += [random.normal(size=(distances.rows, dimensions)) for _ in range(others)]
    with distances.engine.progress("scaling", len(starts) * _MOST_ROUNDS) as advance:
        results = [_descend(start, order, advance) for start in starts]
    # The earliest of those that are as good, so that an exact classical map is kept as it is.
    least = min(stress for stress, _ in results)
    stress, points = next(result for result in results if result[0] <= least + _LEAST_GAIN)
    if stress < _SUSPECT_STRESS:
        notes.add(
            f"the stress is nearly 0: either {plural(dimensions, 'dimension')} hold everything, or "
            "the rows are too few, or fall into groups so far apart that each has shrunk to a point"
        )

    return NonmetricEmbedding(
        oriented(_on_principal_axes(points, order.values)), stress, len(starts)
    )


class _Order:
    """The pairs, from the least dissimilar."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        self._pairs = np.argsort(values, kind="stable")
        steps = np.diff(values[self._pairs], prepend=-np.inf) > 0
        self._ranks = None if steps.all() else np.cumsum(steps)

    def fitted(self, distances: Floats) -> Floats:
        """The values nearest to these distances that never fall as the dissimilarity rises."""
        from scipy.optimize import isotonic_regression

        if self._ranks is not None:
            # Tied pairs may come in any order. In a species table many share nothing, and tie at
            # 1; forcing them all to one distance would bend the map.
            keys = self._ranks + distances[self._pairs] / (2 * distances.max())
            self._pairs = self._pairs[np.argsort(keys, kind="stable")]
        fitted = np.empty_like(distances)
        fitted[self._pairs] = isotonic_regression(distances[self._pairs]).x
        fitted[self.values == 0] = 0
        return fitted


def _descend(points: Floats, order: _Order, advance: Callable[[int], None]) -> tuple[float, Floats]:
    """Fit targets to the distances, and move the points towards those, until little is gained."""
    from scipy.spatial.distance import pdist, squareform
    from sklearn.manifold import smacof

    last = np.inf
    for done in range(_MOST_ROUNDS + 1):
        distances = pdist(points)
        targets = order.fitted(distances)
        stress = float(np.linalg.norm(distances - targets) / np.linalg.norm(distances))
        if last - stress < _LEAST_GAIN or done == _MOST_ROUNDS:
            break
        last = stress
        targets /= np.sqrt(np.mean(targets**2))  # or the map would shrink with every round
        points, _ = smacof(
            squareform(targets), init=points, n_init=1, max_iter=_STEPS_PER_ROUND, eps=0.0
        )
        advance(1)
    advance(_MOST_ROUNDS - done)
    return stress, points


def _on_principal_axes(points: Floats, values: Floats) -> Floats:
    """Stress does not fix a map's turn or size. The first axis gets the most variance, and
    distances the size of the dissimilarities."""
    from scipy.spatial.distance import pdist

    points = points - points.mean(axis=0)
    points = points @ np.linalg.svd(points, full_matrices=False)[2].T
    distances = pdist(points)
    return np.asarray(points * (distances @ values) / (distances @ distances))
