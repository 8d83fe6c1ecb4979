"""Dividing rows into a tree whose nodes each have up to WIDTH children.

A node's largest part is split again and again, on the column with the largest mean term in a
sample of its rows: a number at its mean, labels into two sets of about equal weight. How the rows
are divided decides only how fast a search is, never what it finds.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.compiled.callees import inlined
from dissim_cli.compiled.kernel import Kernel
from dissim_cli.compiled.panels import WIDTH
from dissim_cli.measuring.loops.bounds import FLAGS, LABELS
from dissim_cli.measuring.loops.family import Bounds

LEAF_ROWS = 128
"""A part with more rows becomes a node."""
UNSPLIT_ROWS = 48
_SAMPLE_ROWS = 32
_ROWS_PER_CALL = 2**22  # so that Ctrl-C is seen between calls
_BINS = 64


class Division(NamedTuple):
    order: Ints
    """The rows, so that each part's are together."""
    starts: Ints
    sizes: Ints
    """Nodes by WIDTH: each child's run in `order`. An unused place has size 0."""
    children: Ints
    """The node that a child is, or 0 for a leaf. The root is node 0."""


class _Columns(NamedTuple):
    cells: Floats
    """Rows by columns: numbers, then labels, then the group."""
    numbers: int
    units: Floats
    """A column's weight, in the unit of a difference."""
    degree: float


def divide(bounds: Bounds, count: int, groups: Ints | None) -> Division:
    """The `count` rows of the bounds' right table. Rows of different groups are parted first."""
    columns = _columns(bounds, count, groups)
    most = count // (WIDTH - 1) + 2  # a node with a node below it has all of its children
    starts, sizes, children = np.zeros((3, most, WIDTH), np.int64)
    division = Division(np.arange(count), starts, sizes, children)
    sizes[0, 0] = count
    # The number of nodes waiting, the number made, and the waiting ones.
    pending = np.zeros(most + 2, np.int64)
    pending[:2] = 1
    sample = np.empty((columns.cells.shape[1], _SAMPLE_ROWS))
    scratch = np.empty(count, np.int64), sample, np.empty(_BINS)
    while pending[0]:
        _divide_some(columns, division, pending, scratch, LEAF_ROWS, UNSPLIT_ROWS)
    made = int(pending[1])
    return Division(division.order, starts[:made], sizes[:made], children[:made])


