"""Reading dates and times as people write them, in one order for the whole column."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.field import Field, Fix
from dissim_cli.errors import InputError

CLOCK_TIME = re.compile(r"([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_NO_SEPARATOR = re.compile(r"[%\w\s]+")
_DATE_AND_TIME = re.compile(r"(.*?)(?:(,? +|T)(\d\d?:\d\d.*))?", re.DOTALL)

# Families of formats. A column keeps to one, though its separators and years' lengths may vary.
_DAY_FIRST = [f"%d{mark}%m{mark}{year}" for mark in "/.-" for year in ("%Y", "%y")]
_MONTH_FIRST = [f"%m{mark}%d{mark}{year}" for mark in "/.-" for year in ("%Y", "%y")]
_ORDERS = {"day": _DAY_FIRST, "month": _MONTH_FIRST, "year": ["%y-%m-%d", "%y/%m/%d"]}
_MOST_SHORT_YEARS = 70 * 365 * 86400e6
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


def parse_instant(text: str, form: str | None) -> float:
    """Microseconds since 1970 by a format, or by ISO 8601, which is always understood. Else NaN."""
    if form and (moment := _strptime(text, [form])):
        return to_microseconds(moment[0])
    try:
        # Run-together digits are ISO too, but are as likely a count of seconds or a code.
        is_iso = "-" in text or (len(text) == 8 and not form)
        return to_microseconds(datetime.fromisoformat(text)) if is_iso else math.nan
    except ValueError:
        return math.nan


def read_instants(field: Field, form: str | None) -> Floats:
    """Microseconds since 1970 in UTC. A float holds those exactly for 285 years either way."""
    markers = field.markers_in_force
    if field.column.kind == "instant":
        values = field.column.microseconds()
        return np.where(np.isin(values, [parse_instant(m, form) for m in markers]), np.nan, values)
    if field.column.kind not in ("text", "number"):
        raise field.refuse_type()
    texts, codes = field.column.distinct()
    missing = {"", *(marker.casefold() for marker in markers), *["nat"] * (field.markers is None)}
    filled = np.array([text.casefold() not in missing for text in texts] + [False])
    values = np.array([parse_instant(text, form) for text in texts] + [math.nan])
    values[~filled] = math.nan
    if len(unread := np.flatnonzero(filled & np.isnan(values))):
        if form is not None:
            complaint = f"does not fit the format {form!r}"
            raise _refuse(field, codes, unread, complaint, field.as_missing(texts[unread[0]]))
        values[unread] = _read_in_one_order(field, texts, codes, unread)
    return values[codes]


def readings(texts: Iterable[str]) -> dict[str, tuple[Floats, Callable[[str], str]]]:
    """By what comes first in a date: the instants, and the format of any one text."""
    time_of = cache(lambda time: _strptime(time, _TIMES))
    parts = [_DATE_AND_TIME.fullmatch(text).groups("") for text in texts]  # type: ignore[union-attr]

    def reading(formats: list[str]) -> tuple[Floats, Callable[[str], str]]:
        # Trying a format is slow, so only those with the date's own separators are tried.
        alike = defaultdict(list)
        for form in formats + _UNMISTAKABLE:
            alike[_NO_SEPARATOR.sub("", form)].append(form)
        date_of = cache(lambda date: _strptime(date, alike[_NO_SEPARATOR.sub("", date)]))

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


def _read_in_one_order(field: Field, texts: list[str], codes: Ints, unread: Ints) -> Floats:
    # A few cells first, so that a column of other text is refused at once.
    for count in (50, len(unread)):
        candidates = readings(texts[at] for at in unread[:count])
        misfits = {order: np.isnan(values) for order, (values, _) in candidates.items()}
        if len(hopeless := unread[:count][np.all(list(misfits.values()), axis=0)]):
            fixes = {"format": "%d/%m/%Y %H:%M"}, field.as_missing(texts[hopeless[0]])
            raise _refuse(field, codes, hopeless, "is not a date that dissim recognises", *fixes)
    if not (orders := [order for order, misfit in misfits.items() if not misfit.any()]):
        complaint = "has its day and month in another order than other cells"
        fix = "write all of the column's dates in one format"
        raise _refuse(field, codes, unread[min(misfits.values(), key=np.sum)], complaint, fix)
    expected = field.expected
    if expected.settles_doubt and expected.date_orders.get(field.name) in orders:
        orders = [expected.date_orders[field.name]]
    values = candidates[orders[0]][0]
    if len(doubtful := unread[np.any([candidates[o][0] != values for o in orders], axis=0)]):
        formats = [{"format": candidates[order][1](texts[doubtful[0]])} for order in orders]
        complaint = f"is ambiguous: the {' or the '.join(orders)} may come first"
        raise _refuse(field, codes, doubtful, complaint, *formats)
    if np.ptp(values) > _MOST_SHORT_YEARS and not re.search(
        r"\d{4}", texts[unread[values.argmax()]]
    ):
        complaint = "has a short year, whose century is in doubt among dates so far apart"
        raise _refuse(
            field, codes, unread[values == values.max()], complaint, "write years in full"
        )
    if len(orders) == 1:
        field.findings.date_orders[field.name] = orders[0]
    return values


def _refuse(field: Field, codes: Ints, bad: Ints, complaint: str, *fixes: Fix) -> InputError:
    return field.refuse_cells(np.isin(codes, bad), complaint, *fixes)


def _strptime(text: str, formats: list[str]) -> tuple[datetime, str] | None:
    for form in formats:
        try:
            return datetime.strptime(text, form), form
        except (ValueError, re.error):
            continue
    return None
