"""Telling the user of thin rows."""

import numpy as np

from dissim_cli.jobs.job import Job
from dissim_cli.measuring.thin import thin_rows
from dissim_cli.text import listing, plural
from dissim_cli.wording import argument

_NAMED = 5


def note_thin_rows(job: Job, consequence: str) -> None:
    """Count and name the reference's thin rows. `consequence` follows "such rows"."""
    reference = job.reference
    if reference.compared.is_complete or not (thin := thin_rows(reference.compared)).any():
        return
    rows = np.flatnonzero(thin)
    named = listing([str(reference.ids[row]) for row in rows[:_NAMED].tolist()], _NAMED)
    job.notes.add(
        f"{plural(len(rows), 'thin row' if job.right is None else 'thin reference row')}, with "
        f"under half of the usual cells: {named}{', ...' * (len(rows) > _NAMED)}. Such rows "
        f"{consequence}; {argument('min_compared', 0)} admits them"
    )
