"""The check that no column lacks too many cells."""

import numpy as np

from dissim_cli.analysis.checks.context import Context
from dissim_cli.analysis.checks.outcome import Outcome
from dissim_cli.analysis.checks.phrases import SHOWN, capped, count_and_share, some_rows
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.schema.checks import Missing
from dissim_cli.text import quote


def evaluate(check: Missing, context: Context) -> Outcome:
    data = context.job.data
    counts = missing_counts(data.attributes)
    if check.columns:
        names = [data.attribute_named(name, "the check `missing`") for name in check.columns]
        counts = {name: counts[name] for name in names}
    allowed = int(check.max.of(data.rows))
    over = [name for name, count in counts.items() if count > allowed]
    findings = [
        f"{quote(name)}: {count_and_share(counts[name], 'cell', data.rows)}, in "
        + some_rows(data, np.flatnonzero(~data.attributes.column(name).observed))
        for name in over[:SHOWN]
    ]
    worst = max(counts, key=counts.__getitem__)
    most = f"{quote(worst)} lacks the most, {count_and_share(counts[worst], 'cell', data.rows)}"
    return Outcome(
        check.kind,
        not over,
        counts[worst],
        f"{most if counts[worst] else 'no cell is missing'}; a column may lack {check.max}",
        capped(findings, len(over)),
        {"share": counts[worst] / data.rows, "columns": over},
    )


def missing_counts(table: EncodedTable) -> dict[str, int]:
    counts = dict.fromkeys(table.names, 0)
    for block in table.blocks:
        if not block.is_complete:
            lacking = table.rows - block.observed.sum(axis=1)
            counts.update(zip(block.names, lacking.tolist(), strict=True))
    return counts
