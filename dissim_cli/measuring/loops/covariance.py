"""The covariance behind Mahalanobis distance."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.errors import refusal
from dissim_cli.text import plural, quote

_LEAST_OWN_VARIANCE = 1e-12


def of_rows(complete: Floats, names: Sequence[str]) -> Floats:
    count, rows = complete.shape
    if rows <= count:
        raise refusal(
            f"mahalanobis needs more complete rows than columns for its covariance, and there "
            f"are {plural(rows, 'row')} of {plural(count, 'column')}.",
            "compare fewer columns, or use euclidean with `scale: zscore`",
        )
    centred = complete - complete[:, :1]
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
        name = names[varying[np.argmax(own < _LEAST_OWN_VARIANCE)]]
        raise refusal(
            f"mahalanobis cannot invert the covariance: the column {quote(name)} is a linear "
            "function of those before it.",
            "give that column `weight: 0`",
        )
    return matrix


def whitening(covariance: Any) -> Floats:
    """The matrix whose transpose turns columns into uncorrelated ones of variance 1."""
    deviations = np.sqrt(np.diag(covariance))
    factor = np.linalg.cholesky(covariance / deviations / deviations[:, None])
    whitened: Floats = np.linalg.inv(factor).T / deviations[:, None]
    return whitened
