"""Coefficients of the 2 x 2 table of two rows.

Over the attributes that neither row is missing, `a` counts those present in both rows, `b` in the
first only, `c` in the second only and `d` in neither. A formula may also ask for any of `TERMS`.
"""

import re
from math import inf, pi
from typing import Any

from dissim_cli.compiled.arcsine import asin
from dissim_cli.compiled.arithmetic import (
    Formula,
    Value,
    cos,
    log,
    maximum,
    minimum,
    sqrt,
    where,
)
from dissim_cli.frozen import frozen
from dissim_cli.measuring.record import COMPLEMENT, Measure, Range, formula_text

TERMS: dict[str, Formula] = {
    "n": lambda a, b, c, d: a + b + c + d,
    "det": lambda a, b, c, d: a * d - b * c,
    "M": lambda a, b, c, d: (a + b) * (a + c) * (b + d) * (c + d),
    "t1": lambda a, b, c, d: maximum(a, b) + maximum(c, d) + maximum(a, c) + maximum(b, d),
    "t2": lambda a, b, c, d: maximum(a + c, b + d) + maximum(a + b, c + d),
    "N": lambda n: n * (n - 1) / 2,
    "PB": lambda a, b, c, d: a * b + c * d,
    "PC": lambda a, b, c, d: a * c + b * d,
    "PD": lambda a, b, c, d: a * d + b * c,
    "PA": lambda N, PB, PC, PD: N - PB - PC - PD,
    "E": lambda PA, PB, PC, PD: (PA + PB) * (PA + PC) + (PC + PD) * (PB + PD),
}
HALF_COMPLEMENT: Formula = lambda s: (1 - s) / 2
RECIPROCAL: Formula = lambda s: 1 / (1 + s)


def log2(x: Value) -> Value:
    return log(x) / log(x.like(2))


def log10(x: Value) -> Value:
    return log(x) / log(x.like(10))


@frozen(kw_only=True)
class Coefficient(Measure):
    family = "counts"
    terms = TERMS

    matches_only: bool = False
    """Whether the formula uses only a + d and b + c, and so needs no notion of presence."""

    def definition(self) -> str:
        formulae = {"s": self.similarity, "dissimilarity": self.dissimilarity}
        return "; ".join(f"{name} = {formula_text(f)}" for name, f in formulae.items() if f)


def glossary(definition: str) -> str:
    """What the letters in a coefficient's definition stand for."""
    meanings = [
        "a = present in both rows, b = in the first only, c = in the second only, d = in neither"
    ]
    for name, formula in reversed(TERMS.items()):
        if re.search(rf"\b{name}\b", " ".join([definition, *meanings[1:]])):
            meanings.insert(1, f"{name} = {formula_text(formula)}")
    return "; ".join(meanings)


def _coefficient(
    name: str,
    similarity: Formula | None = None,
    similarity_range: Range | None = None,
    dissimilarity: Formula | None = COMPLEMENT,
    number: int | None = None,
    **rest: Any,
) -> Coefficient:
    """`number` is the coefficient's in the survey by Brusco, Cradit and Steinley."""
    survey = f"Brusco, Cradit and Steinley (2021), no. {number}"
    source = survey if number else "the lists of SAS, SciPy and NIST Dataplot"
    defaults = {"range": Range(0, 1)} if dissimilarity else {"range": None, "zero_diagonal": False}
    return Coefficient(
        name=name,
        similarity=similarity,
        similarity_range=similarity_range,
        dissimilarity=dissimilarity,
        takes=("flag", "set", "bits", "one_hot", *["category"] * rest.get("matches_only", False)),
        **{"source": source} | defaults | rest,
    )


