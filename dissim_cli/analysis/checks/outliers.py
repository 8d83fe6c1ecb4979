"""The check for rows that lie far from every other."""

import numpy as np

from dissim_cli.analysis.checks.context import Context
from dissim_cli.analysis.checks.matching import outcome_of_rows, pair_findings
from dissim_cli.analysis.checks.outcome import Outcome
from dissim_cli.analysis.checks.phrases import SHOWN
from dissim_cli.analysis.checks.requirements import cannot, require_shared_labels
from dissim_cli.schema.checks import Outliers
from dissim_cli.search.request import inclusive
from dissim_cli.text import number, quote


def evaluate(check: Outliers, context: Context) -> Outcome:
    job = context.job
    if job.right is not None:
        require_shared_labels(check, job.left, job.right)
    elif job.data.rows < 2:
        raise cannot(check, "there is only one row")
    context.note_thin_rows(job)
    closest = context.nearest

    # Gower caps each term at 1, which would let one absurd value pass.
    absurd, remarks = np.zeros(job.data.rows, bool), dict[int, str]()
    for block in job.left.blocks:
        if block.far_outside is not None:
            absurd |= (in_block := block.far_outside.any(axis=0))
            for row in np.flatnonzero(in_block)[:SHOWN].tolist():
                name = block.names[int(block.far_outside[:, row].argmax())]
                cell = quote(job.data.cell(name, row))
                remarks[row] = f"; {quote(name)} is {cell}, far outside the reference's range"

    rows = np.flatnonzero(absurd | (closest.values > inclusive(check.beyond)))
    others = "other" if job.right is None else "reference"
    what = f"farther than {number(check.beyond)} from every {others} row"
    what += ", or far out of range" * bool(remarks)
    findings = pair_findings(job.data, job.reference, rows, closest, remarks)
    return outcome_of_rows(check, job.data, rows, what, findings)
