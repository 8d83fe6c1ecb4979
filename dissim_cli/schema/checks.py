"""The options of the checks that a schema may list."""

import re
from fractions import Fraction
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from dissim_cli.frozen import frozen
from dissim_cli.options import NonNegative, Options, Texts


@frozen
class Allowance:
    """A number of rows, or a percentage of them."""

    amount: Fraction
    is_percentage: bool = False

    def of(self, rows: int) -> Fraction:
        return self.amount * rows / 100 if self.is_percentage else self.amount

    def admits(self, count: float, rows: int) -> bool:
        return count <= self.of(rows)

    def __str__(self) -> str:
        return f"{float(self.amount):g}%" if self.is_percentage else f"{int(self.amount):,}"


def _size(text: object) -> Allowance:
    found = re.fullmatch(r"(\d{1,15})|(\d{1,9}(?:\.\d{1,15})?) ?%", str(text))
    if not found:
        raise ValueError("expected a number of rows, such as 0, or a percentage, such as 5%")
    return Allowance(Fraction(found[1] or found[2]), is_percentage=bool(found[2]))


def _limit(text: object) -> Allowance:
    if (limit := _size(text)).is_percentage and limit.amount > 100:
        raise ValueError("expected a percentage of at most 100%")
    return limit


Limit = Annotated[Allowance, PlainValidator(_limit, json_schema_input_type=int | str)]
Size = Annotated[Allowance, PlainValidator(_size, json_schema_input_type=int | str)]
"""As a limit, but it may be over 100%."""
_NONE = Allowance(Fraction(0))


class Check(Options):
    kind: ClassVar[str]

    level: Literal["error", "warn"] = "error"


def _require_bounds(low: float | Fraction | None, high: float | Fraction | None) -> None:
    if low is None and high is None:
        raise ValueError("expected `min`, `max` or both")
    if low is not None and high is not None and low > high:
        raise ValueError("`min` is above `max`, so no table could pass")


class Rows(Check):
    """The number of rows. A percentage is of the rows of --against."""

    kind = "rows"
    min: Size | None = None
    max: Size | None = None

    @model_validator(mode="after")
    def _has_bounds(self) -> Self:
        if not (self.min and self.max and self.min.is_percentage != self.max.is_percentage):
            _require_bounds(*(bound.amount if bound else None for bound in (self.min, self.max)))
        return self


class Duplicates(Check):
    """Rows with another row of the table this close."""

    kind = "duplicates"
    within: NonNegative = 0
    max: Limit = _NONE
    allow_keys: bool = False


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


class Unseen(Check):
    """Rows with a label that --against lacks, or a value outside its range."""

    kind = "unseen"
    max: Limit = _NONE
    columns: Texts = ()


class Leaks(Check):
    """Rows this close to a row of --against, or with one of its IDs."""

    kind = "leaks"
    within: NonNegative = 0
    max: Limit = _NONE
    ids: bool = True
    allow_keys: bool = False


class Memorization(Check):
    """Rows that are nearer to --against than to --holdout."""

    kind = "memorization"
    max: Limit = Allowance(Fraction(55), is_percentage=True)


class Drift(Check):
    """The table is not distributed as --against is."""

    kind = "drift"
    alpha: Annotated[float, Field(ge=0.0001, lt=1)] = 0.01
    tolerance: Limit = Allowance(Fraction(1), is_percentage=True)


class Statistic(Check):
    """Any number in the summary, named by its path, such as pairs.mean."""

    kind = "statistic"
    name: str
    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _has_bounds(self) -> Self:
        _require_bounds(self.min, self.max)
        return self


CHECKS = {check.kind: check for check in Check.__subclasses__()}
