"""Guessing that a column holds dates or times of day."""

import math
import re
from collections.abc import Collection, Iterator

import numpy as np

from dissim_cli.attributes.dates import CLOCK_TIME, parse_instant, readings
from dissim_cli.attributes.field import BUILT_IN_MARKERS
from dissim_cli.drafting.guess import Guess
from dissim_cli.drafting.roles import Role
from dissim_cli.tables.header import MISSING_WORDS
from dissim_cli.text import listing, quote, to_yaml

COMPACT_DATES = (18_000_101, 22_001_231)
"""The span of whole numbers that may be dates such as 20240131."""

_MAY_BE_DATE = re.compile(r"(?=.{4,50}$)(\d.*\d.*\d|[A-Za-z]{3,9} .*\d{4}).*")
_DOTTED_TIME = re.compile(r"([01]\d|2[0-3])\.[0-5]\d\.[0-5]\d")
_MOST_IMPOSSIBLE, _EARLIEST_YEAR = 20, 1930


def guess_dates(labels: Collection[str]) -> Iterator[Guess]:
    """The likeliest reading first. The parser has the last word."""
    missing = [label for label in labels if label.casefold() in MISSING_WORDS]
    dates = [label for label in labels if label not in missing]
    if not dates or not all(map(_MAY_BE_DATE.fullmatch, dates[:50])):
        return
    options, doubts = {}, []
    if odd := [word for word in missing if word not in BUILT_IN_MARKERS]:
        options, doubts = {"missing": missing}, [f"{listing(odd)} read as missing"]
    if all(CLOCK_TIME.fullmatch(label) for label in dates):
        doubt = "times of day, it seems; else ignore"
        yield Guess("circular", {"period": 24, **options}, [doubt, *doubts])
    if all(_DOTTED_TIME.fullmatch(label) for label in dates) and dates[0].endswith("00"):
        doubt = "times of day, it seems; written as 18:00 they could be circular"
        yield Guess("datetime", {"format": "%H.%M.%S", **options}, [doubt, *doubts])
    for guess in _in_each_order(dates):
        yield (guess := guess.adding(options, *doubts))
        century = f"years of two digits read as {_EARLIEST_YEAR} to {_EARLIEST_YEAR + 99}"
        yield guess.adding({"earliest_year": _EARLIEST_YEAR}, century)


def _in_each_order(dates: list[str]) -> Iterator[Guess]:
    yield Guess("datetime")
    fitting = (of for found, of in readings(dates[:200]).values() if not np.isnan(found).any())
    if len(formats := list(dict.fromkeys(format_of(dates[0]) for format_of in fitting))) > 1:
        for form, other in (formats[:2], formats[1::-1]):
            doubt = f"the order is ambiguous; else format: {to_yaml(other)}"
            yield Guess("datetime", {"format": form}, [doubt])


def guess_compact_dates(labels: Collection[str], role: Role | None) -> Guess | None:
    """For whole numbers. A few that are no dates, such as 0 or 99999999, are missing."""
    impossible = [label for label in labels if math.isnan(parse_instant(label, None))]
    if role == "birth_date" and len(impossible) > 2:
        markers = [label for label in impossible if label.casefold() in MISSING_WORDS]
        doubt = f"some, such as {quote(impossible[-1])}, are no dates, so all are compared by digit"
        return Guess("text", {"missing": markers} if markers else {}, [doubt])
    if len(impossible) > min(_MOST_IMPOSSIBLE, max(len(labels) // 20, 2), (len(labels) - 1) // 2):
        return None
    guess = Guess("datetime", doubts=["dates as YYYYMMDD, it seems; else numeric"])
    if set(impossible) <= set(BUILT_IN_MARKERS):
        return guess
    return guess.adding({"missing": impossible}, f"{listing(impossible, 3)} read as missing")