def _columns(bounds: Bounds, count: int, groups: Ints | None) -> _Columns:
    panels, weights, root = bounds.right, bounds.weights.groups, 1 / bounds.degree
    parts, units = [panels.numbers], [bounds.units]
    for word, weight in enumerate(weights.each(FLAGS)):
        present, absent = panels.flags[:, 2 * word], panels.flags[:, 2 * word + 1]
        for bit in range(int(np.bitwise_or.reduce(present, axis=None)).bit_length()):
            mask = present.dtype.type(1 << bit)
            parts.append(np.where((present | absent) & mask, present & mask != 0, np.nan)[:, None])
            units.append(np.array([weight**root]))
    parts.append(labels_as_floats(panels.labels))
    units.append(weights.each(LABELS) ** root * _worth_of_labels(panels.labels))
    parts = [part for part in parts if part.shape[1]]
    width = sum(part.shape[1] for part in parts)
    cells, at = np.zeros((-(-count // WIDTH), WIDTH, width + 1)), 0
    for part in parts:
        cells[:, :, at : at + part.shape[1]] = part.swapaxes(1, 2)
        at += part.shape[1]
    cells = cells.reshape(-1, width + 1)
    if groups is not None:
        cells[:count, -1] = groups
    return _Columns(
        cells, width - panels.labels.shape[1], np.concatenate(units), float(bounds.degree)
    )


def labels_as_floats(codes: Ints) -> Floats:
    return np.where(codes < 0, np.nan, codes)


def _worth_of_labels(labels: Ints) -> Floats:
    """A column in which nearly all rows differ adds the same to most pairs, so it splits late."""
    sample = labels[:: len(labels) // 128 + 1].swapaxes(0, 1)
    shares = [np.unique(column, return_counts=True)[1] / column.size for column in sample]
    return np.minimum([20 * float(share @ share) for share in shares], 1.0)


@inlined
def _label_bin(label: float) -> int:
    return int(label) & (_BINS - 1)


@inlined
def _count_labels(labels: Floats, bins: Floats) -> float:
    """Fills the bins, and gives the share of pairs that are in different ones."""
    for at in range(_BINS):
        bins[at] = 0.0
    count = alike = 0.0
    for label in labels:
        if not math.isnan(label):
            alike += 2 * bins[_label_bin(label)] + 1
            bins[_label_bin(label)] += 1
            count += 1
    return 1 - alike / (count * count)


@inlined
def _mean_and_spread(values: Floats) -> tuple[float, float]:
    first, total, count, spread = math.nan, 0.0, 0.0, 0.0
    for value in values:
        if not math.isnan(value):
            first = first if count else value
            total += value - first  # so that equal values are exactly their mean
            count += 1
    mean = first + total / count
    for value in values:
        spread += abs(value - mean) if not math.isnan(value) else 0.0
    return mean, spread / len(values)


@inlined
def _choose_column(columns: _Columns, sample: Floats, size: int, bins: Floats) -> int:
    """-1 if the sample's rows are all equal."""
    if _mean_and_spread(sample[-1, :size])[1] > 0:
        return len(sample) - 1
    chosen, highest = -1, 0.0
    for column in range(len(columns.units)):
        score = _mean_and_spread(sample[column, :size])[1]
        if column >= columns.numbers and score > 0:  # different labels may share a bin
            share = _count_labels(sample[column, :size], bins) or 0.5
            score = share if columns.degree == 1 else math.sqrt(share)
        if score * columns.units[column] > highest:
            chosen, highest = column, score * columns.units[column]
    return chosen


@inlined
def _half_of_bins(bins: Floats) -> int:
    """A bit for each bin of one side. The fullest bins go first, each to the lighter side."""
    chosen, excess = 0, 0.0
    while True:
        fullest = 0
        for at in range(_BINS):
            fullest = at if bins[at] > bins[fullest] else fullest
        if not bins[fullest]:
            return chosen
        if excess <= 0:
            chosen |= 1 << fullest
        excess += bins[fullest] if excess <= 0 else -bins[fullest]
        bins[fullest] = 0


@inlined
def _split(columns: _Columns, order: Ints, start: int, size: int, scratch: Any) -> int:
    """Reorder a run of rows into two parts, and give the size of the first."""
    cells, (spare, sample, bins), sampled = columns.cells, scratch, min(size, _SAMPLE_ROWS)
    for at in range(sampled):
        row = order[start + at * size // sampled]
        for column in range(len(sample)):
            sample[column, at] = cells[row, column]
    column = _choose_column(columns, sample, sampled, bins)
    if column < 0:
        return size // 2
    mean, chosen_bins = _mean_and_spread(sample[column, :sampled])[0], 0
    if columns.numbers <= column < len(columns.units):
        if _count_labels(sample[column, :sampled], bins):
            chosen_bins = _half_of_bins(bins)
    # One missing cell would void a part's bound on this column, so those are set apart first.
    missing = 0
    for at in range(start, start + size):
        missing += math.isnan(cells[np.uint64(order[np.uint64(at)]), np.uint64(column)])
    first = second = 0
    for at in range(start, start + size):
        row = order[np.uint64(at)]
        value = cells[np.uint64(row), np.uint64(column)]
        if missing:
            goes_first = not math.isnan(value)
        else:
            goes_first = bool(chosen_bins >> _label_bin(value) & 1) if chosen_bins else value < mean
        order[np.uint64(start + first)] = spare[np.uint64(second)] = row
        first += goes_first
        second += not goes_first
    for at in range(second):
        order[np.uint64(start + first + at)] = spare[np.uint64(at)]
    return first if first and second else size // 2


@Kernel
def _divide_some(
    columns: Any, division: Any, pending: Any, scratch: Any, leaf_rows: int, unsplit_rows: int
) -> None:
    order, starts, sizes, children = division
    rows_handled = 0
    while pending[0] and rows_handled < _ROWS_PER_CALL:
        node = pending[pending[0] + 1]
        pending[0] -= 1
        for free in range(1, WIDTH):
            largest = 0
            for child in range(free):
                largest = child if sizes[node, child] > sizes[node, largest] else largest
            start, size = starts[node, largest], sizes[node, largest]
            if size <= unsplit_rows:
                break
            first = _split(columns, order, start, size, scratch)
            sizes[node, largest] = first
            starts[node, free], sizes[node, free] = start + first, size - first
            rows_handled += size
        for child in range(WIDTH):
            if sizes[node, child] > leaf_rows:
                new = children[node, child] = pending[1]
                starts[new, 0], sizes[new, 0] = starts[node, child], sizes[node, child]
                pending[0], pending[1] = pending[0] + 1, new + 1
                pending[pending[0] + 1] = new
