"""Measures for rows of numbers.

Their sums are `total`, of each column's weighted `term`; `base`, of its weighted `base` term;
`norms`, the root of the product of each row's `total` with itself; and `rescaled`, which is `total`
times the whole weight over the weight compared.

The plain functions here change rows in place before their terms are taken. Numba compiles them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, nan
from typing import Any

from dissim_cli.compiled.arithmetic import (
    Formula,
    Value,
    log,
    maximum,
    minimum,
    root,
    sqrt,
    where,
)
from dissim_cli.measuring.record import Measure, Range


@dataclass(frozen=True, kw_only=True)
class VectorMeasure(Measure):
    family = "vectors"

    takes: tuple[str, ...] | None = ("number",)
    source: str = "as in SciPy"
    term: Formula
    base: Formula | None = None
    largest: bool = False
    """Whether `total` is the largest term and not their sum."""
    degree: float | str | None = None
    """For a term that is a power of the difference, that power or the option that holds it."""
    is_norm: bool = False
    """Whether the value is the `degree`-th root of `total`, and so scales as the rows do."""
    uses_norms: bool = False
    prepare: Callable[..., None] | None = None
    """Changes a row, given the weights. It sees only the cells that both rows of a pair have."""
    prepare_pair: Callable[..., None] | None = None
    whitened: bool = False
    """Whether rows are first made uncorrelated. `prepare_pair` then serves incomplete pairs."""


def centre(row: Any, weights: Any) -> None:
    first, total, weight = row[0], 0.0, 0.0
    for k in range(len(row)):
        row[k] -= first  # leaves a constant row exactly zero
        total += weights[k] * row[k]
        weight += weights[k]
    mean = total / weight
    for k in range(len(row)):
        row[k] -= mean


def centre_ranks(row: Any, weights: Any) -> None:
    order, start = row.argsort(), 0
    while start < len(row):
        stop = start + 1
        while stop < len(row) and row[order[stop]] == row[order[start]]:
            stop += 1
        for k in range(start, stop):
            row[order[k]] = (start + stop + 1) / 2
        start = stop
    centre(row, weights)


def shares(row: Any, weights: Any) -> None:
    total = 0.0
    for k in range(len(row)):
        total += row[k]
    for k in range(len(row)):
        row[k] /= total


def root_shares(row: Any, weights: Any) -> None:
    shares(row, weights)
    for k in range(len(row)):
        row[k] **= 0.5


def whiten_difference(x: Any, y: Any, weights: Any, columns: Any, covariance: Any) -> None:
    """Solve by the Cholesky factor of the shared columns' covariance."""
    factor = covariance.copy()
    for i in range(len(x)):
        x[i] -= y[i]
        y[i] = 0.0
        for j in range(i + 1):
            rest = covariance[columns[i], columns[j]]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if j < i:
                factor[i, j] = rest / factor[j, j]
                x[i] -= factor[i, j] * x[j]
            else:
                factor[i, i] = rest**0.5
                x[i] /= factor[i, i]


def probability_terms(x: Any, y: Any, weights: Any, columns: Any, covariance: Any) -> None:
    """Leave each position's term in x.

    In order of x/y, a term's denominator is (x from here on)/x + (y before here)/y.
    """
    first, second, ratios = x, y, x.copy()
    for k in range(len(x)):
        if x[k] != y[k]:
            if x[k] > y[k]:  # one order for both (x, y) and (y, x), so that they round alike
                first, second = y, x
            break
    for k in range(len(x)):
        ratios[k] = first[k] / second[k] if second[k] > 0 else inf
    order, rest, after = ratios.argsort(), x.copy(), 0.0
    for k in order[::-1]:
        after += weights[k] * first[k]
        rest[k] = after
    before, lowest, highest = 0.0, inf, 0.0
    for k in order:
        u, v = first[k], second[k]
        if u > 0 or v > 0:
            lowest, highest = min(lowest, ratios[k]), max(highest, ratios[k])
        x[k] = 1 / (rest[k] / u + before / v) if u > 0 and v > 0 else 0.0
        before += weights[k] * v
    if after == 0 and before == 0:
        x[0] = nan
    elif after > 0 and before > 0 and lowest == highest:
        x[0] = inf  # proportional rows must give exactly 1, to which the sum is capped


def _divergence(share: Value, mean: Value) -> Value:
    return where(share.equals(0), 0, share * log(share / mean))


_PRODUCT: Formula = lambda x, y: x * y
_SQUARED_DIFFERENCE: Formula = lambda x, y: (x - y) ** 2
_DIFFERENCE: Formula = lambda x, y: abs(x - y)
_COSINE: Formula = lambda total, norms: minimum(1, maximum(-1, total / norms))

