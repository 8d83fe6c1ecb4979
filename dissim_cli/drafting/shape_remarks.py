"""Remarks on tables that look long or transposed. Nothing proves that, so they are read as is."""

import re
from itertools import permutations

from dissim_cli.drafting.guess import Groups, Guess
from dissim_cli.drafting.shapes import share_repeated
from dissim_cli.tables.table import Table
from dissim_cli.text import quote, to_yaml
from dissim_cli.wording import argument

_FEATURE = re.compile(
    r"(?i)#?(gene|otu|asv|feature|probe|tax(on|a)|species|protein|transcript|metabolite)s?"
    r"([\W_]?(id|name|symbol))?|id_ref|(otu|asv|gene|ens[a-z]*[gt])[\W_]?\d+.*"
)
_SAMPLE = re.compile(r"(?i)(sample|site|plot|[sed]rr|gsm)[\W_]?\d+.*")
_VALUE = re.compile(r"(?i)count|abundance|value|cover|quantity|qty|n|reads|rating|amount|result")
_MOST_LONG_COLUMNS, _ROWS_READ = 8, 100_000


def remark_on_shape(table: Table, groups: Groups, id_at: int | None) -> list[str]:
    """Lines for the top of a draft, if the table looks long or transposed."""
    if names := _as_long(table, groups) if id_at is None else None:
        block = dict(zip(("column", "value"), names[1:], strict=False))
        is_plain = all(re.fullmatch(r"[\w.-]+", name) for name in names)
        option = argument("long", ",".join(names) if is_plain else "ID,COLUMN,VALUE")
        return [
            f"It looks long, with a line for each cell. To compare by {quote(names[0])},",
            f"and not line by line, draft it with {option}, which gives:",
            f"  id: {to_yaml(names[0])}",
            f"  long: {to_yaml(block)}",
        ]
    if _looks_transposed(table, groups):
        return [
            "Its samples seem to be its columns. To compare those, and not its rows,",
            f"draft it with {argument('transpose', True)}, which gives:",
            "  transpose: true",
        ]
    return []


def _as_long(table: Table, groups: Groups) -> list[str] | None:
    headers = table.headers
    if not 1 < len(headers) <= _MOST_LONG_COLUMNS or table.rows < 4:
        return None
    guesses = {at: guess for members, guess in groups for at in members}
    numbers = [at for at in sorted(guesses) if guesses[at].numbers]
    keys = [at for at in sorted(guesses) if _may_be_key(guesses[at])]
    values = [at for at in numbers if _VALUE.fullmatch(headers[at])]
    if not values and (len(numbers) > 1 or len(headers) > 2 + len(numbers)):
        return None
    for row, column in permutations(keys, 2):
        sizes = [len(key.head(_ROWS_READ).distinct()[0]) for key in table.columns([row, column])]
        both_repeat = max(sizes) <= 0.8 * min(table.rows, _ROWS_READ) and max(sizes) > 2
        if both_repeat and share_repeated(table, row, column, _ROWS_READ) <= 0.2:
            return [headers[at] for at in (row, column, *(values or numbers)[:1])]
    return None


def _may_be_key(guess: Guess) -> bool:
    is_label = guess.type in ("nominal", "symmetric_binary", "text") or guess.could_be_id
    return is_label and guess.numbers is None


def _looks_transposed(table: Table, groups: Groups) -> bool:
    numbers = [at for members, guess in groups if guess.numbers for at in members]
    if len(numbers) < max(2, 0.6 * (len(table.headers) - 1)) or 0 in numbers:
        return False
    if (
        sum(bool(_SAMPLE.fullmatch(table.headers[at])) for at in numbers[:10])
        > len(numbers[:10]) / 2
    ):
        return True
    first = table.column(0)
    if first.kind != "text" or len(first.head(100).distinct()[0]) < min(table.rows, 100):
        return False
    return any(map(_FEATURE.fullmatch, (first.header, first.text_at(0))))
