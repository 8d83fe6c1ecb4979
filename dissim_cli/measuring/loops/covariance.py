"""The covariance behind Mahalanobis distance, and the columns of numbers that it is taken over."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from dissim_cli.arrays import Floats, Ints, Mask
from dissim_cli.blocks.labels import Categories, Flags
from dissim_cli.blocks.numbers import Numbers
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.errors import refusal
from dissim_cli.text import plural, quote

_LEAST_OWN_VARIANCE = 1e-12
_MOST_SIZE = 1e140
MOST_LABELS = 2000
"""In all the nominal columns together. The covariance has a row and a column for each."""


class Variables(NamedTuple):
    """A table as numbers, with several for each nominal column."""

    values: Floats
    owners: Ints
    """The table's column that each comes from."""
    counted: Mask
    """False for those that only mark a label that the reference lacks."""


def count_labels(reference: EncodedTable) -> dict[str, list[int]]:
    complete = reference.complete_rows()
    counts = {b.name: np.bincount(b.codes[0, complete]) for b in reference.of_kind(Categories)}
    sizes = {name: np.count_nonzero(of_column) for name, of_column in counts.items()}
    if (total := sum(sizes.values())) > MOST_LABELS:
        raise refusal(
            f"mahalanobis takes {MOST_LABELS:,} labels in all, and there are {total:,}. The column "
            f"{quote(max(sizes, key=sizes.__getitem__))} has the most.",
            "give that column `weight: 0`",
        )
    return {name: of_column.tolist() for name, of_column in counts.items()}


def variables(table: EncodedTable, label_counts: Mapping[str, list[int]]) -> Variables:
    parts, sizes, counted = [], [], []
    for block in table.blocks:
        if isinstance(block, Categories):
            parts.append(_indicators(block, np.array(label_counts[block.name], np.int64)))
            sizes.append(len(parts[-1]))
            counted += [sizes[-1] == 1] + [True] * (sizes[-1] - 1)
        else:
            assert isinstance(block, Flags | Numbers)
            parts.append((block.as_numbers() if isinstance(block, Flags) else block).standardised())
            sizes += [1] * len(block.names)
            counted += [True] * len(block.names)
    values = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return Variables(values, np.repeat(np.arange(len(sizes)), sizes), np.array(counted))


def _indicators(column: Categories, counts: Ints) -> Floats:
    """One for each of the reference's labels, except that the first marks any other label.

    Such a label lies at the mean of the rest, so that it does not matter which label goes without
    an indicator, and as far off as a label that the reference has once.
    """
    known, rows = np.flatnonzero(counts), max(int(counts.sum()), 1)
    values = (column.codes == known[:, None]).astype(np.float64)
    values[:, ~values.any(axis=0)] = np.append(math.sqrt(rows), counts[known[1:]] / rows)[:, None]
    values[:1, np.isin(column.codes[0], known)] = 0
    return np.where(column.observed, values, np.nan)


def of_rows(
    reference: EncodedTable, label_counts: Mapping[str, list[int]]
) -> tuple[Floats, Floats]:
    """The covariance of the complete rows, and the first of those."""
    values, owners, counted = variables(reference, label_counts)
    complete = values[:, reference.complete_rows()]
    count, rows = complete.shape
    if rows <= max(needed := int(counted.sum()), 1):
        each = ", with one for each label but the first" * bool(label_counts)
        raise refusal(
            f"mahalanobis needs more complete rows than columns for its covariance, and there "
            f"are {plural(rows, 'row')} of {plural(needed, 'column')}{each}.",
            "compare fewer columns, or use euclidean with `scale: zscore` or adjusted_euclidean",
        )
    centred = complete - complete[:, :1]
    sizes = np.abs(centred).max(axis=1)
    if (is_extreme := (sizes > _MOST_SIZE) | ((sizes > 0) & (sizes < 1 / _MOST_SIZE))).any():
        raise refusal(
            f"mahalanobis cannot square the values of "
            f"{quote(reference.names[owners[is_extreme.argmax()]])}: they are too large or small.",
            "give that column `scale: range`, which changes no distance",
        )
    centred -= centred.mean(axis=1, keepdims=True)
    matrix: Floats = centred @ centred.T / (rows - 1)
    constant = np.flatnonzero(np.diag(matrix) == 0)
    matrix[constant, constant] = 1
    deviations = np.sqrt(np.diag(matrix))
    # R's diagonal squared is the share of a column's variance that those before it leave open.
    varying = np.delete(np.arange(count), constant)
    own = np.diag(np.linalg.qr((centred / deviations[:, None])[varying].T, mode="r")) ** 2 / (
        rows - 1
    )
    if (own < _LEAST_OWN_VARIANCE).any():
        name = reference.names[owners[varying[np.argmax(own < _LEAST_OWN_VARIANCE)]]]
        raise refusal(
            f"mahalanobis cannot invert the covariance: the column {quote(name)} is a linear "
            "function of those before it.",
            "give that column `weight: 0`",
        )
    return matrix, complete[:, :1].copy()


def whitening(covariance: Any) -> Floats:
    """The matrix whose transpose turns columns into uncorrelated ones of variance 1."""
    deviations = np.sqrt(np.diag(covariance))
    factor = np.linalg.cholesky(covariance / deviations / deviations[:, None])
    whitened: Floats = np.linalg.inv(factor).T / deviations[:, None]
    return whitened