COEFFICIENTS = [
    _coefficient("dice_1", lambda a, b: a / (a + b), Range(0, 1), symmetric=False, number=1),
    _coefficient("dice_2", lambda a, c: a / (a + c), Range(0, 1), symmetric=False, number=2),
    _coefficient("jaccard", lambda a, b, c: a / (a + b + c), Range(0, 1), triangle=True, number=3),
    _coefficient("jaccard_3w", lambda a, b, c: 3 * a / (3 * a + b + c), Range(0, 1), number=4),
    _coefficient(
        "dice",
        lambda a, b, c: 2 * a / (2 * a + b + c),
        Range(0, 1),
        aliases=("sorensen", "czekanowski"),
        number=5,
    ),
    _coefficient(
        "kulczynski_1",
        lambda a, b, c: a / (b + c),
        Range(0, inf),
        dissimilarity=RECIPROCAL,
        triangle=True,
        number=6,
    ),
    _coefficient(
        "kulczynski_2", lambda a, b, c: (a / (a + b) + a / (a + c)) / 2, Range(0, 1), number=7
    ),
    _coefficient("ochiai", lambda a, b, c: a / sqrt((a + b) * (a + c)), Range(0, 1), number=8),
    _coefficient(
        "braun_blanquet",
        lambda a, b, c: a / maximum(a + b, a + c),
        Range(0, 1),
        triangle=True,
        number=9,
    ),
    _coefficient(
        "simpson",
        lambda a, b, c: a / minimum(a + b, a + c),
        Range(0, 1),
        aliases=("overlap",),
        number=10,
    ),
    _coefficient("sorgenfrei", lambda a, b, c: a**2 / ((a + b) * (a + c)), Range(0, 1), number=11),
    _coefficient(
        "mountford",
        lambda a, b, c: 2 * a / (a * b + a * c + 2 * b * c),
        Range(0, "2 (inf if b=c=0)"),
        dissimilarity=None,
        number=12,
    ),
    _coefficient(
        "fager_mcgowan",
        lambda a, b, c: a / sqrt((a + b) * (a + c)) - 1 / (2 * sqrt(maximum(a + b, a + c))),
        Range(-0.5, "<1"),
        dissimilarity=None,
        number=13,
    ),
    _coefficient(
        "sokal_sneath_a",
        lambda a, b, c: a / (a + 2 * (b + c)),
        Range(0, 1),
        triangle=True,
        number=14,
    ),
    _coefficient(
        "mcconnaughey",
        lambda a, b, c: (a**2 - b * c) / ((a + b) * (a + c)),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        number=15,
    ),
    _coefficient(
        "johnson",
        lambda a, b, c: a / (a + b) + a / (a + c),
        Range(0, 2),
        dissimilarity=lambda s: 1 - s / 2,
        number=16,
    ),
    _coefficient(
        "van_der_maarel",
        lambda a, b, c: (2 * a - b - c) / (2 * a + b + c),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        number=17,
    ),
    _coefficient(
        "consonni_todeschini_4",
        lambda a, b, c: log(1 + a) / log(1 + a + b + c),
        Range(0, 1),
        takes_weights=False,
        number=18,
    ),
    _coefficient(
        "russell_rao",
        lambda a, n: a / n,
        Range(0, 1),
        zero_diagonal=False,
        triangle=True,
        number=19,
    ),
    _coefficient(
        "consonni_todeschini_3",
        lambda a, n: log(1 + a) / log(1 + n),
        Range(0, 1),
        zero_diagonal=False,
        takes_weights=False,
        number=20,
    ),
    _coefficient(
        "simple_matching",
        lambda a, d, n: (a + d) / n,
        Range(0, 1),
        aliases=("sokal_michener",),
        triangle=True,
        matches_only=True,
        number=21,
    ),
    _coefficient(
        "rogers_tanimoto",
        lambda a, b, c, d: (a + d) / (a + d + 2 * (b + c)),
        Range(0, 1),
        triangle=True,
        matches_only=True,
        number=22,
    ),
    _coefficient(
        "sokal_sneath_ad",
        lambda a, b, c, d: 2 * (a + d) / (2 * (a + d) + b + c),
        Range(0, 1),
        aliases=("gower_legendre",),
        matches_only=True,
        number=23,
    ),
    _coefficient(
        "sokal_sneath_3",
        lambda a, b, c, d: (a + d) / (b + c),
        Range(0, inf),
        dissimilarity=RECIPROCAL,
        triangle=True,
        matches_only=True,
        number=24,
    ),
    _coefficient(
        "faith",
        lambda a, d, n: (a + d / 2) / n,
        Range(0, 1),
        zero_diagonal=False,
        triangle=True,
        number=25,
    ),
    _coefficient(
        "gower_binary",
        lambda a, d, M: (a + d) / sqrt(M),
        Range(0, 2),
        dissimilarity=None,
        number=27,
    ),
    _coefficient(
        "austin_colwell",
        lambda a, d, n: 2 / pi * asin(sqrt((a + d) / n)),
        Range(0, 1),
        matches_only=True,
        number=28,
    ),
    _coefficient(
        "consonni_todeschini_1",
        lambda a, d, n: log(1 + a + d) / log(1 + n),
        Range(0, 1),
        matches_only=True,
        takes_weights=False,
        number=29,
    ),
    _coefficient(
        "hamann",
        lambda a, b, c, d, n: (a + d - b - c) / n,
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        triangle=True,
        matches_only=True,
        number=30,
    ),
    _coefficient(
        "peirce_1",
        lambda a, b, c, d, det: det / ((a + b) * (c + d)),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        aliases=("youden",),
        symmetric=False,
        number=31,
    ),
    _coefficient(
        "peirce_2",
        lambda a, b, c, d, det: det / ((a + c) * (b + d)),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        symmetric=False,
        number=32,
    ),
    _coefficient(
        "yule_q",
        lambda a, b, c, d, det: det / (a * d + b * c),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        number=33,
    ),
    _coefficient(
        "yule_y",
        lambda a, b, c, d: (sqrt(a * d) - sqrt(b * c)) / (sqrt(a * d) + sqrt(b * c)),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        number=34,
    ),
    _coefficient(
        "pearson_chi2",
        lambda n, det, M: n * det**2 / M,
        Range(0, "n"),
        dissimilarity=None,
        number=35,
    ),
    _coefficient(
        "pearson_contingency",
        lambda det, M: sqrt(det**2 / (M + det**2)),
        Range(0, 0.7072),
        dissimilarity=None,
        number=36,
    ),
    _coefficient(
        "phi",
        lambda det, M: det / sqrt(M),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        aliases=("matthews",),
        number=37,
    ),
    _coefficient(
        "michael",
        lambda a, b, c, d, det: 4 * det / ((a + d) ** 2 + (b + c) ** 2),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        zero_diagonal=False,
        number=38,
    ),
    _coefficient(
        "cole_1",
        lambda a, c, d, det: det / ((a + c) * (c + d)),
        Range("-(n-1)", 1),
        dissimilarity=None,
        symmetric=False,
        number=39,
    ),
    _coefficient(
        "cole_2",
        lambda a, b, d, det: det / ((a + b) * (b + d)),
        Range("-(n-1)", 1),
        dissimilarity=None,
        symmetric=False,
        number=40,
    ),
    _coefficient(
        "cohen_kappa",
        lambda a, b, c, d, det: 2 * det / ((a + b) * (b + d) + (a + c) * (c + d)),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        number=41,
    ),
    _coefficient(
        "maxwell_pilliner",
        lambda a, b, c, d, det: 2 * det / ((a + b) * (c + d) + (a + c) * (b + d)),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        number=42,
    ),
    _coefficient(
        "dennis",
        lambda a, b, c, n, det: det / sqrt(n * (a + b) * (a + c)),
        Range("-sqrt(n)/2", "(n-1)/sqrt(n)"),
        dissimilarity=None,
        number=43,
    ),
    _coefficient(
        "dispersion", lambda n, det: det / n**2, Range(-0.25, 0.25), dissimilarity=None, number=44
    ),
    _coefficient(
        "consonni_todeschini_5",
        lambda a, b, c, d, n: (log(1 + a * d) - log(1 + b * c)) / log(1 + n**2 / 4),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        zero_diagonal=False,
        takes_weights=False,
        number=45,
    ),
    _coefficient(
        "stiles",
        lambda n, det, M: log10(n * (abs(det) - n / 2) ** 2 / M),
        Range(-inf, inf),
        dissimilarity=None,
        takes_weights=False,
        number=46,
    ),
    _coefficient(
        "scott_pi",
        lambda a, b, c, d: (4 * a * d - (b + c) ** 2) / ((2 * a + b + c) * (2 * d + b + c)),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        number=47,
    ),
    _coefficient(
        "tetrachoric",
        lambda a, b, c, d: cos(pi * sqrt(b * c) / (sqrt(a * d) + sqrt(b * c))),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        number=48,
    ),
    _coefficient(
        "odds_ratio",
        lambda a, b, c, d: a * d / (b * c),
        Range(0, inf),
        dissimilarity=None,
        number=49,
    ),
    _coefficient(
        "rand",
        lambda a, b, c, d, N: 1 - (a + d) * (b + c) / N,
        Range(0, 1),
        matches_only=True,
        takes_weights=False,
        number=50,
    ),
    _coefficient(
        "adjusted_rand",
        lambda N, PA, PD, E: (N * (PA + PD) - E) / (N**2 - E),
        Range(-0.5, 1),
        dissimilarity=None,
        takes_weights=False,
        number=51,
    ),
    _coefficient(
        "loevinger_h",
        lambda a, b, c, d, det: det / minimum((a + b) * (b + d), (a + c) * (c + d)),
        Range("-(n-1)", 1),
        dissimilarity=None,
        aliases=("forbes_2",),
        number=52,
    ),
    _coefficient(
        "sokal_sneath_4",
        lambda a, b, c, d: (a / (a + b) + a / (a + c) + d / (b + d) + d / (c + d)) / 4,
        Range(0, 1),
        number=53,
    ),
    _coefficient("sokal_sneath_5", lambda a, d, M: a * d / sqrt(M), Range(0, 1), number=54),
    _coefficient(
        "rogot_goldberg",
        lambda a, b, c, d: a / (2 * a + b + c) + d / (2 * d + b + c),
        Range(0, 1),
        number=55,
    ),
    _coefficient(
        "baroni_urbani_buser_1",
        lambda a, b, c, d: (sqrt(a * d) + a) / (sqrt(a * d) + a + b + c),
        Range(0, 1),
        number=56,
    ),
    _coefficient(
        "peirce_3",
        lambda a, b, c, d: (a * b + b * c) / (a * b + 2 * b * c + c * d),
        Range(0, 1),
        dissimilarity=None,
        symmetric=False,
        number=57,
    ),
    _coefficient(
        "hawkins_dotson",
        lambda a, b, c, d: (a / (a + b + c) + d / (b + c + d)) / 2,
        Range(0, 1),
        number=58,
    ),
    _coefficient(
        "tarantula",
        lambda a, b, c, d: a * (c + d) / (c * (a + b)),
        Range(0, inf),
        dissimilarity=None,
        symmetric=False,
        number=59,
    ),
    _coefficient(
        "harris_lahey",
        lambda a, b, c, d: (
            a * (2 * d + b + c) / (2 * (a + b + c)) + d * (2 * a + b + c) / (2 * (b + c + d))
        ),
        Range(0, "n"),
        dissimilarity=lambda n, s: 1 - s / n,
        number=60,
    ),
    _coefficient(
        "forbes_1",
        lambda a, b, c, n: n * a / ((a + b) * (a + c)),
        Range(0, "n"),
        dissimilarity=None,
        number=61,
    ),
    _coefficient(
        "baroni_urbani_buser_2",
        lambda a, b, c, d: (sqrt(a * d) + a - b - c) / (sqrt(a * d) + a + b + c),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        number=62,
    ),
    _coefficient(
        "fossum",
        lambda a, b, c, n: n * (a - 0.5) ** 2 / ((a + b) * (a + c)),
        Range(">0", "<n"),
        dissimilarity=None,
        takes_weights=False,
        number=63,
    ),
    _coefficient(
        "eyraud", lambda n, det, M: n**2 * det / M, Range(-inf, inf), dissimilarity=None, number=65
    ),
    _coefficient(
        "tarwid",
        lambda a, b, c, n, det: det / (n * a + (a + b) * (a + c)),
        Range(-1, "<1"),
        dissimilarity=None,
        number=66,
    ),
    _coefficient(
        "goodman_kruskal_lambda",
        lambda n, t1, t2: (t1 - t2) / (2 * n - t2),
        Range(0, 1),
        dissimilarity=None,
        number=67,
    ),
    _coefficient(
        "anderberg_d",
        lambda n, t1, t2: (t1 - t2) / (2 * n),
        Range(0, 0.5),
        dissimilarity=None,
        number=68,
    ),
    _coefficient(
        "goodman_kruskal_lambda_r",
        lambda a, b, c, d: (2 * minimum(a, d) - b - c) / (2 * minimum(a, d) + b + c),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        number=69,
    ),
    _coefficient(
        "gilbert_wells",
        lambda a, b, c, n: log(n * a / ((a + b) * (a + c))),
        Range(-inf, "log(n)"),
        dissimilarity=None,
        number=70,
    ),
    _coefficient(
        "consonni_todeschini_2",
        lambda b, c, n: 1 - log(1 + b + c) / log(1 + n),
        Range(0, 1),
        triangle=True,
        matches_only=True,
        takes_weights=False,
        number=71,
    ),
    _coefficient("intersection", lambda a: a, Range(0, "n"), dissimilarity=None),
    _coefficient(
        "inner_product",
        lambda a, d: a + d,
        Range(0, "n"),
        dissimilarity=lambda n, s: n - s,
        range=Range(0, "n"),
        triangle=True,
        matches_only=True,
    ),
    _coefficient(
        "pearson_3",
        lambda n, det, M: sqrt((det / sqrt(M)) / (n + det / sqrt(M))),
        Range(0, "<1; undefined if det<0"),
        dissimilarity=None,
    ),
    _coefficient(
        "cole_c7",
        lambda a, b, c, d, det: where(
            det >= 0,
            det / ((a + b) * (b + d)),
            where(a <= d, det / ((a + b) * (a + c)), det / ((b + d) * (c + d))),
        ),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        symmetric=False,
    ),
    _coefficient(
        "mean_square_contingency",
        lambda det, M: 2**0.5 * det / sqrt(det**2 + M),
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
    ),
    _coefficient(
        "ample",
        lambda a, b, c, d: abs(a / (a + b) - c / (c + d)),
        Range(0, 1),
        dissimilarity=None,
        symmetric=False,
    ),
    _coefficient(
        "faith_homogeneity",
        lambda a, b, c, n: (a - b - c) / n,
        Range(-1, 1),
        dissimilarity=HALF_COMPLEMENT,
        zero_diagonal=False,
        triangle=True,
    ),
    _coefficient(
        "hamming",
        dissimilarity=lambda b, c: b + c,
        range=Range(0, "n"),
        triangle=True,
        matches_only=True,
    ),
    _coefficient(
        "binary_euclidean",
        dissimilarity=lambda b, c: sqrt(b + c),
        range=Range(0, "sqrt(n)"),
        triangle=True,
        matches_only=True,
    ),
    _coefficient(
        "binary_variance",
        dissimilarity=lambda b, c, n: (b + c) / (4 * n),
        range=Range(0, 0.25),
        triangle=True,
        matches_only=True,
    ),
    _coefficient(
        "size_difference", dissimilarity=lambda b, c, n: (b + c) ** 2 / n**2, matches_only=True
    ),
    _coefficient(
        "shape_difference", dissimilarity=lambda b, c, n: (n * (b + c) - (b - c) ** 2) / n**2
    ),
    _coefficient("pattern_difference", dissimilarity=lambda b, c, n: 4 * b * c / n**2),
    _coefficient("lance_williams", dissimilarity=lambda a, b, c: (b + c) / (2 * a + b + c)),
    _coefficient(
        "binary_chord",
        dissimilarity=lambda a, b, c: sqrt(2 * (1 - a / sqrt((a + b) * (a + c)))),
        range=Range(0, 1.4143),
        triangle=True,
    ),
    _coefficient(
        "yule_distance",
        dissimilarity=lambda a, b, c, d: 2 * b * c / (a * d + b * c),
        range=Range(0, 2),
    ),
    _coefficient(
        "tanimoto_distance",
        dissimilarity=lambda a, b, c: -log2(a / (a + b + c)),
        range=Range(0, inf),
    ),
    # Sorensen's dissimilarity less Simpson's, on one denominator so that nothing cancels.
    _coefficient(
        "nestedness",
        dissimilarity=lambda a, b, c: a * abs(b - c) / ((2 * a + b + c) * (a + minimum(b, c))),
        source="Baselga (2010)",
    ),
]
