"""The picture of a map: its points, their colours and names, and a legend."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from dissim_cli.analysis.plots import COLOURS, Picture, label, set_heading
from dissim_cli.analysis.point_names import name_points
from dissim_cli.arrays import Floats, Ints, Mask, count_codes
from dissim_cli.errors import Notes
from dissim_cli.frozen import frozen
from dissim_cli.jobs.rows import ComparedRows
from dissim_cli.text import number, plural
from dissim_cli.wording import argument

_NAMED_UNASKED = 40
_MOST_SHAPED_POINTS = 1000
_LEAST_LONE_SIZE, _GRID = 14, 12
_SHAPES = "os^Dv<>PXp"  # so that groups differ in grey too
_OTHER, _MISSING = "#9a9a9a", "#d0d0d0"
_GRADIENT = "viridis"


class Map(Protocol):
    @property
    def coordinates(self) -> Floats: ...

    @property
    def axis_names(self) -> list[str]: ...

    @property
    def caption(self) -> str: ...


@frozen(eq=False)
class Groups:
    name: str
    labels: Sequence[str]
    codes: Ints
    """Each row's place among the labels, or -1."""


@frozen(eq=False)
class Gradient:
    name: str
    values: Floats
    """NaN where missing."""


@frozen(eq=False)
class _Series:
    """One entry of the legend."""

    text: str
    rows: Ints
    colour: Any
    shape: str = "o"


@frozen(eq=False)
class Captions:
    """What a picture says of the rows, besides where they lie."""

    title: str
    colours: Groups | Gradient | None = None
    names: Sequence[str] | None = None
    """Of every row. Those that have no room are left out."""

    @classmethod
    def of(
        cls, rows: ComparedRows, color: str | None = None, label: str | None = None
    ) -> "Captions":
        """Both name columns. A `label` of "" stands for the IDs, which a small map gets unasked."""
        columns, ids, made = rows.annotations[0], rows.ids[0], rows.provenance
        colours: Groups | Gradient | None = None
        if color and (values := columns.numbers(color, argument("color"))) is not None:
            colours = Gradient(color, values)
        elif color:
            cells = columns.labels(color, argument("color"), exact=True)
            colours = Groups(color, cells.labels, cells.codes)
        names = None
        if label:
            names = columns.texts(label, argument("label")).to_pylist()
        elif label == "" or ids.count <= _NAMED_UNASKED:
            names = ids.texts.to_pylist()
        measure = f", by {made['measure']}" if made["measure"] else ""
        return cls(made["input"]["file"] + measure, colours, names)


def draw_map(picture: Picture, embedding: Map, captions: Captions, notes: Notes) -> None:
    title, colours, names = captions.title, captions.colours, captions.names
    points = np.pad(embedding.coordinates, ((0, 0), (0, 1)))[:, :2]
    size = float(np.clip(9000 / len(points), 2, 42))
    with picture.drawing(7.5, 5.5) as figure:
        axes = figure.add_subplot()
        set_heading(axes, title, embedding.caption)
        axes.set(**dict(zip(("xlabel", "ylabel"), embedding.axis_names, strict=False)))
        axes.set_aspect("equal", adjustable="datalim")
        axes.margins(0.08 if names else 0.04)
        if len(embedding.axis_names) == 1:
            axes.set_yticks([])
        _draw_points(figure, axes, points, size, colours)
        if names and (unnamed := name_points(figure, axes, points, size, names)):
            notes.add(f"{plural(unnamed, 'point')} had no room for a name")


