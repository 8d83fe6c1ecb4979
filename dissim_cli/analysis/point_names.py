"""Writing names beside the points of a plot, so that none covers another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dissim_cli.analysis.plots import label
from dissim_cli.arrays import Floats

_MOST_NAMES = 1000
_MOST_COVERED = 1  # a name over more points than this cannot be read
_NAME_SIZE = 7.5
# Where a name may stand, as a direction from its point, best first.
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))


def name_points(figure: Any, axes: Any, points: Floats, size: float, names: Sequence[str]) -> int:
    """Each name goes on the side of its point where it covers no name and the fewest points.

    Returns how many had no room.
    """
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    figure.draw_without_rendering()  # settles the layout
    places = axes.transData.transform(points) * 72 / figure.dpi
    frame = axes.get_window_extent().get_points() * 72 / figure.dpi
    font, radius = FontProperties(size=_NAME_SIZE), size**0.5 / 2
    taken = np.empty((0, 2, 2))
    # From the outside in, since the odd rows are those that a reader asks about.
    outermost = np.argsort(-np.square(points - points.mean(axis=0)).sum(axis=1), kind="stable")
    wanted = [row for row in outermost.tolist() if names[row]]
    for row in wanted[:_MOST_NAMES]:
        text = label(names[row])
        width = text_to_path.get_text_width_height_descent(text, font, False)[0]
        half = np.array([width + 4, _NAME_SIZE]) / 2
        sides = np.array(_SIDES)
        centres = places[row] + sides * (half + (radius + 0.5) / np.hypot(*sides.T)[:, None])
        low, high = (centres - half)[:, None], (centres + half)[:, None]
        is_free = ~((low < taken[:, 1]) & (high > taken[:, 0])).all(axis=2).any(axis=1)
        is_free &= ((low >= frame[0]) & (high <= frame[1] + _NAME_SIZE)).all(axis=(1, 2))
        near = places[np.abs(places - places[row]).max(axis=1) < width + 4 * _NAME_SIZE]
        covered = ((low - radius / 2 < near) & (high + radius / 2 > near)).all(axis=2).sum(axis=1)
        side = int(np.where(is_free, covered, np.inf).argmin())
        if not is_free[side] or covered[side] > _MOST_COVERED:
            continue
        taken = np.concatenate([taken, [[low[side, 0], high[side, 0]]]])
        axes.annotate(
            text, points[row], centres[side] - places[row], textcoords="offset points",
            ha="center", va="center_baseline", fontsize=_NAME_SIZE, in_layout=False,
        )  # fmt: skip
    return len(wanted) - len(taken)
