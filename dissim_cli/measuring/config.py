"""A measure with its settings: all that a pair's value depends on, beside the two rows."""

import math
from collections.abc import Mapping
from dataclasses import field
from typing import Any

from dissim_cli.arrays import Floats
from dissim_cli.compiled.arithmetic import Value, sqrt
from dissim_cli.errors import refusal
from dissim_cli.frozen import frozen
from dissim_cli.measuring.catalogue import BY_NAME
from dissim_cli.measuring.mixed import GOWER
from dissim_cli.measuring.record import Measure
from dissim_cli.measuring.tile_source import Meaning
from dissim_cli.wording import argument


@frozen(eq=False)
class MeasureConfig:
    """Plain data, so that it can go to a worker or into a model."""

    name: str = "gower"
    options: dict[str, float] = field(default_factory=dict)
    """Those that the user gave, or that were fitted to the reference."""
    similarity: bool = False
    sqrt: bool = False
    missing_mismatches: bool = False
    """Whether a cell that just one row lacks is a full difference, as `gaps: mismatch` asks."""
    covariance: Floats | None = None
    origin: Floats | None = None
    """A typical row. Subtracting it before whitening keeps small differences of large values."""
    label_counts: Mapping[str, list[int]] = field(default_factory=dict)
    """Beside a covariance: how often each nominal column's labels occur in the complete rows."""
    masses: Floats | None = None
    """Each column's share of the reference's grand total."""
    sparse: bool = False
    """Whether the loop for tables that are mostly 0 computes it. The two loops round differently,
    so the reference settles this for every table."""

    def __post_init__(self) -> None:
        if self.similarity and self.sqrt:
            raise refusal(
                f"{argument('sqrt')} takes the root of a dissimilarity, "
                f"so it excludes {argument('similarity')}."
            )
        if self.similarity and not self.measure.has_similarity:
            raise refusal(
                f"{self.name} has no similarity: it runs over {self.measure.range}, not 0..1.",
                f"leave out {argument('similarity')}",
            )
        if not self.similarity and self.measure.dissimilarity is None:
            raise refusal(
                f"{self.name} is a similarity with no accepted dissimilarity.",
                f"add {argument('similarity', True)} to `compute`, `neighbors` or `explain`",
            )

    @property
    def measure(self) -> Measure:
        return BY_NAME[self.name]

    @property
    def is_gower(self) -> bool:
        return self.measure is GOWER

    @property
    def meaning(self) -> Meaning:
        measure = self.measure
        return Meaning(self.name, self.similarity, measure.symmetric, measure.zero_diagonal)

    @property
    def value_of_equals(self) -> float:
        return self.measure.similarity_of_equals if self.similarity else 0.0

    def option(self, name: str) -> float:
        value = self.options.get(name, self.measure.options.get(name))
        return math.nan if value is None else value

    @property
    def formula(self) -> "KernelFormula":
        return KernelFormula(self.name, self.options.get("p"), self.similarity, self.sqrt)


@frozen
class KernelFormula:
    """The part of a configuration that is compiled into its kernel."""

    name: str
    given_p: float | None
    similarity: bool
    sqrt: bool

    @property
    def measure(self) -> Any:
        return BY_NAME[self.name]

    @property
    def p(self) -> float | None:
        return self.given_p or self.measure.options.get("p")

    def __call__(self, **sums: Value) -> Value:
        value: Value = self.measure.evaluate(self.similarity, p=self.p, **sums)
        return sqrt(value) if self.sqrt else value
