"""Rows that are equal once each number is taken at the coarser of the two tables' precisions."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dissim_cli.analysis.checks.columns import without
from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.types.instants import Datetime
from dissim_cli.blocks.table import equal_rows, group_numbers
from dissim_cli.frozen import frozen
from dissim_cli.jobs.job import Job
from dissim_cli.tables import arrow

_MOST_DIGITS = 15
_LEAST_DIGITS = 6
"""As printf's %g writes. Fewer significant digits are more likely chance than a format."""
_FLOAT32_WHOLE = 2**24
_ENOUGH_WHOLE = 10
_NOISE = 1e-14
"""The share of a number that printing it with 15 digits, or parsing it, may lose."""
_PROBES = 200
_MISSING, _UNMATCHED = -1, -2


@frozen
class Precision:
    """What all of a column's values have in common."""

    decimals: int | None
    digits: int | None
    is_float32: bool

    @classmethod
    def of(cls, values: Floats) -> "Precision":
        """The values are distinct, and none is missing."""
        values = values[values != 0]
        decimals = _fewest_places(values, np.zeros(len(values)))
        if decimals == 0:  # a whole number is exact, unless it is too large for its type
            large = values[np.abs(values) > _FLOAT32_WHOLE]
            return cls(0, None, len(large) >= _ENOUGH_WHOLE and _fit_float32(large))
        digits = _fewest_places(values, _exponents(values) + 1)
        return cls(decimals, digits, _fit_float32(values))

    def slack(self, values: Floats) -> Floats:
        """How far from each value the number that was rounded to it can lie."""
        sizes = np.abs(values)
        slack = np.full(len(values), 0.5 / 10**self.decimals if self.decimals else 0.0)
        if self.digits and self.digits >= _LEAST_DIGITS:
            step = 10.0 ** (_exponents(np.where(sizes, sizes, 1)) + 1 - self.digits)
            slack = np.maximum(slack, np.where(sizes, step / 2, 0))
        if self.is_float32:
            narrow = np.where(sizes < 3e38, sizes, 0).astype(np.float32)
            slack = np.maximum(
                slack, np.spacing(narrow) / 2 + np.abs(sizes - narrow) * (sizes < 3e38)
            )
        return np.asarray(slack + _NOISE * sizes * (self.decimals != 0))


def _exponents(values: Floats) -> Floats:
    return np.asarray(np.floor(np.log10(np.abs(values))))


