"""Thin rows, as the user meets them: the option that sets their limit, and the note."""

import numpy as np

from dissim_cli.arrays import Ints, Mask
from dissim_cli.errors import Notes, refusal
from dissim_cli.jobs.ids import Ids
from dissim_cli.jobs.job import Job
from dissim_cli.measuring.thin import thin_rows
from dissim_cli.text import listing, plural
from dissim_cli.wording import argument

_NAMED = 5


def require_share(min_compared: float | None) -> None:
    if not 0 <= (min_compared or 0) <= 1:
        raise refusal(f"{argument('min_compared')} is a share from 0 to 1, not {min_compared}.")


def solid_rows(thin: Mask, least: int) -> Ints:
    """The rows that are not thin, which alone may shape a result."""
    rows = np.flatnonzero(~thin)
    if thin.any() and len(rows) < least:
        raise refusal(
            f"without the thin rows, too few are left: {plural(len(rows), 'row')}.",
            f"{argument('min_compared', 0)}   (or a lower share than now)",
        )
    return rows


def note_thin_rows(job: Job, consequence: str) -> None:
    """Count and name the reference's thin rows. `consequence` follows "such rows"."""
    if not (reference := job.reference).compared.is_complete:
        thin = thin_rows(reference.compared)
        note_thin(reference.ids, thin, job.right is not None, consequence, job.notes)


def note_thin(ids: Ids, thin: Mask, is_second_table: bool, consequence: str, notes: Notes) -> None:
    if not (rows := np.flatnonzero(thin)).size:
        return
    named = listing([str(ids[row]) for row in rows[:_NAMED].tolist()], _NAMED)
    notes.add(
        f"{plural(len(rows), 'thin reference row' if is_second_table else 'thin row')}, with "
        f"under half of the usual cells: {named}{', ...' * (len(rows) > _NAMED)}. Such rows "
        f"{consequence}; {argument('min_compared', 0)} admits them"
    )
