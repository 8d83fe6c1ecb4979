"""The picture of clusters: a linkage's dendrogram, or else a map."""

from dataclasses import replace
from typing import Any

import numpy as np

from dissim_cli.analysis.clustering.clusters import Clusters
from dissim_cli.analysis.clustering.tree import Tree
from dissim_cli.analysis.mapping import Layout, map_rows
from dissim_cli.analysis.maps import Captions, Groups, draw_map
from dissim_cli.analysis.plots import COLOURS, FAINT, Picture, label, set_heading
from dissim_cli.arrays import Floats, Ints
from dissim_cli.engine.passes import Engine
from dissim_cli.text import figure, plural

MOST_NAMED_LEAVES = 200
_GREY = "#8f96a1"
_LEAF_INCHES = 0.16


def draw_clusters(picture: Picture, clusters: Clusters, engine: Engine) -> None:
    rows, request = clusters.rows, clusters.request
    captions = Captions.of(rows)
    if clusters.tree:
        _draw_dendrogram(picture, clusters, clusters.tree, captions.title)
        return
    dimensions = 2 if np.count_nonzero(~clusters.thin) > 2 else 1
    layout = Layout("classical", dimensions, request.min_compared, request.substitute, request.seed)
    names = [str(at + 1) for at in range(len(clusters.sizes))]
    captions = replace(captions, colours=Groups("cluster", names, clusters.labels))
    draw_map(picture, map_rows(rows, layout, engine).embedding, captions, rows.notes)


def _draw_dendrogram(picture: Picture, clusters: Clusters, tree: Tree, title: str) -> None:
    from matplotlib.collections import LineCollection
    from scipy.cluster import hierarchy

    order, is_named = hierarchy.leaves_list(tree.merges), tree.leaves <= MOST_NAMED_LEAVES
    colours = _colours(clusters)
    lines, owners = _branches(tree, order, clusters.labels)
    height = max(1.5 + _LEAF_INCHES * tree.leaves, 3) if is_named else 6.5
    with picture.drawing(7.5, height) as drawing:
        axes = drawing.add_subplot()
        set_heading(axes, title, _caption(clusters))
        shades = [colours.get(at, _GREY) for at in owners.tolist()]
        axes.add_collection(
            LineCollection(
                list(lines), colors=shades, linewidths=1.3 if is_named else 0.6,
                capstyle="projecting", joinstyle="miter", rasterized=tree.leaves > 5000,
                clip_on=False,
            )
        )  # fmt: skip
        cut, top = _cut_height(clusters, tree), float(tree.heights[-1])
        if cut is not None:
            axes.axvline(cut, color=FAINT, linestyle=(0, (4, 3)), linewidth=0.8)
        axes.set_xlim(max(top, min(cut or 0, 2 * top)) * 1.02 or 1, 0)
        axes.set_ylim(tree.leaves - 0.3, -0.7)
        axes.set_xlabel("dissimilarity at which clusters merge")
        axes.spines["left"].set_visible(False)
        axes.yaxis.tick_right()
        axes.tick_params(axis="y", length=0, labelsize=8)
        shown = order if is_named else order[:0]
        axes.set_yticks(range(len(shown)), _leaf_names(clusters, shown))
        _draw_legend(drawing, clusters, colours)


def _colours(clusters: Clusters) -> dict[int, str]:
    """A bound leaves many rows alone, and those are no groups to point out."""
    least = 1 if clusters.request.within is None else 2
    return dict(enumerate(COLOURS[: np.count_nonzero(clusters.sizes >= least)]))


def _branches(tree: Tree, order: Ints, labels: Ints) -> tuple[Floats, Ints]:
    """For every node but the root: its line to its parent, and its cluster or else -1."""
    places, owners = np.argsort(order).astype(np.float64).tolist(), labels.tolist()
    parents = np.empty(2 * tree.leaves - 2, np.int64)
    for left, right in tree.children:
        parents[left] = parents[right] = len(places)
        places.append((places[left] + places[right]) / 2)
        owners.append(owners[left] if owners[left] == owners[right] else -1)
    x, y = np.concatenate([np.zeros(tree.leaves), tree.heights]), np.array(places)
    corners = [(x[:-1], y[:-1]), (x[parents], y[:-1]), (x[parents], y[parents])]
    own = np.array(owners)
    is_alone = (np.arange(len(parents)) < tree.leaves) & (np.bincount(labels)[own[:-1]] == 1)
    return np.array(corners).transpose(2, 0, 1), np.where(is_alone, own[:-1], own[parents])


def _cut_height(clusters: Clusters, tree: Tree) -> float | None:
    """None where no one height gives these clusters, as with ties or thin rows."""
    if clusters.request.within is not None:
        return clusters.request.within
    count, heights = len(clusters.sizes), np.concatenate([[0], tree.heights])
    if count == 1 or clusters.thin.any() or heights[-count] == heights[1 - count]:
        return None
    return float(heights[-count] + heights[1 - count]) / 2


def _caption(clusters: Clusters) -> str:
    request, rows = clusters.request, plural(len(clusters.labels), "row")
    cut = "" if request.within is None else f" at {figure(request.within)}"
    linkage = "Ward's" if request.method == "ward" else request.method.capitalize()
    return f"{linkage} linkage of {rows}, cut{cut} into {plural(len(clusters.sizes), 'cluster')}"


def _leaf_names(clusters: Clusters, rows: Ints) -> list[str]:
    """Each ID, followed by the row's cells in the columns that are kept."""
    names = []
    for row in rows.tolist():
        cells = ", ".join(filter(None, (column[row].as_py() for column in clusters.kept.values())))
        names.append(label(str(clusters.rows.ids[0][row])) + f"  ({label(cells)})" * bool(cells))
    return names


def _draw_legend(drawing: Any, clusters: Clusters, colours: dict[int, str]) -> None:
    from matplotlib.lines import Line2D

    entries = {f"{at + 1} ({clusters.sizes[at]:,})": colour for at, colour in colours.items()}
    if len(rest := clusters.sizes[len(colours) :]):
        entries[f"{'alone' if rest.max() == 1 else 'others'} ({rest.sum():,})"] = _GREY
    drawing.legend(
        [Line2D([], [], color=colour, linewidth=3) for colour in entries.values()],
        list(entries),
        title="cluster (rows)",
        title_fontproperties={"weight": "bold"},
        alignment="left",
        loc="outside right upper",
        handlelength=1.2,
    )
