"""Reading a column of dates, all in one order and one century."""

import math

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.dates import has_short_year, parse_instant, readings
from dissim_cli.attributes.field import Field, Fix
from dissim_cli.errors import InputError
from dissim_cli.tables.header import looks_numeric
from dissim_cli.text import yaml_entry

_MOST_SHORT_YEARS = 70 * 365 * 86400e6


def read_instants(field: Field, form: str | None, earliest_year: int | None) -> Floats:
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
    values = np.array([parse_instant(text, form, earliest_year) for text in texts] + [math.nan])
    values[~filled] = math.nan
    if len(unread := np.flatnonzero(filled & np.isnan(values))):
        if form is not None:
            complaint = f"does not fit the format {form!r}"
            complaint += ", with a zone that has one meaning" * ("%Z" in form)
            raise _refuse(field, codes, unread, complaint, field.as_missing(texts[unread[0]]))
        values[unread] = _read_in_one_order(field, texts, codes, unread, earliest_year)
    return values[codes]


def refuse_doubtful_century(field: Field, form: str | None, values: Floats, others: Floats) -> None:
    """A year of two digits is taken to lie in 1969 to 2068, which may part 68 from 69.

    `others` are the reference's earliest and latest instants.
    """
    together = np.append(values, others)
    if np.fmax.reduce(together) - np.fmin.reduce(together) > _MOST_SHORT_YEARS:
        if field.column.kind in ("text", "number") and not np.isnan(values).all():
            row = int(np.nanargmax(values))
            if has_short_year(field.column.text_at(row), form):
                raise field.refuse_cells(
                    values == values[row],
                    "has a short year, whose century is in doubt among dates so far apart",
                    {"earliest_year": 1930},
                    "write years in full",
                )


def _read_in_one_order(
    field: Field, texts: list[str], codes: Ints, unread: Ints, earliest_year: int | None
) -> Floats:
    # A few cells first, so that a column of other text is refused at once.
    for count in (50, len(unread)):
        candidates = readings((texts[at] for at in unread[:count]), earliest_year)
        misfits = {order: np.isnan(values) for order, (values, _) in candidates.items()}
        if len(hopeless := unread[:count][np.all(list(misfits.values()), axis=0)]):
            fixes: list[Fix] = [{"format": "%d/%m/%Y %H:%M"}, field.as_missing(texts[hopeless[0]])]
            if all(looks_numeric(texts[at]) for at in hopeless):
                fixes[0] = f"{yaml_entry(field.name, 'numeric')}   (if it counts days or seconds)"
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
    if len(orders) == 1:
        field.findings.date_orders[field.name] = orders[0]
    return values


def _refuse(field: Field, codes: Ints, bad: Ints, complaint: str, *fixes: Fix) -> InputError:
    return field.refuse_cells(np.isin(codes, bad), complaint, *fixes)
