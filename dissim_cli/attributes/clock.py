"""Times of day and durations, for values that wrap round."""

import math
import re

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.dates import CLOCK_TIME
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.numbers import read_numbers
from dissim_cli.tables import arrow
from dissim_cli.text import number

_DAY, _HOUR = 86400, 3600
# As a sheet, pandas and Python write one: -30:30, 1 days 06:30:00, -1 day, 6:30:00.
_DURATION = re.compile(
    r"(?:(-?\d{1,9}) days?,? )?([+-]?)(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?"
)
_SECONDS_IN_UNIT: dict[float, int] = {1: _DAY, 7: _DAY, 12: _HOUR, 24: _HOUR, 168: _HOUR, 1440: 60}
"""By the period. From an hour's worth of seconds upwards, it is in seconds."""


def read_times(field: Field, period: float) -> Floats | None:
    """In the unit of the period, if the column holds times of day or durations."""
    if field.column.kind not in ("text", "duration"):
        return None
    texts, codes = field.column.distinct()
    missing = {"", *field.markers_in_force}
    filled = [text for text in texts if text not in missing]
    if all(map(_DURATION.fullmatch, filled)):
        seconds = np.array([math.nan if t in missing else _seconds(t) for t in [*texts, ""]])[codes]
        if all(map(CLOCK_TIME.fullmatch, filled)) and not _has_sheet_durations(field):
            return np.asarray(seconds * period / _DAY)  # the period is one day, in any unit
    elif field.column.kind == "duration":
        seconds = read_numbers(field).ravel()
    else:
        return None
    if period < _HOUR and period not in _SECONDS_IN_UNIT:
        raise field.refuse(
            f"it holds durations, and a period of {number(period)} has no plain unit.",
            "give the period in seconds, or as 24 hours or 7 days",
        )
    return np.asarray(seconds / _SECONDS_IN_UNIT.get(period, 1))


def _seconds(text: str) -> float:
    days, sign, hours, minutes, seconds = _DURATION.findall(text)[0]
    clock = int(hours) * _HOUR + int(minutes) * 60 + float(seconds or 0)
    return int(days or 0) * _DAY + (-clock if sign == "-" else clock)


def _has_sheet_durations(field: Field) -> bool:
    typed = field.table.fractions
    return typed is not None and not arrow.is_blank(typed.columns(field.positions)[0]).all()
