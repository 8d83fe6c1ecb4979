"""The fix that suits cells that are no numbers: a unit, a column of words, or a missing value."""

import re

from dissim_cli.arrays import Mask
from dissim_cli.attributes.field import Field, Fix
from dissim_cli.errors import InputError
from dissim_cli.tables import arrow
from dissim_cli.text import yaml_entry

_WITH_UNIT = re.compile(r"-?([^\d<>\u2264\u2265.,-]*)[-\d.,]*\d([^\d+]*)")
_ACCOUNTANTS_NEGATIVE = re.compile(r"\(\D?[\d.,]+\)|[\d.,]+-")
_CELLS_JUDGED = 100


def not_numbers(field: Field, bad: Mask, filled: Mask) -> InputError:
    texts = field.column.texts().filter(arrow.from_numpy(bad)).unique()[:_CELLS_JUDGED].to_pylist()
    fixes: list[Fix] = []
    is_mostly_bad = 2 * bad.sum() > filled.sum()
    if any(map(_ACCOUNTANTS_NEGATIVE.fullmatch, texts)):  # to strip these would lose their sign
        fixes.append("write negative numbers with a minus sign in front")
    elif is_mostly_bad and (affixes := _units(texts)):
        fixes.append({"strip": [*field.attribute.strip, *affixes]})
    if is_mostly_bad and (len(texts) > 2 or (bad == filled).all()):
        fixes += [yaml_entry(field.name, kind) for kind in ("nominal", "ignore")]
    elif bad.sum() == 1 and (fix := field.table.source.fix_to_drop(int(bad.argmax()))):
        fixes.append(fix)
    if len(texts) <= 2 or not fixes:
        fixes.append(field.as_missing(texts[0]))
    if field.table.source.header_line and bad[0] and bad.sum() == 1 < filled.sum():
        if not any(character.isdigit() for character in texts[0]):
            fixes.append("csv: {skip_after_header: 1}   (if the row holds units)")
    expected = f" with the decimal mark {field.decimal!r}" if field.decimal else ""
    return field.refuse_cells(bad, f"is not a number{expected}", *fixes)


def _units(texts: list[str]) -> list[str]:
    """What stands round the number in every text, if that is just one or two things."""
    found = [_WITH_UNIT.fullmatch(text) for text in texts]
    affixes = {affix.strip() for parts in found if parts for affix in parts.groups()} - {""}
    return sorted(affixes) if all(found) and len(affixes) <= 2 else []
