"""The options of the checks that a schema may list."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, ClassVar, Self

from pydantic import Field, PlainValidator, model_validator

from dissim_cli.options import NonNegative, Options, Texts


@dataclass(frozen=True)
class Allowance:
    """A number of rows, or a percentage of them."""

    amount: Fraction
    is_percentage: bool = False

    def admits(self, count: float, rows: int) -> bool:
        return count <= (self.amount * rows / 100 if self.is_percentage else self.amount)

    def __str__(self) -> str:
        return f"{float(self.amount):g}%" if self.is_percentage else f"{int(self.amount):,}"


def _allowance(text: object) -> Allowance:
    found = re.fullmatch(r"(\d{1,15})|(\d{1,3}(?:\.\d{1,15})?) ?%", str(text))
    if not found or Fraction(found[2] or 0) > 100:
        raise ValueError("expected a number of rows, such as 0, or a percentage, such as 5%")
    return Allowance(Fraction(found[1] or found[2]), is_percentage=bool(found[2]))


Limit = Annotated[Allowance, PlainValidator(_allowance, json_schema_input_type=int | str)]
_NONE = Allowance(Fraction(0))


class Check(Options):
    kind: ClassVar[str]


class Duplicates(Check):
    """Rows with another row of the table this close."""

    kind = "duplicates"
    within: NonNegative = 0
    max: Limit = _NONE


class Outliers(Check):
    """Rows whose nearest row, in --against if it is given, is farther than this."""

    kind = "outliers"
    beyond: NonNegative
    max: Limit = _NONE


class Missing(Check):
    """Missing cells in any one column."""

    kind = "missing"
    max: Limit = _NONE
    columns: Texts = ()


class Leaks(Check):
    """Rows this close to a row of --against."""

    kind = "leaks"
    within: NonNegative = 0
    max: Limit = _NONE


class Memorization(Check):
    """Rows that are nearer to --against than to --holdout."""

    kind = "memorization"
    max: Limit = Allowance(Fraction(55), is_percentage=True)


class Drift(Check):
    """The table is not distributed as --against is."""

    kind = "drift"
    alpha: Annotated[float, Field(ge=0.0001, lt=1)] = 0.01


class Statistic(Check):
    """Any number in the summary, named by its path, such as pairs.mean."""

    kind = "statistic"
    name: str
    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _has_a_bound(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("expected `min`, `max` or both")
        return self


CHECKS = {check.kind: check for check in Check.__subclasses__()}
