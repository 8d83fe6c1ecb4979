"""Checks with limits that another sample like the table would pass against it."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, Context, Decimal

import numpy as np

from dissim_cli.analysis.checks.columns import without
from dissim_cli.analysis.checks.drift.check import LEAST_ROWS
from dissim_cli.analysis.checks.keys import possible_keys
from dissim_cli.analysis.checks.missing import missing_counts
from dissim_cli.analysis.checks.values import values_of
from dissim_cli.blocks.table import EncodedTable, equal_rows
from dissim_cli.drafting.document import DraftedCheck
from dissim_cli.jobs.job import Job
from dissim_cli.text import listing, plural, quote

_MOST_LISTED = 50
_WIDEST = 1000
"""A wider table gets no check that would look at each column to be drafted."""
_TWO_DIGITS_UP = Context(prec=2, rounding=ROUND_CEILING)


def draft_checks(job: Job) -> list[DraftedCheck]:
    checks = [_rows(job.data.rows), *_missing(job), *_unseen(job), *_matches(job)]
    if job.data.rows >= LEAST_ROWS:
        checks.append(DraftedCheck("drift", {"alpha": 0.01, "tolerance": "1%"}))
    return checks


def _limit(count: int, rows: int, together: int = 1) -> str | None:
    """The share that another sample stays under, where this one has `count` rows of some kind.

    `together` rows come at a time. None for a limit so high that it would stop nothing.
    """
    # The root of any count varies by about 1/2, so 2.3 is over three deviations of a difference.
    share = together * (math.sqrt(count / together + 3 / 8) + 2.3) ** 2 / rows
    return f"{_TWO_DIGITS_UP.normalize(Decimal(100 * share)):f}%" if share < 0.95 else None


def _rows(rows: int) -> DraftedCheck:
    lost = min(max(0.05, 3 * math.sqrt(2 / rows)), 0.5)
    comment = f"of the reference's rows, {rows:,} here; lower it for a test set or a small batch"
    return DraftedCheck("rows", {"min": f"{math.floor(100 * (1 - lost) + 1e-9)}%"}, comment)


def _missing(job: Job) -> Iterator[DraftedCheck]:
    counts, rows = missing_counts(job.data.attributes), job.data.rows
    worst = max(counts, key=counts.__getitem__)
    if limit := _limit(counts[worst], rows):
        found = f"{quote(worst)} lacks {counts[worst]:,}" if counts[worst] else "none is missing"
        yield DraftedCheck("missing", {"max": limit}, f"in any one column; here {found}")
    complete = [name for name, count in counts.items() if not count]
    if counts[worst] and 0 < len(complete) <= _MOST_LISTED and (limit := _limit(0, rows)):
        yield DraftedCheck("missing", {"max": limit, "columns": complete})


def _unseen(job: Job) -> Iterator[DraftedCheck]:
    if job.data.attributes.width > _WIDEST:
        return
    alone = np.zeros(job.data.rows, bool)
    for name in job.data.names:
        for values in values_of(job, name):
            alone |= values.held_once()
    if limit := _limit(count := int(alone.sum()), job.data.rows):
        comment = f"a label or an extreme of its own is in {plural(count, 'row')} here"
        yield DraftedCheck("unseen", {"max": limit}, comment)


def _matches(job: Job) -> Iterator[DraftedCheck]:
    """A row of another sample has an equal in this one about as often as this one's own rows do."""
    if not job.config.measure.zero_diagonal:
        return
    table, count = job.left, _repeated(job.left)
    limit = _limit(count, table.rows, together=2) if count or _may_repeat(table) else 0
    if limit is None:
        return
    comment = f"{plural(count, 'row')} with an equal here"
    if keys := possible_keys(job):
        comment += f"; if {listing(keys, 3)} is a measurement and no key, add allow_keys: true"
    yield DraftedCheck("duplicates", {"max": limit}, comment)
    has_ids = not job.data.ids.are_row_numbers
    yield DraftedCheck(
        "leaks", {"max": limit}, "a shared ID counts too, unless ids: false" * has_ids
    )


def _repeated(table: EncodedTable) -> int:
    (groups,) = equal_rows(table)
    return int((np.bincount(groups)[groups] > 1).sum())


def _may_repeat(table: EncodedTable) -> bool:
    """Whether rows that all differ may do so by luck, as two columns alone keep some apart."""
    if table.width > _WIDEST:
        return False
    distinct = {column.name: len(np.unique(column.identity())) for column in table.columns()}
    finest = sorted(distinct, key=distinct.__getitem__)[-2:]
    if distinct[finest[-1]] == table.rows >= LEAST_ROWS:
        return False
    return table.width <= 2 or _repeated(without(table, finest)) > 0
