"""The search tree: a reference's rows in leaves, and for each node the boxes round its children."""

import math
from typing import Any, NamedTuple

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints, Mask, Words
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.compiled.arithmetic import known, maximum, minimum, where
from dissim_cli.compiled.kernel import Kernel, Panels, WordPanels
from dissim_cli.compiled.panels import WIDTH, aligned_empty
from dissim_cli.compiled.patches import fold_lanes, lanewise, strip
from dissim_cli.frozen import frozen
from dissim_cli.measuring.loops.bounds import TermPanels
from dissim_cli.measuring.loops.family import Bounds, Family
from dissim_cli.search.splitting import divide, labels_as_floats


class Nodes(NamedTuple):
    """Each is nodes by WIDTH children. A node comes before its children."""

    children: Ints
    """The node that a child is, or 0 for a leaf."""
    first_panels: Ints
    panel_counts: Ints
    """A leaf's rows fill these panels. An unused place is a leaf with none."""


class Boxes(NamedTuple):
    """Panels with a lane for each child. A column of the table has two columns here."""

    numbers: Floats
    """The least and the greatest value. Where a row is missing, they are infinite."""
    labels: Floats
    label_bins: Words
    """One column each: a bit for each bin that some row's label falls in."""
    flags: Array
    """The bits that all of the rows have, and those that any has."""
    coverage: Array


@frozen(eq=False)
class SearchTree:
    table: EncodedTable
    """The rows in the order of the leaves. A leaf's last row is repeated to fill its last panel."""
    rows: Ints
    """The reference's row in each place."""
    is_filler: Mask
    nodes: Nodes
    boxes: Boxes
    depth: int

    @classmethod
    def build(
        cls, family: Family[Any], reference: EncodedTable, rows: Ints, groups: Ints | None
    ) -> "SearchTree":
        """Over some of a reference's rows."""
        # A table of its own, so that the layout that serves only the division is not kept.
        table = EncodedTable(reference.take(rows).blocks)
        own_groups = None if groups is None else groups[rows]
        order, starts, sizes, children = divide(bounds_of(family, table), len(rows), own_groups)
        del table

        leaves = np.flatnonzero((children == 0) & (sizes > 0))
        leaves = leaves[np.argsort(starts.flat[leaves])]
        leaf_starts, leaf_sizes = starts.flat[leaves], sizes.flat[leaves]
        counts = -(-leaf_sizes // WIDTH)
        nodes = Nodes(children.copy(), np.zeros_like(children), np.zeros_like(children))
        nodes.panel_counts.flat[leaves] = counts
        nodes.first_panels.flat[leaves] = firsts = np.cumsum(counts) - counts
        places = np.arange(counts.sum() * WIDTH) + np.repeat(
            leaf_starts - firsts * WIDTH, counts * WIDTH
        )
        lasts = np.repeat(leaf_starts + leaf_sizes - 1, counts * WIDTH)
        rows = rows[order[np.minimum(places, lasts)]]

        table = EncodedTable(reference.take(rows).blocks)
        boxes = _boxes(nodes, bounds_of(family, table).right)
        return cls(table, rows, places > lasts, nodes, boxes, _depth(children))


def bounds_of(
    family: Family[Any], table: EncodedTable, queries: EncodedTable | None = None
) -> Bounds:
    """For a table that is known to have them."""
    bounds = family.bounds(queries or table.take(np.arange(1)), table)
    assert bounds is not None
    return bounds


def _depth(children: Ints) -> int:
    level, depth = np.zeros(1, np.int64), 0
    while len(level):
        below, depth = children[level].ravel(), depth + 1
        level = below[below > 0]
    return depth


def _boxes(nodes: Nodes, panels: TermPanels) -> Boxes:
    bins = np.uint64(1) << (panels.labels & 63).astype(np.uint8)
    bins[panels.labels < 0] = ~np.uint64(0)
    return Boxes(
        ranges_of(nodes, panels.numbers),
        ranges_of(nodes, labels_as_floats(panels.labels)),
        np.ascontiguousarray(_bits_of(nodes, bins)[:, 1::2]),
        _bits_of(nodes, panels.flags),
        _bits_of(nodes, panels.coverage),
    )


def ranges_of(nodes: Nodes, panels: Floats) -> Floats:
    """For an unused place, the least is infinite and the greatest is minus that."""
    out = _room(nodes, panels)
    _fold_ranges(nodes, panels, out)
    return out


def _bits_of(nodes: Nodes, panels: Array) -> Array:
    words = panels.astype(np.uint64, copy=False)
    out = _room(nodes, words)
    if out.size:
        _fold_bits(nodes, words, out)
    return out.astype(panels.dtype, copy=False)


def _room(nodes: Nodes, panels: Array) -> Array:
    return aligned_empty((len(nodes.children), 2 * panels.shape[1], WIDTH), panels.dtype)


@Kernel
def _fold_ranges(nodes: Any, panels: Panels, out: Any) -> None:
    for node in range(len(out) - 1, -1, -1):
        for child in range(WIDTH):
            inner, first = nodes.children[node, child], nodes.first_panels[node, child]
            for k in range(panels.shape[1]):
                low, high = math.inf, -math.inf
                for lane in range(WIDTH if inner else 0):
                    low, high = (
                        min(low, out[inner, 2 * k, lane]),
                        max(high, out[inner, 2 * k + 1, lane]),
                    )
                for panel in range(first, first + nodes.panel_counts[node, child]):
                    values = strip(panels[panel], k, 0)
                    low = min(low, _least(_or_else(values, -math.inf)))
                    high = max(high, _most(_or_else(values, math.inf)))
                out[node, 2 * k, child], out[node, 2 * k + 1, child] = low, high


_or_else = lanewise(lambda values, other: where(known(values, values), values, other))
_least, _most = fold_lanes(minimum), fold_lanes(maximum)


@Kernel
def _fold_bits(nodes: Any, panels: WordPanels, out: Any) -> None:
    for node in range(len(out) - 1, -1, -1):
        for child in range(WIDTH):
            inner, first = nodes.children[node, child], nodes.first_panels[node, child]
            for k in range(panels.shape[1]):
                in_all, in_any = ~np.uint64(0), np.uint64(0)
                for lane in range(WIDTH if inner else 0):
                    in_all &= out[inner, 2 * k, lane]
                    in_any |= out[inner, 2 * k + 1, lane]
                for panel in range(first, first + nodes.panel_counts[node, child]):
                    for lane in range(WIDTH):
                        in_all &= panels[panel, k, lane]
                        in_any |= panels[panel, k, lane]
                out[node, 2 * k, child], out[node, 2 * k + 1, child] = in_all, in_any
