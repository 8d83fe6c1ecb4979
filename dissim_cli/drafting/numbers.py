"""Guessing the type of one column of numbers, which may be a quantity, a code, a date or an ID."""

import re
from dataclasses import replace

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.statistics import filled
from dissim_cli.drafting.binaries import guess_binary
from dissim_cli.drafting.guess import Guess, NumberFacts, ignored
from dissim_cli.drafting.roles import Role, role_of
from dissim_cli.drafting.sentinels import find_sentinels
from dissim_cli.tables.column import Column
from dissim_cli.text import number

_FEW_CODES = 10
_YEARS = range(1800, 2200)
_ROWS_READ_AS_TEXT = 1000
# The period, and the values that may occur.
_CYCLES: dict[Role | None, tuple[int, int, int]] = {
    "month": (12, 1, 12),
    "weekday": (7, 0, 7),
    "hour": (24, 0, 24),
    "direction": (360, 0, 360),
}


def guess_numbers(column: Column, cells: Floats, facts: NumberFacts) -> Guess:
    """`facts` says how the cells were read."""
    values, role = filled(cells), role_of(column.header)
    sentinels, doubts = find_sentinels(values) if role != "id" else ({}, [])
    if sentinels:
        values = values[~np.isin(values, list(sentinels))]
    distinct = np.unique(values)
    facts = replace(
        facts,
        sentinels={**facts.sentinels, **sentinels},
        doubts=[*facts.doubts, *doubts],
        whole=bool((distinct == np.rint(distinct)).all()),
        has_negatives=bool((distinct < 0).any()),
        has_zeros=0 in distinct,
        has_blanks=bool(column.blanks().any()),
        is_binary=bool(np.isin(distinct, (0, 1)).all()),
        is_amount=role not in ("year", "latitude", "longitude"),
    )
    if not len(values):
        return replace(ignored("empty"), numbers=facts)
    if facts.is_binary:
        binary = guess_binary(float(values.mean()), facts.has_blanks)
        return facts.as_type(binary.type, *binary.doubts, **binary.options)
    if len(distinct) == 1 < len(values):
        reason = f"always {number(distinct[0])}; as numeric it would only dilute the rest"
        return replace(ignored(reason, facts.as_type("numeric")), numbers=facts)
    if facts.whole and column.kind != "duration" and not facts.options:
        if guess := _as_no_quantity(column, role, cells, distinct, facts):
            return guess
    return _as_cycle(role, distinct, facts) or _as_quantity(len(values), distinct, facts)


def _as_no_quantity(
    column: Column, role: Role | None, cells: Floats, distinct: Floats, facts: NumberFacts
) -> Guess | None:
    def as_labels(*doubts: str) -> Guess:
        return replace(facts.as_type("nominal", *doubts), numbers=None)

    if role == "id" or _are_serial_numbers(role, distinct, len(cells)):
        return ignored("an identifier, it seems; else nominal", as_labels(), could_be_id=True)
    if _are_row_numbers(cells):
        return ignored("row numbers, it seems; else numeric", facts.as_type("numeric"), True)
    if distinct[0] < 0:
        return None
    if role in ("code", "unit") or (distinct[-1] > 60 and _has_leading_zeros(column)):
        return replace(as_labels("codes, it seems; else numeric"), could_be_id=len(cells) > 2)
    return None


def _are_serial_numbers(role: Role | None, distinct: Floats, rows: int) -> bool:
    """`customer_no` is one if its values are of one length or fill their range, unlike a count."""
    low, high = distinct[0], distinct[-1]
    if role == "contact":
        return bool(np.median(distinct) >= 1e5)
    if role != "serial" or low < 0:
        return False
    is_varied = len(distinct) == rows or len(distinct) > 20
    have_one_length = low >= 1000 and len(number(low)) == len(number(high))
    fill_their_range = len(distinct) > (high - low) / 2
    are_long = low >= 1e5 or (len(distinct) == rows > 100)
    return bool(have_one_length or (is_varied and (fill_their_range or are_long)))


def _are_row_numbers(cells: Floats) -> bool:
    first = cells[0]
    is_enough = len(cells) > 3 if first in (0, 1) else len(cells) >= 50 and first not in _YEARS
    return bool(is_enough and 0 <= first < 1e15 and (cells[1:] == cells[:-1] + 1).all())


def _has_leading_zeros(column: Column) -> bool:
    texts = column.head(_ROWS_READ_AS_TEXT).distinct()[0] if column.kind == "text" else []
    return any(re.match(r"0\d", text) for text in texts)


def _as_cycle(role: Role | None, distinct: Floats, facts: NumberFacts) -> Guess | None:
    if role not in _CYCLES or facts.options or not (facts.whole or role == "direction"):
        return None
    period, least, most = _CYCLES[role]
    if len(distinct) < 3 or distinct[0] < least or not period / 2 < distinct[-1] <= most:
        return None
    facts = replace(facts, is_amount=False)
    return facts.as_type("circular", "if it does not wrap round: numeric", period=period)


def _as_quantity(count: int, distinct: Floats, facts: NumberFacts) -> Guess:
    low, high = number(distinct[0]), number(distinct[-1])
    if facts.whole and not facts.options:
        if len(distinct) == 2 and count > 10 and facts.is_amount:
            return facts.as_type("symmetric_binary", f"only {low} and {high}; else numeric")
        if len(distinct) <= min(_FEW_CODES, count // 2) and distinct[0] >= 0 and facts.is_amount:
            doubt = f"whole numbers {low} to {high}; if they are codes: nominal, or ordinal"
            return facts.as_type("numeric", doubt)
    return facts.as_type("numeric")