VECTORS = [
    VectorMeasure(
        name="euclidean",
        formula="sqrt(sum(w*(x - y)^2))",
        term=_SQUARED_DIFFERENCE,
        degree=2,
        is_norm=True,
        dissimilarity=lambda rescaled: sqrt(rescaled),
        range=Range(0, inf),
        triangle=True,
    ),
    VectorMeasure(
        name="squared_euclidean",
        aliases=("sqeuclidean",),
        formula="sum(w*(x - y)^2)",
        term=_SQUARED_DIFFERENCE,
        degree=2,
        dissimilarity=lambda rescaled: rescaled,
        range=Range(0, inf),
    ),
    VectorMeasure(
        name="manhattan",
        aliases=("cityblock",),
        formula="sum(w*|x - y|)",
        term=_DIFFERENCE,
        degree=1,
        dissimilarity=lambda rescaled: rescaled,
        range=Range(0, inf),
        triangle=True,
    ),
    VectorMeasure(
        name="minkowski",
        formula="sum(w*|x - y|^p)^(1/p)",
        term=lambda x, y, p: abs(x - y) ** p,
        degree="p",
        is_norm=True,
        dissimilarity=lambda rescaled, p: root(rescaled, p),
        range=Range(0, inf),
        options={"p": 2.0},
        triangle=True,
    ),
    VectorMeasure(
        name="chebyshev",
        aliases=("supremum",),
        formula="max(w*|x - y|)",
        term=_DIFFERENCE,
        largest=True,
        degree=1,
        dissimilarity=lambda total: total,
        range=Range(0, inf),
        triangle=True,
    ),
    VectorMeasure(
        name="mahalanobis",
        formula="sqrt(g' inverse(C) g), with g = sqrt(w)*(x - y) and C the covariance of the "
        "reference's complete rows",
        term=_SQUARED_DIFFERENCE,
        whitened=True,
        prepare_pair=whiten_difference,
        dissimilarity=lambda rescaled: sqrt(rescaled),
        range=Range(0, inf),
        triangle=True,
    ),
    VectorMeasure(
        name="canberra",
        formula="sum(w*|x - y| / (|x| + |y|)), with 0/0 as 0",
        term=lambda x, y: maximum(abs(x - y) / (abs(x) + abs(y)), 0),
        dissimilarity=lambda rescaled: rescaled,
        range=Range(0, inf),
        triangle=True,
    ),
    VectorMeasure(
        name="bray_curtis",
        aliases=("braycurtis",),
        formula="sum(w*|x - y|) / sum(w*(x + y))",
        term=_DIFFERENCE,
        base=lambda x, y: x + y,
        dissimilarity=lambda total, base: total / base,
        range=Range(0, 1),
        non_negative=True,
    ),
    VectorMeasure(
        name="cosine",
        formula="1 - s, with s = sum(w*x*y) / sqrt(sum(w*x^2) * sum(w*y^2))",
        term=_PRODUCT,
        uses_norms=True,
        similarity=_COSINE,
        range=Range(0, 2),
        similarity_range=Range(-1, 1),
    ),
    VectorMeasure(
        name="pearson",
        aliases=("correlation",),
        formula="1 - s, with s the cosine of the rows less their weighted means",
        prepare=centre,
        term=_PRODUCT,
        uses_norms=True,
        similarity=_COSINE,
        range=Range(0, 2),
        similarity_range=Range(-1, 1),
    ),
    VectorMeasure(
        name="spearman",
        formula="1 - s, with s the Pearson correlation of the mid-ranks within each row",
        prepare=centre_ranks,
        term=_PRODUCT,
        uses_norms=True,
        similarity=_COSINE,
        range=Range(0, 2),
        similarity_range=Range(-1, 1),
        source="as in SciPy's spearmanr",
    ),
    VectorMeasure(
        name="jensen_shannon",
        aliases=("jensenshannon",),
        formula="sqrt(sum(w*(p*log(p/m) + q*log(q/m))) / 2), with p and q the rows' shares and "
        "m their mean",
        prepare=shares,
        term=lambda x, y: _divergence(x, (x + y) * 0.5) + _divergence(y, (x + y) * 0.5),
        dissimilarity=lambda total: sqrt(maximum(0, total / 2)),
        range=Range(0, 0.8326),
        non_negative=True,
        triangle=True,
    ),
    VectorMeasure(
        name="hellinger",
        formula="sqrt(sum(w*(sqrt(p) - sqrt(q))^2)), with p and q the rows' shares",
        prepare=root_shares,
        term=_SQUARED_DIFFERENCE,
        dissimilarity=lambda total: sqrt(total),
        range=Range(0, 1.4143),
        non_negative=True,
        triangle=True,
        source="as in R's vegan",
    ),
    VectorMeasure(
        name="weighted_jaccard",
        aliases=("ruzicka",),
        formula="1 - s, with s = sum(w*min(x, y)) / sum(w*max(x, y))",
        term=lambda x, y: minimum(x, y),
        base=lambda x, y: maximum(x, y),
        similarity=lambda total, base: total / base,
        range=Range(0, 1),
        similarity_range=Range(0, 1),
        non_negative=True,
        triangle=True,
        source="as R's vegan computes jaccard on counts",
    ),
    VectorMeasure(
        name="probability_jaccard",
        formula="1 - s, with s = sum over i of w_i / sum over j of w_j*max(x_j/x_i, y_j/y_i), for "
        "the i where both are positive",
        prepare_pair=probability_terms,
        term=lambda x, y: x,
        similarity=lambda total: minimum(1, total),
        range=Range(0, 1),
        similarity_range=Range(0, 1),
        non_negative=True,
        triangle=True,
        source="Moulton and Jiang (2018)",
    ),
    VectorMeasure(
        name="vector_tanimoto",
        formula="1 - s, with s = x.y / (x.x + y.y - x.y) in weighted products",
        term=_PRODUCT,
        base=_SQUARED_DIFFERENCE,
        similarity=lambda total, base: total / (total + base),
        range=Range(0, 1.3334),
        similarity_range=Range(-0.3334, 1),
        source="as R's proxy computes eJaccard",
    ),
]
