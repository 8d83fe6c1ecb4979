"""Choosing the column that names the rows."""

from dissim_cli.drafting.guess import Groups
from dissim_cli.drafting.roles import role_of
from dissim_cli.errors import InputError
from dissim_cli.jobs.ids import read_ids
from dissim_cli.measuring.record import Measure
from dissim_cli.tables.known_formats import KnownFormat
from dissim_cli.tables.table import Table


def settled_id(table: Table, known: KnownFormat | None, is_reshaped: bool) -> int | None:
    """The column that the table itself or its format gives for its IDs."""
    at = table.row_names
    if at is not None and (is_reshaped or table.index is not None):
        return at
    if at is None and known:
        name = known.settings.get("id")
        at = table.headers.index(name) if name in table.headers else known.id_position
    return at if at is not None and _holds_ids(table, at) else None


def _holds_ids(table: Table, position: int) -> bool:
    try:
        read_ids(table.column(position))
    except InputError:
        return False
    return True


def choose_id(table: Table, groups: Groups, measure: Measure | None) -> int | None:
    """One whose header says so, or else the first."""
    if sum(len(members) for members, _ in groups) < 2:
        return None
    candidates = sorted(at[0] for at, guess in groups if len(at) == 1 and guess.could_be_id)
    are_words_compared = measure is None or measure.family == "mixed"
    named = [
        at
        for role in ("id", "serial", "unit")
        for at in candidates
        if role_of(table.headers[at]) == role
    ]
    # Two different words are too few to tell names from labels.
    first = [0] if 0 in candidates and (table.rows > 2 or not are_words_compared) else []
    return next((at for at in named + first if _holds_ids(table, at)), None)
