"""Telling the user of thin rows."""

import numpy as np

from dissim_cli.arrays import Mask
from dissim_cli.errors import Notes
from dissim_cli.jobs.ids import Ids
from dissim_cli.jobs.job import Job
from dissim_cli.measuring.thin import thin_rows
from dissim_cli.text import listing, plural
from dissim_cli.wording import argument

_NAMED = 5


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
