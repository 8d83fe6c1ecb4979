"""Measures for tables of mixed types.

Their sums are `total`, the weighted terms of the attributes compared, and `compared`, the weight
of those. `rescaled` is `total` times the whole weight over the weight compared.
"""

from math import inf

from dissim_cli.compiled.arithmetic import Formula, minimum, root
from dissim_cli.frozen import frozen
from dissim_cli.measuring.record import Measure, Range


@frozen(kw_only=True)
class Mixed(Measure):
    family = "mixed"

    term: Formula = lambda difference, p: difference
    """A number's term, from its scaled difference and the option `p`."""
    is_capped: bool = False
    """Whether the term, which must then be the difference itself, stops at 1."""
    degree: float = 1
    """The power of the difference in that, unless `p` gives it."""
    mismatch_option: str | None = None
    """The option that holds the term of two different labels, which is otherwise 1."""
    binaries_as_labels: bool = False
    ordinals_as_labels: bool = False


GOWER = Mixed(
    name="gower",
    aliases=("agdf",),
    formula="sum(w*term) / sum(w), over the attributes that the pair can be compared on",
    is_capped=True,
    dissimilarity=lambda total, compared: minimum(compared, total) / compared,
    range=Range(0, 1),
    takes=None,
    default_scale="range",
    source="Gower (1971), as R's cluster::daisy computes it",
)

MIXED = [
    GOWER,
    Mixed(
        name="adjusted_euclidean",
        aliases=("aedf",),
        formula="(sum(w*|x - y|^p) + sum(w*mismatch))^(1/p), with numbers as z-scores, ordinals as "
        "(rank - 1)/(levels - 1), and a nominal mismatch worth nominal_weight",
        term=lambda difference, p: difference**p,
        dissimilarity=lambda rescaled, p: root(rescaled, p),
        range=Range(0, inf),
        takes=("number", "category", "flag", "one_hot"),
        default_scale="zscore",
        options={"p": 2.0, "nominal_weight": 1.0},
        mismatch_option="nominal_weight",
        triangle=True,
        source="Yuan, Heiser and de Rooij (2019); the nominal and ordinal terms are dissim's own",
    ),
    Mixed(
        name="huang",
        formula="sum(w*(x - y)^2) + lambda*sum(w*mismatch), with ordinals as labels; lambda is by "
        "default half the mean standard deviation of the numbers",
        term=lambda difference, p: difference**2,
        degree=2,
        dissimilarity=lambda rescaled: rescaled,
        range=Range(0, inf),
        takes=("number", "category", "flag", "one_hot"),
        options={"lambda": None},
        mismatch_option="lambda",
        binaries_as_labels=True,
        ordinals_as_labels=True,
        source="Huang's k-prototypes; the default lambda is that of the kmodes package",
    ),
]
