"""A measure with its settings: all that a pair's value depends on, beside the two rows."""

import math
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from dissim_cli.arrays import Floats
from dissim_cli.attributes.base import Field, Fix
from dissim_cli.attributes.features import Feature, Flags, Numbers
from dissim_cli.compiled.arithmetic import Value, sqrt
from dissim_cli.errors import refusal
from dissim_cli.measuring.catalogue import BY_NAME
from dissim_cli.measuring.mixed import GOWER
from dissim_cli.measuring.record import Measure
from dissim_cli.text import quote, yaml_entry


@dataclass(frozen=True)
class MeasureConfig:
    """Plain data, so that it can go to a worker or into a model."""

    name: str = "gower"
    options: dict[str, float] = field(default_factory=dict)
    """Those that the user gave, or that were fitted to the reference."""
    similarity: bool = False
    sqrt: bool = False
    gaps_mismatch: bool = False
    covariance: Floats | None = None
    origin: Floats | None = None
    """A row near the others. Whitening it away first keeps small gaps between large values."""

    def __post_init__(self) -> None:
        if self.similarity and self.sqrt:
            raise refusal("--sqrt takes the root of a dissimilarity, so it excludes --similarity.")
        if self.similarity and not self.measure.has_similarity:
            raise refusal(
                f"{self.name} has no similarity: it runs over {self.measure.range}, not 0..1.",
                "leave out --similarity",
            )
        if not self.similarity and self.measure.dissimilarity is None:
            raise refusal(
                f"{self.name} is a similarity with no accepted dissimilarity.",
                "add --similarity to `compute`, `neighbors` or `explain`",
            )

    @property
    def measure(self) -> Measure:
        return BY_NAME[self.name]

    @property
    def is_gower(self) -> bool:
        return self.measure is GOWER

    @property
    def loops(self) -> Any:
        """The family's module. It has `fit`, `TileKernel` and `column_terms`."""
        return import_module(f"dissim_cli.measuring.loops.{self.measure.family}")

    @property
    def value_name(self) -> str:
        return "similarity" if self.similarity else "dissimilarity"

    @property
    def sign(self) -> float:
        """Times a value, it makes lower mean nearer."""
        return -1.0 if self.similarity else 1.0

    @property
    def value_of_equals(self) -> float:
        return self.measure.similarity_of_equals if self.similarity else 0.0

    def option(self, name: str) -> float:
        value = self.options.get(name, self.measure.options.get(name))
        return math.nan if value is None else value

    @property
    def finish(self) -> "KernelFormula":
        return KernelFormula(self.name, self.options.get("p"), self.similarity, self.sqrt)

    def require_meaning(self, feature: Feature, source: Field) -> None:
        """Refuse, by name, a column that the measure has no meaning for."""
        measure = self.measure
        if measure.takes is not None and feature.kind not in measure.takes:
            hints: dict[tuple[str, str], Fix] = {
                ("counts", "number"): "add --presence to read numbers as present above 0",
                ("counts", "category"): {"encode": "one_hot"},
                (
                    "vectors",
                    "flag",
                ): f"{yaml_entry(feature.name, 'numeric')}   (if it holds numbers)",
            }
            hint = hints.get((measure.family, feature.kind))
            raise source.refuse(
                f"{self.name} has no meaning for this {source.attribute.name} column; "
                f"it takes {', '.join(measure.types())}.",
                *([hint] if hint else []),
                {"weight": 0},
                "measure: gower",
            )
        if not measure.takes_weights and feature.weight != 1:
            message = f"{self.name} has a constant in its formula, so it takes no weights."
            raise source.refuse(message, {"weight": 1})
        tells_presence = measure.family == "counts" and "category" not in (measure.takes or ())
        if tells_presence and isinstance(feature, Flags) and not feature.oriented:
            label = source.column.text_at(int(feature.seen.argmax()))
            raise source.refuse(
                f"{self.name} tells presence from absence, and needs to know if {quote(label)} is.",
                {"present": label},
                {"absent": label},
            )
        if measure.non_negative and isinstance(feature, Numbers):
            if (negative := feature.standardised() < 0).any():
                scaled = "" if (feature.centre, feature.spread) == (0, 1) else " once it is scaled"
                complaint = f"is negative{scaled}, and {self.name} is for counts or shares"
                raise source.refuse_cells(negative, complaint, "choose another measure or scale")


@dataclass(frozen=True)
class KernelFormula:
    """The part of a method that is compiled into its kernel."""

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