def _draw_points(
    figure: Any, axes: Any, points: Floats, size: float, colours: Groups | Gradient | None
) -> None:
    from matplotlib.colors import to_rgba_array
    from matplotlib.lines import Line2D

    count = len(points)
    series = _series(colours, count)
    faces, shapes = np.empty((count, 4)), np.full(count, "o")
    if (
        isinstance(colours, Gradient)
        and np.isfinite(colours.values).any()
        and not _is_stepped(colours)
    ):
        faces[:] = _draw_scale(figure, axes, colours)
    for entry in series:
        faces[entry.rows], shapes[entry.rows] = to_rgba_array(entry.colour), entry.shape
    sizes = np.where(_stand_alone(points), max(size, _LEAST_LONE_SIZE), size)
    # In random order, or the last group would hide the others.
    order = np.random.default_rng(0).permutation(count)
    for shape in np.unique(shapes):
        rows = order[shapes[order] == shape]
        axes.scatter(
            *points[rows].T, sizes[rows], faces[rows], marker=shape,
            alpha=0.9 if count < 3000 else 0.6,
            edgecolors="white", linewidths=0.4 if size > 10 else 0, rasterized=count > 5000,
        )  # fmt: skip
    if colours and series:
        keys = [Line2D([], [], color=s.colour, marker=s.shape, linestyle="") for s in series]
        # The space keeps Matplotlib from hiding a label that starts with _.
        texts = [f" {label(s.text)} ({len(s.rows):,})" for s in series]
        style = {
            "alignment": "left",
            "handletextpad": 0,
            "title_fontproperties": {"weight": "bold"},
        }
        if sum(len(s.rows) for s in series) < count:  # the scale of colours has the title
            figure.legend(keys, texts, loc="outside lower right", **style)
        else:
            axes.legend(
                keys,
                texts,
                title=label(colours.name),
                loc="upper left",
                bbox_to_anchor=(1.01, 1),
                **style,
            )


def _stand_alone(points: Floats) -> Mask:
    """The points in nearly empty parts of the picture, where a speck would go unseen."""
    from scipy.ndimage import convolve

    side = float(np.ptp(points, axis=0).max()) / _GRID or 1
    cells = tuple(((points - points.min(axis=0)) // side).astype(np.int64).T)
    counts = np.zeros((_GRID + 1, _GRID + 1))
    np.add.at(counts, cells, 1)
    around = convolve(counts, np.ones((3, 3)), mode="constant")
    return np.asarray(around[cells] <= len(points) / 2000)


def _series(colours: Groups | Gradient | None, count: int) -> list[_Series]:
    from matplotlib import colormaps

    if colours is None:
        return [_Series("", np.arange(count), COLOURS[0])]
    shapes = _SHAPES if count <= _MOST_SHAPED_POINTS else "o" * len(_SHAPES)
    if isinstance(colours, Gradient):
        missing, series = ~np.isfinite(colours.values), []
        if _is_stepped(colours):
            steps = np.unique(colours.values[~missing])
            shades = colormaps[_GRADIENT](np.linspace(0, 0.92, len(steps)))
            series = [
                _Series(number(step), np.flatnonzero(colours.values == step), shade, shape)
                for step, shade, shape in zip(steps, shades, shapes, strict=False)
            ]
    else:
        labels, codes, missing = colours.labels, colours.codes, colours.codes < 0
        shown = np.sort(np.argsort(-count_codes(codes, len(labels)), kind="stable")[: len(COLOURS)])
        series = [
            _Series(labels[code], np.flatnonzero(codes == code), colour, shape)
            for code, colour, shape in zip(shown, COLOURS, shapes, strict=False)
        ]
        others = np.flatnonzero(~np.isin(codes, shown) & ~missing)
        series.append(_Series(plural(len(labels) - len(shown), "other"), others, _OTHER))
    series.append(_Series("missing", np.flatnonzero(missing), _MISSING))
    return [entry for entry in series if len(entry.rows)]


def _is_stepped(gradient: Gradient) -> bool:
    """A few whole numbers, such as grades or clusters, read better from a legend than a scale."""
    steps = np.unique(gradient.values[np.isfinite(gradient.values)])
    return len(steps) <= len(COLOURS) and bool((steps == np.rint(steps)).all())


def _draw_scale(figure: Any, axes: Any, gradient: Gradient) -> Floats:
    """Returns each row's colour."""
    from matplotlib.cm import ScalarMappable

    scale, values = ScalarMappable(cmap=_GRADIENT), np.ma.masked_invalid(gradient.values)
    scale.set_clim(values.min(), values.max())
    bar = figure.colorbar(scale, ax=axes, shrink=0.6, aspect=25, pad=0.03)
    bar.set_label(label(gradient.name, 50), weight="bold")
    bar.outline.set_visible(False)
    return np.asarray(scale.to_rgba(values))
