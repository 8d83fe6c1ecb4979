"""Reading dates and times as people write them."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import cache

import numpy as np

from dissim_cli.arrays import Floats

CLOCK_TIME = re.compile(r"([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_NO_SEPARATOR = re.compile(r"[%\w\s]+")
_DATE_AND_TIME = re.compile(r"(.*?)(?:(,? +|T)(\d\d?:\d\d.*))?", re.DOTALL)
_ISO_DATE = r"(\d{4}-\d\d-\d\d|\d{4}-?W\d\d(?:-?\d)?|\d{8})"
_ISO_TIME = re.compile(_ISO_DATE + r"[Tt _]\d.*")
# A minus after a date is left out: 2024-01-01-05:00 could as well be a time.
_ISO_DAY_IN_ZONE = re.compile(r"(\d{4}-\d\d-\d\d)(Z|\+[\d:]+)")
# Hours from UTC. BST, CST, IST and the like stand for several zones each, so they are left out.
_ZONES = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
    "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "MST": -7,
    "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10,
}  # fmt: skip

# Families of formats. A column keeps to one, though its separators and years' lengths may vary.
_DAY_FIRST = [f"%d{mark}%m{mark}{year}" for mark in "/.-" for year in ("%Y", "%y")]
_MONTH_FIRST = [f"%m{mark}%d{mark}{year}" for mark in "/.-" for year in ("%Y", "%y")]
_ORDERS = {"day": _DAY_FIRST, "month": _MONTH_FIRST, "year": ["%y-%m-%d", "%y/%m/%d"]}
_UNMISTAKABLE = [
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    "%Y-%m",
    *(
        shape.replace("MONTH", month)
        for month in ("%b", "%B")
        for shape in (
            "%d MONTH %Y",
            "%d-MONTH-%Y",
            "%d-MONTH-%y",
            "%dMONTH%Y",
            "MONTH %d, %Y",
            "MONTH %d %Y",
            "MONTH %Y",
        )
    ),
]
_TIMES = [
    clock + zone
    for clock in ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p")
    for zone in ("", "%z", " %z", " UTC", " GMT")
]


def to_microseconds(moment: datetime) -> float:
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return float((aware - _EPOCH) // _MICROSECOND)


def to_iso(microseconds: float) -> str:
    try:
        return (_EPOCH + round(microseconds) * _MICROSECOND).isoformat().replace("+00:00", "Z")
    except OverflowError:  # typed files can hold years that Python cannot
        return f"{np.datetime64(round(microseconds / 1e6), 's')}Z"


def parse_instant(text: str, form: str | None, earliest_year: int | None = None) -> float:
    """Microseconds since 1970 by a format, or by ISO 8601, which is always understood. Else NaN."""
    if form and (moment := _strptime(text, [form], earliest_year)):
        return to_microseconds(moment[0])
    # Run-together digits are ISO too, but are as likely a count of seconds or a code.
    is_date = len(text) <= 10 and ("-" in text or (len(text) == 8 and not form))
    if not (is_date or _ISO_TIME.fullmatch(text)):
        if not (zoned := _ISO_DAY_IN_ZONE.fullmatch(text)):
            return math.nan
        text = f"{zoned[1]}T00:00{zoned[2]}"
    try:
        return to_microseconds(datetime.fromisoformat(text))
    except ValueError:
        return math.nan


def has_short_year(text: str, form: str | None) -> bool:
    """For a text that has been read as a date."""
    if form:
        return "%y" in form and _strptime(text, [form]) is not None
    return not re.search(r"\d{4}", _DATE_AND_TIME.sub(r"\1", text))


def readings(
    texts: Iterable[str], earliest_year: int | None = None
) -> dict[str, tuple[Floats, Callable[[str], str]]]:
    """By what comes first in a date: the instants, and the format of any one text."""
    time_of = cache(lambda time: _strptime(time, _TIMES))
    parts = [_DATE_AND_TIME.fullmatch(text).groups("") for text in texts]  # type: ignore[union-attr]

    def reading(formats: list[str]) -> tuple[Floats, Callable[[str], str]]:
        # Trying a format is slow, so only those with the date's own separators are tried.
        alike = defaultdict(list)
        for form in formats + _UNMISTAKABLE:
            alike[_NO_SEPARATOR.sub("", form)].append(form)
        date_of = cache(
            lambda date: _strptime(date, alike[_NO_SEPARATOR.sub("", date)], earliest_year)
        )

        def instant(date: str, time: str) -> float:
            day, clock = date_of(date), time_of(time) if time else None
            if not day or (time and not clock):
                return math.nan
            return to_microseconds(datetime.combine(day[0], clock[0].timetz()) if clock else day[0])

        def format_of(text: str) -> str:
            date, joint, time = _DATE_AND_TIME.fullmatch(text).groups("")  # type: ignore[union-attr]
            return date_of(date)[1] + (joint + time_of(time)[1] if time else "")  # type: ignore[index]

        return np.array([instant(date, time) for date, _, time in parts]), format_of

    return {order: reading(formats) for order, formats in _ORDERS.items()}


def _strptime(
    text: str, formats: list[str], earliest_year: int | None = None
) -> tuple[datetime, str] | None:
    for form in formats:
        try:
            moment = _in_named_zone(text, form) if "%Z" in form else datetime.strptime(text, form)
            if earliest_year is not None and "%y" in form:
                moment = moment.replace(earliest_year + (moment.year - earliest_year) % 100)
            return moment, form
        except (ValueError, re.error):
            continue
    return None


def _in_named_zone(text: str, form: str) -> datetime:
    """`strptime` knows only the names of the machine's own zone, and then ignores them."""
    for name in re.findall("[A-Z]{3,5}|Z", text):
        with suppress(ValueError):
            moment = datetime.strptime(text, form.replace("%Z", name))
            if moment.tzinfo:  # from an offset beside the name
                return moment
            if name in _ZONES:
                return moment.replace(tzinfo=timezone(timedelta(hours=_ZONES[name])))
    raise ValueError("the zone is unknown, or has several meanings")
