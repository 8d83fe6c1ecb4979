"""Numbers that are written with a currency, a unit or a bound, or among a few stray words."""

import re
from collections.abc import Collection

from dissim_cli.drafting.guess import NumberFacts
from dissim_cli.tables.header import MISSING_WORDS
from dissim_cli.text import quote

_CURRENCY = (
    r"[A-Z]{0,2}[$\u00a2-\u00a5\u20a0-\u20bf]|USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|INR|SEK|NOK|DKK"
    r"|PLN|BRL|MXN|ZAR|Rs\.?|kr\.?"
)
_CELL = re.compile(
    rf"(?P<before>(?P<bound>[<>]=?|[\u2264\u2265~])|[-+\u2212]?(?P<currency>{_CURRENCY}))?\s*"
    r"[-+\u2212]?(\d[\d.,' \u00a0\u202f]*?|[.,]\d+)([eE][-+]?\d+)?"
    r"(?P<after>(?P<plus>\+)?\s*(?P<unit>[^\d\s.,:+/<>=()-][^\d\s]{0,11}[23]?)?)"
)
_MULTIPLIERS = ("k", "m", "b", "bn", "mn", "mil", "million", "billion", "thousand")
_MOST_STRAYS = 3


def as_numbers(labels: Collection[str]) -> NumberFacts | None:
    """How to read the labels as numbers, if they are in one unit. The parser has the last word."""
    cells, words = [], []
    for label in labels:
        if cell := _CELL.fullmatch(label):
            cells.append(cell)
        else:
            words.append(label)
            if len(words) > len(MISSING_WORDS):
                return None
    affixed = [cell for cell in cells if cell["before"] or cell["after"]]
    facts = _without_affixes(affixed, len(cells)) if affixed else NumberFacts()
    if facts is None:
        words, cells = words + [cell[0] for cell in affixed], cells[len(affixed) :]
    strays = [word for word in words if word.casefold() not in MISSING_WORDS]
    if not cells or len(strays) > min(_MOST_STRAYS, len(labels) // 20):
        return None
    facts = facts or NumberFacts()
    return NumberFacts(words=words, options=facts.options, doubts=facts.doubts)


def _without_affixes(affixed: list[re.Match[str]], count: int) -> NumberFacts | None:
    with_unit = [cell for cell in affixed if cell["currency"] or cell["unit"]]
    bounds = [cell for cell in affixed if cell["bound"] or cell["plus"]]
    units = {(cell["currency"], _singular(cell["unit"] or "")) for cell in with_unit}
    if len(units) > 1 or len(bounds) == count or (units and not _is_unit(with_unit, count)):
        return None
    strip = {cell["bound"] or cell["currency"] for cell in affixed}
    strip |= {cell["after"].strip() for cell in affixed}
    doubts = [f"{quote(cell[0])} read as a plain number; else nominal" for cell in with_unit[:1]]
    doubts += [
        f"{quote(cell[0])} read as its bound; else list it in missing" for cell in bounds[:1]
    ]
    return NumberFacts(options={"strip": sorted(filter(None, strip))}, doubts=doubts)


def _is_unit(cells: list[re.Match[str]], count: int) -> bool:
    """Unlike the letter in 12B. Bare numbers beside 10k or 5% may be on another scale."""
    unit, after = cells[0]["unit"], cells[0]["after"]
    if unit is None:
        return True
    if len(cells) < count - 1 or (len(cells) < count and unit.lower() in _MULTIPLIERS):
        return False
    is_attached_capital = after == unit and len(unit) == 1 and unit.isupper()
    return len(cells) > 1 and not is_attached_capital and unit not in ("st", "nd", "rd", "th")


def _singular(unit: str) -> str:
    return unit.casefold().removesuffix("s") if len(unit) > 2 else unit
