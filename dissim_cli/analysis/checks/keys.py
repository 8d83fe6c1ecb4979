"""Columns that may be keys. A key differs in every row, so comparing it hides every match."""

from collections.abc import Callable, Collection
from itertools import compress

import numpy as np

from dissim_cli.analysis.checks.columns import without
from dissim_cli.analysis.checks.requirements import cannot
from dissim_cli.arrays import Floats, Mask
from dissim_cli.attributes.labels import Labels
from dissim_cli.attributes.types.nominal import Nominal
from dissim_cli.attributes.types.numeric import Numeric
from dissim_cli.attributes.types.ordinal import Grades
from dissim_cli.blocks.table import equal_rows
from dissim_cli.jobs.dataset import ParsedRun
from dissim_cli.jobs.job import Job
from dissim_cli.schema.checks import Duplicates, Leaks
from dissim_cli.text import listing, plural, yaml_entry

LEAST_ROWS = 100


def possible_keys(job: Job) -> list[str]:
    """The compared columns of whole numbers or labels that repeat no value in either table."""
    tables = [job.data] if job.right is None else [job.data, job.reference]
    if max(table.rows for table in tables) < LEAST_ROWS:
        return []
    keys: list[str] = []
    for runs in zip(*(table.runs for table in tables), strict=True):
        distinct = np.array([_unrepeated(run) for run in runs])
        is_key = (distinct.min(axis=0) > 0) & (distinct.max(axis=0) >= LEAST_ROWS)
        keys += compress(runs[0].field.names, is_key)
    compared = set(job.left.names)
    return [name for name in keys if name in compared]


def _unrepeated(run: ParsedRun) -> list[int]:
    """For each column: how many cells it has if they are whole and all differ, or else 0."""
    counts = [0] * len(run.field.names)
    if (cells := _as_numbers(run)) is None:
        return counts
    # The first rows rule out nearly every column, and spare sorting it.
    head = np.sort(cells[:, : 10 * LEAST_ROWS])
    hopeful = ~((head % 1 > 0).any(axis=1) | (head[:, 1:] == head[:, :-1]).any(axis=1))
    for at in np.flatnonzero(hopeful).tolist():
        values = cells[at][~np.isnan(cells[at])]
        if not (values % 1).any() and len(np.unique(values)) == len(values):
            counts[at] = len(values)
    return counts


def _as_numbers(run: ParsedRun) -> Floats | None:
    if isinstance(run.attribute, Numeric) and isinstance(run.cells, np.ndarray):
        return run.cells
    if isinstance(run.attribute, Nominal) and isinstance(run.cells, Labels):
        return np.where(run.cells.codes < 0, np.nan, run.cells.codes)[None]
    return run.cells.values[None] if isinstance(run.cells, Grades) else None


def require_no_hidden_matches(
    check: Duplicates | Leaks,
    job: Job,
    keys: Collection[str],
    matched: Mask,
    match_without: Callable[[Collection[str]], Mask],
) -> None:
    if check.allow_keys or not keys or len(keys) == job.left.width:
        return
    if len(keys) > 1:
        # Several such columns are more likely measurements, unless the others tell rows apart.
        (groups,) = equal_rows(without(job.reference.compared, keys))
        if int(groups.max()) + 1 < len(groups) / 4:
            return
    if hidden := int((match_without(keys) & ~matched).sum()):
        name = next(iter(keys))
        raise cannot(
            check,
            f"{listing(list(keys))} repeats no value, as a key does, and alone keeps "
            f"{plural(hidden, 'row')} from matching",
            *[yaml_entry("id", name)] * (job.schema.settings.id is None),
            yaml_entry(name, "ignore"),
            f"if it is a measurement: {yaml_entry(check.kind, {'allow_keys': True})}",
        )
