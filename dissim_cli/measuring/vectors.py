"""Measures for rows of numbers.

Their sums are `total`, of each column's weighted `term`; `base`, of its weighted `base` term;
`norms`, the root of the product of each row's `total` with itself; and `rescaled`, which is `total`
times the whole weight over the weight compared.
"""

from collections.abc import Callable
from math import inf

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
from dissim_cli.frozen import frozen
from dissim_cli.measuring.record import Measure, Range
from dissim_cli.measuring.row_functions import (
    centre,
    centre_ranks,
    probability_terms,
    root_shares,
    shares,
    unit_length,
    whiten_difference,
)


@frozen(kw_only=True)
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
    squared_as: str | None = None
    """The measure that is this one before its square root."""
    uses_norms: bool = False
    prepare: Callable[..., None] | None = None
    """Changes a row, given the weights. It sees only the cells that both rows of a pair have."""
    prepare_pair: Callable[..., None] | None = None
    whitened: bool = False
    """Whether rows are first made uncorrelated. `prepare_pair` then serves incomplete pairs."""
    of_logarithms: bool = False
    """Whether each cell is first replaced by the logarithm of itself plus `pseudocount`."""
    over_masses: bool = False
    """Whether each term is divided by its column's share of the reference's grand total."""

    @property
    def is_lean(self) -> bool:
        """Whether its loop needs no constant and only one register besides the cells and sums."""
        return self.term in (_PRODUCT, _SQUARED_DIFFERENCE) and not self.base


def _divergences(p: Value, q: Value) -> Value:
    """Over their mean, the two shares are 1 + lead and 1 - lead, which takes one division."""
    lead = (p - q) / (p + q)
    lead = lead + 3 - 3  # rounded so that both are exact, which keeps near rows' small values
    first, second = (where(ratio > 0, log(ratio), 0) for ratio in (1 + lead, 1 - lead))
    return p * first + q * second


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
        squared_as="squared_euclidean",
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
        "reference's complete rows; a binary is 0 or 1, and a nominal its indicators less one",
        takes=("number", "flag", "category", "one_hot"),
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
        dissimilarity=lambda total, base: minimum(1, total / base),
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
        term=_divergences,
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
        name="chord",
        formula="sqrt(sum(w*(x - y)^2)), with the rows scaled so that sum(w*x^2) is 1",
        prepare=unit_length,
        term=_SQUARED_DIFFERENCE,
        dissimilarity=lambda total: sqrt(total),
        range=Range(0, 2),
        triangle=True,
        source="as in R's vegan",
    ),
    VectorMeasure(
        name="chi_square_distance",
        formula="sqrt(sum(w*(p - q)^2 / c)), with p and q the rows' shares and c each column's "
        "share of the reference's grand total",
        prepare=shares,
        term=_SQUARED_DIFFERENCE,
        over_masses=True,
        dissimilarity=lambda total: sqrt(total),
        range=Range(0, inf),
        non_negative=True,
        triangle=True,
        source="as R's vegan computes chisq",
    ),
    VectorMeasure(
        name="horn",
        aliases=("morisita_horn",),
        formula="1 - 2*sum(w*p*q) / (sum(w*p^2) + sum(w*q^2)), with p and q the rows' shares",
        prepare=shares,
        term=_PRODUCT,
        base=_SQUARED_DIFFERENCE,
        dissimilarity=lambda total, base: base / (base + 2 * total),
        range=Range(0, 1),
        non_negative=True,
        source="as in R's vegan",
    ),
    VectorMeasure(
        name="aitchison",
        formula="sqrt(sum(w*(u - v)^2)), with u = log(x + pseudocount) less its weighted mean "
        "over the row, and v likewise",
        of_logarithms=True,
        prepare=centre,
        term=_SQUARED_DIFFERENCE,
        dissimilarity=lambda rescaled: sqrt(rescaled),
        range=Range(0, inf),
        options={"pseudocount": 0.0},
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
