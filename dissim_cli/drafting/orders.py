"""Words that show an order."""

import calendar
import re

# From lowest to highest. Words parted by "/" hold the same place.
_SCALES = [
    "none/no, very low, low/lo, medium/med/mid/middle/moderate/average/normal, high/hi, "
    "very high/vhigh, critical/extreme",
    "none/absent, minimal, mild/slight/minor, moderate, severe/major, very severe, critical",
    "very poor/very bad/terrible, poor/bad, fair, average/ok/okay/neutral, good, very good, "
    "excellent/great/premium, outstanding/ideal",
    "never, rarely/seldom, occasionally, sometimes, often/frequently, usually/very often, always",
    "never, yearly/annually, quarterly, monthly, weekly, daily",
    "strongly disagree, disagree, somewhat disagree, neutral/undecided/neither agree nor disagree, "
    "somewhat agree, agree, strongly agree",
    "very dissatisfied/very unsatisfied, dissatisfied/unsatisfied, neutral, satisfied, "
    "very satisfied",
    "very unlikely, unlikely, neutral/possible, likely, very likely",
    "xxs, xs, s, m, l, xl, xxl, xxxl",
    "tiny/very small, small, medium/med, large/big, very large/extra large/huge",
    "none, primary, secondary, tertiary",
    "first, second, third, fourth, fifth, sixth",
    "i, ii, iii, iv, v",
    "beginner/novice, intermediate, advanced, expert",
    "junior, mid, senior, lead, principal",
    "bronze, silver, gold, platinum, diamond",
    "cold, cool, mild, warm, hot",
    "infant, child, teen/teenager/adolescent, young, adult, middle aged, senior/elderly/old",
    "not at all, slightly/a little, somewhat, moderately, very/very much, extremely",
    "extremely dissatisfied, somewhat dissatisfied, neither satisfied nor dissatisfied, "
    "somewhat satisfied, extremely satisfied",
    "extremely unlikely, somewhat unlikely, neither likely nor unlikely, somewhat likely, "
    "extremely likely",
    "definitely not, probably not, might or might not, probably yes, definitely yes",
    "never, sometimes, about half the time, most of the time, always",
    "no, maybe, yes",
    "month to month, one year, two year, three year",
]
_PLACES = [
    {word: place for place, words in enumerate(scale.split(", ")) for word in words.split("/")}
    for scale in _SCALES
]
# Scales whose every level is known, so that unused ones keep their place: assessors' grades.
_WHOLE_SCALES = [
    ["Po", "Fa", "TA", "Gd", "Ex"],
    ["No", "Mn", "Av", "Gd"],
    ["Reg", "IR1", "IR2", "IR3"],
    ["Gtl", "Mod", "Sev"],
    ["Unf", "RFn", "Fin"],
    ["Unf", "LwQ", "Rec", "BLQ", "ALQ", "GLQ"],
]
_CYCLES = [
    list(calendar.month_name)[1:],
    list(calendar.month_abbr)[1:],
    list(calendar.day_name),
    list(calendar.day_abbr),
    ["spring", "summer", "autumn", "winter"],
    ["spring", "summer", "fall", "winter"],
    ["N", "NE", "E", "SE", "S", "SW", "W", "NW"],
    "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW".split(),  # noqa: SIM905
]
_MOST_LEVELS = 30
_BAND = re.compile(r"(<=?|under |>=?|over )? ?(\d+(?:\.\d+)?)(?: ?(?:-|\u2013|to) ?[\d.]+|(\+))?")


def as_scale(labels: list[str]) -> list[str] | None:
    """The labels from lowest to highest, if they are words of one scale or bands of numbers."""
    for scale in _WHOLE_SCALES:
        if len(labels) > 1 and set(labels) <= set(scale):
            return list(scale)
    if not 2 < len(labels) <= _MOST_LEVELS:
        return None
    words = [re.sub("[-_]", " ", label.casefold()) for label in labels]
    if len({word.rpartition(" ")[2] for word in words}) == 1:  # as in "very important"
        words = [word.rpartition(" ")[0] for word in words]
    for places in _PLACES:
        if words[0] in places and len(set(map(places.get, words)) - {None}) == len(labels):
            return sorted(labels, key=lambda label: places[words[labels.index(label)]])
    if all(map(str.isdigit, labels)):
        return None
    bands = {label: _BAND.fullmatch(label.casefold()) for label in labels}
    starts = {
        label: (float(band[2]), not (band[1] or "").startswith(("<", "under")))
        for label, band in bands.items()
        if band
    }
    return (
        sorted(labels, key=starts.__getitem__) if len(set(starts.values())) == len(labels) else None
    )


def as_cycle(labels: list[str]) -> list[str] | None:
    """The whole cycle, in the labels' spelling, if they are months, days, seasons or winds."""
    if not 3 < len(labels) <= _MOST_LEVELS:
        return None
    spelt = {label.casefold(): label for label in labels}
    for cycle in _CYCLES:
        if spelt.keys() <= {word.casefold() for word in cycle}:
            return [spelt.get(word.casefold(), word) for word in cycle]
    return None
