"""The numbers behind the page's pictures."""

import base64
import io
from typing import Any

import numpy as np

from dissim_cli.analysis.distances import FiniteDistances
from dissim_cli.analysis.embedding import Embedding
from dissim_cli.arrays import Ints

MAP_WIDTH, MAP_HEIGHT, MARGIN = 500, 440, 14


def heat_map(space: FiniteDistances, clusters: Ints) -> dict[str, Any]:
    """Rows in order of cluster, and within each as average linkage joins them."""
    from matplotlib import colormaps
    from matplotlib.image import imsave
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    values = space.matrix()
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
        "rows": space.rows,
    }


def map_points(embedding: Embedding) -> list[tuple[float, float]]:
    """In the picture's units, with both axes on one scale."""
    points = np.pad(embedding.coordinates, ((0, 0), (0, 1)))[:, :2] * [1, -1]
    size = np.array([MAP_WIDTH, MAP_HEIGHT])
    low, high = points.min(axis=0), points.max(axis=0)
    per_unit = float(((high - low) / (size - 2 * MARGIN)).max()) or 1.0
    placed = (points - (low + high) / 2) / per_unit + size / 2
    return [(x, y) for x, y in placed.round(1).tolist()]