def _fewest_places(values: Floats, before: Floats) -> int | None:
    """The fewest digits that write every value, counted from `before` places left of the point."""

    def fit(places: int, rows: slice) -> bool:
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = values[rows] * 10.0 ** (places - before[rows])
            noise = 2 * np.spacing(np.abs(scaled)) if places else 0
            return bool((np.abs(scaled - np.rint(scaled)) <= noise).all())

    probes = slice(None, None, len(values) // _PROBES + 1)
    fitting = (p for p in range(_MOST_DIGITS + 1) if fit(p, probes) and fit(p, slice(None)))
    return next(fitting, None)


def _fit_float32(values: Floats) -> bool:
    """Whether each is a float32, or the shortest text that reads back as one."""

    def fit(values: Floats) -> bool:
        with np.errstate(over="ignore"):
            narrow = values.astype(np.float32)
        written = arrow.from_numpy(narrow).cast(pa.large_string()).cast(pa.float64())
        read = arrow.to_numpy(written, np.float64)
        return bool(((values == narrow) | np.isclose(values, read, rtol=_NOISE, atol=0)).all())

    return fit(values[:: len(values) // _PROBES + 1]) and fit(values)


class RoundedColumn(NamedTuple):
    """For DATA and for the reference, each row's value as a place among the coarser table's."""

    name: str
    keys: list[Ints]
    second_keys: list[Ints]
    """The same, except half-way between two values, since programs round those either way."""
    is_changed: bool
    """Whether rounding makes any unequal values equal."""


def rounded_columns(job: Job) -> list[RoundedColumn]:
    """A place has a column for each coordinate."""
    columns: list[RoundedColumn] = []
    for name, mine, theirs in _inexact_attributes(job):
        parts = [_rounded(name, [x, y]) for x, y in zip(mine, theirs, strict=True)]
        columns += parts if any(part.is_changed for part in parts) else []
    return columns


def _inexact_attributes(job: Job) -> Iterator[tuple[str, Floats, Floats]]:
    """Their numbers as they were read, before any scale."""
    compared = set(job.left.names)
    for mine, theirs in zip(job.data.runs, job.reference.runs, strict=True):
        names = mine.field.names
        if names[0] not in compared or isinstance(mine.attribute, Datetime):
            continue
        if all(isinstance(r.cells, np.ndarray) and r.cells.dtype == float for r in (mine, theirs)):
            x, y = (
                run.cells.reshape(len(names), -1, run.cells.shape[-1]) for run in (mine, theirs)
            )
            inexact = [
                ((v != np.rint(v)) & ~np.isnan(v)) | (np.abs(v) > _FLOAT32_WHOLE) for v in (x, y)
            ]
            for at in np.flatnonzero(inexact[0].any(axis=(1, 2)) | inexact[1].any(axis=(1, 2))):
                yield names[int(at)], x[at], y[at]


def _rounded(name: str, sides: list[Floats]) -> RoundedColumn:
    tallies = [np.unique(values, return_inverse=True) for values in sides]
    distinct = [values[~np.isnan(values)] for values, _ in tallies]
    precisions = [Precision.of(values) for values in distinct]
    typical = np.median(np.abs(np.concatenate(distinct)), keepdims=True)
    coarse = int(precisions[1].slack(typical)[0] > precisions[0].slack(typical)[0])

    marks = np.concatenate([[-np.inf], distinct[coarse], [np.inf]])
    slack = np.concatenate([[0], precisions[coarse].slack(distinct[coarse]), [0]])
    keys, second_keys, is_changed = [], [], False
    for values, (_, places) in zip(distinct, tallies, strict=True):
        above = marks.searchsorted(values)
        fits_above = marks[above] - values <= slack[above]
        is_equal = marks[above] == values
        fits_below = (values - marks[above - 1] <= slack[above - 1]) & ~is_equal
        own = np.where(fits_above, above, np.where(fits_below, above - 1, _UNMATCHED))
        keys.append(np.append(own, _MISSING)[places])
        second_keys.append(np.append(np.where(fits_below, above - 1, own), _MISSING)[places])
        is_changed |= bool(((fits_above | fits_below) & ~is_equal).any())
    return RoundedColumn(name, keys, second_keys, is_changed)


def equal_when_rounded(job: Job, columns: list[RoundedColumn], ignored: Collection[str]) -> Ints:
    """For each row of DATA, the first such row of the reference, or -1."""
    tables = job.left, job.reference.compared
    exact = [without(table, {*ignored, *(c.name for c in columns)}) for table in tables]
    # Each side lists the rows that may still match, once for each group that they may be in.
    rows = [np.arange(table.rows) for table in tables]
    groups = equal_rows(*exact) if exact[0].blocks else [np.zeros_like(r) for r in rows]
    for column in (column for column in columns if column.name not in ignored):
        keys = []
        for side in (0, 1):
            first, second = column.keys[side][rows[side]], column.second_keys[side][rows[side]]
            keys.append(np.concatenate([first, second[twice := first != second]]))
            rows[side] = np.concatenate([rows[side], rows[side][twice]])
            groups[side] = np.concatenate([groups[side], groups[side][twice]])
        groups = group_numbers([groups, keys])
        shared = [np.isin(groups[side], groups[1 - side]) for side in (0, 1)]
        rows, groups = ([part[side][shared[side]] for side in (0, 1)] for part in (rows, groups))
        if not len(rows[0]):
            break
    nobody = tables[1].rows
    firsts = np.full(max(int(g.max(initial=0)) for g in groups) + 1, nobody)
    np.minimum.at(firsts, groups[1], rows[1])
    matches = np.full(tables[0].rows, nobody)
    np.minimum.at(matches, rows[0], firsts[groups[0]])
    return np.where(matches < nobody, matches, -1)
