"""What is known of a measure. Help, validation, the manual and the tests all derive from it."""

import ast
import inspect
from collections.abc import Mapping
from dataclasses import field
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from dissim_cli.compiled.arithmetic import Formula, Value
from dissim_cli.frozen import frozen

COMPLEMENT: Formula = lambda s: 1 - s

TYPES_OF_KIND = {
    "number": ("numeric", "datetime", "ordinal"),
    "category": ("nominal",),
    "flag": ("symmetric_binary", "asymmetric_binary"),
    "one_hot": ("nominal with encode: one_hot",),
    "set": ("set",),
    "bits": ("bits",),
}


@frozen
class Range:
    """An end is text where it is open or depends on the table, as "n" does."""

    low: float | str
    high: float | str

    def __str__(self) -> str:
        return f"{self.low}..{self.high}"


@frozen(kw_only=True)
class Measure:
    """A formula is a function whose parameters name what it needs: a family's sums, or `s`."""

    family: ClassVar[str]
    """Which loop computes the sums."""
    terms: ClassVar[Mapping[str, Formula]] = {}

    name: str
    aliases: tuple[str, ...] = ()
    formula: str = ""
    """In words, where the code alone would not show it."""
    dissimilarity: Formula | None = COMPLEMENT
    similarity: Formula | None = None
    range: Range | None
    similarity_range: Range | None = None
    takes: tuple[str, ...] | None
    """The kinds of block that it has a meaning for, or None for all."""
    takes_weights: bool = True
    non_negative: bool = False
    default_scale: str = "none"
    options: Mapping[str, float | None] = field(default_factory=dict)
    """With their defaults. None is worked out from the reference."""
    symmetric: bool = True
    zero_diagonal: bool = True
    triangle: bool = False
    """Whether the triangle inequality holds among rows with no missing cell."""
    source: str

    def definition(self) -> str:
        return self.formula

    def types(self) -> list[str]:
        if self.takes is None:
            return ["every type"]
        return [name for kind in self.takes for name in TYPES_OF_KIND[kind]]

    @property
    def has_similarity(self) -> bool:
        return self.similarity is not None or _upper_end(self.range) <= 1

    @property
    def similarity_of_equals(self) -> float:
        """NaN where that is not one fixed number."""
        if not self.zero_diagonal:
            return float("nan")
        return _upper_end(self.similarity_range) if self.similarity else 1.0

    def evaluate(self, similarity: bool, **known: Any) -> Value:
        formulae = {**self.terms, "s": self.similarity, "dissimilarity": self.dissimilarity}

        def value(name: str) -> Value:
            if name not in known:
                formula = formulae[name]
                assert formula is not None
                known[name] = formula(*map(value, inspect.signature(formula).parameters))
            return known[name]  # type: ignore[no-any-return]

        if not similarity:
            return value("dissimilarity")
        return value("s") if self.similarity else 1 - value("dissimilarity")


def _upper_end(span: Range | None) -> float:
    return float("nan") if span is None or isinstance(span.high, str) else float(span.high)


def formula_text(formula: Formula) -> str:
    """A lambda's body as it stands in the source, so that what is shown is what runs."""
    code = formula.__code__
    names = list(code.co_varnames[: code.co_argcount])
    for node in _lambdas(code.co_filename):
        if node.lineno == code.co_firstlineno and [arg.arg for arg in node.args.args] == names:
            text = ast.unparse(node.body).replace("maximum", "max").replace("minimum", "min")
            return text.replace(" ** ", "^").replace(" * ", "*")
    raise LookupError(f"{formula} is not a lambda")


@cache
def _lambdas(file: str) -> list[ast.Lambda]:
    tree = ast.parse(Path(file).read_bytes())
    return [node for node in ast.walk(tree) if isinstance(node, ast.Lambda)]
