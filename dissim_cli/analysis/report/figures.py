"""The numbers behind the page's pictures."""

import base64
import io
from typing import Any

import numpy as np

from dissim_cli.analysis.distances import FiniteDistances
from dissim_cli.analysis.embedding import embed
from dissim_cli.arrays import Floats, Ints
from dissim_cli.errors import Notes

MAP_WIDTH, MAP_HEIGHT, MARGIN = 500, 380, 26
_MOST_NAMED_POINTS = 40


def heat_map(distances: FiniteDistances, clusters: Ints) -> dict[str, Any]:
    """Rows in order of cluster, and within each as average linkage joins them."""
    from matplotlib import colormaps
    from matplotlib.image import imsave
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    values = distances.matrix()
    tree = hierarchy.linkage(squareform(values, checks=False), "average", optimal_ordering=True)
    order = hierarchy.leaves_list(tree)
    order = order[np.argsort(clusters[order], kind="stable")]
    top = float(np.quantile(values, 0.99)) or float(values.max()) or 1.0
    image, scale = io.BytesIO(), colormaps["YlGnBu_r"].resampled(64)
    unsigned: Any = {"Software": None}  # which would put a web address into the page
    imsave(image, values[np.ix_(order, order)], vmin=0, vmax=top, cmap=scale, metadata=unsigned)
    stops = scale(np.linspace(0, 1, 9), bytes=True)[:, :3].tolist()
    return {
        "png": base64.b64encode(image.getvalue()).decode(),
        "top": top,
        "stops": ["#{:02x}{:02x}{:02x}".format(*stop) for stop in stops],
        "sizes": np.bincount(clusters).tolist(),
        "rows": distances.rows,
    }


def cluster_map(
    distances: FiniteDistances, clusters: Ints, ids: list[Any], seed: int
) -> dict[str, Any]:
    """Each row's place in the picture, with both axes on one scale, and each cluster's middle."""
    embedding = embed(distances, min(2, distances.rows - 1), seed, Notes())
    points = np.pad(embedding.coordinates, ((0, 0), (0, 1)))[:, :2] * [1, -1]
    size = np.array([MAP_WIDTH, MAP_HEIGHT])
    low, high = points.min(axis=0), points.max(axis=0)
    per_unit = float(((high - low) / (size - 2 * MARGIN)).max()) or 1.0
    placed = ((points - (low + high) / 2) / per_unit + size / 2).round(1)
    middles = {
        int(cluster): np.median(placed[clusters == cluster], axis=0).round(1).tolist()
        for cluster in np.unique(clusters)
    }
    return {
        "size": (MAP_WIDTH, MAP_HEIGHT),
        "points": list(zip(placed.tolist(), clusters.tolist(), strict=True)),
        "ids": ids,
        "named": _with_room_for_a_name(placed, ids) if len(ids) <= _MOST_NAMED_POINTS else [],
        "middles": middles,
        "fit": embedding.summary()["fit"],
    }


def _with_room_for_a_name(points: Floats, ids: list[Any]) -> list[int]:
    """The points whose name, set above them, would cover no other name and stay in the picture."""
    reaches = np.array([4 * min(len(str(name)), 12) for name in ids])
    named: list[int] = []
    for row, (x, y) in enumerate(points.tolist()):
        across, down = np.abs(points[named] - (x, y)).T
        is_covered = ((across < reaches[named] + reaches[row]) & (down < 13)).any()
        if not is_covered and reaches[row] < x < MAP_WIDTH - reaches[row]:
            named.append(row)
    return named
