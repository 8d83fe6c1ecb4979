"""The check for rows of DATA that are also in the reference."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from dissim_cli.analysis.checks import requirements
from dissim_cli.analysis.checks.columns import held_constant
from dissim_cli.analysis.checks.context import Context
from dissim_cli.analysis.checks.keys import possible_keys, require_no_hidden_matches
from dissim_cli.analysis.checks.matching import Closest, outcome_of_rows, pair_findings
from dissim_cli.analysis.checks.outcome import Outcome
from dissim_cli.analysis.checks.phrases import SHOWN, percent
from dissim_cli.analysis.checks.rounding import equal_when_rounded, rounded_columns
from dissim_cli.arrays import Ints
from dissim_cli.jobs.ids import Ids
from dissim_cli.schema.checks import Leaks
from dissim_cli.tables import arrow
from dissim_cli.text import listing, number


def evaluate(check: Leaks, context: Context) -> Outcome:
    job, matcher = context.job, context.matcher
    requirements.require_equal_rows_at_zero(check, job)
    reference = requirements.require_reference(check, job)
    keys = possible_keys(job)
    requirements.require_shared_labels(check, job.left, reference, exempt=keys)
    requirements.require_filled_alike(check, job.left, reference)
    context.note_thin_rows(job)
    rounded = rounded_columns(job)

    def match(ignored: Collection[str]) -> tuple[Closest, Closest]:
        """As the cells stand, and once they are rounded."""
        left, right = (held_constant(table, ignored, reference) for table in (job.left, reference))
        plain = matcher.matches(job.config, left, right, check.within)
        if not rounded:
            return plain, plain
        equals = np.where(matcher.can_match(left), equal_when_rounded(job, rounded, ignored), -1)
        return plain, plain.or_nearer(Closest.at_zero(equals))

    plain, closest = match(())
    namesakes = _same_ids(job.data.ids, job.reference.ids) if check.ids else None
    by_id = (
        np.zeros(job.data.rows, bool) if namesakes is None else (namesakes >= 0) & ~closest.found
    )
    leaked, by_rounding = closest.found | by_id, closest.values < plain.values
    require_no_hidden_matches(check, job, keys, leaked, lambda keys: match(keys)[1].found)

    rows = np.flatnonzero(leaked)
    relations = dict.fromkeys(np.flatnonzero(by_rounding)[:SHOWN].tolist(), "rounds to the same as")
    relations |= dict.fromkeys(np.flatnonzero(by_id)[:SHOWN].tolist(), "has the ID of")
    if namesakes is not None:
        closest = replace(closest, rows=np.where(by_id, namesakes, closest.rows))
    findings = pair_findings(job.data, job.reference, rows, closest, relations=relations)
    names = list(dict.fromkeys(column.name for column in rounded))
    if by_rounding.any():
        findings.append(f"compared at the coarser table's precision: {listing(names)}")
    if by_id.any():
        findings.append("if both tables may hold an ID: leaks: {ids: false}")

    what = f"within {number(check.within)} of a reference row" + ", or with its ID" * bool(
        by_id.any()
    )
    outcome = outcome_of_rows(check, job.data, rows, what, findings)
    rate = float(matcher.matches(job.config, reference, None, check.within).found.mean())
    may_be_chance = 0 < len(rows) / job.data.rows <= rate and not by_id.any()
    return replace(
        outcome,
        message=f"{outcome.message}; the reference's own duplicate rate is {percent(rate)}"
        + ", so this many may be chance" * may_be_chance,
        extra=outcome.extra
        | {"reference_duplicate_rate": rate, "by_id_alone": int(by_id.sum()), "rounded": names},
    )


def _same_ids(mine: Ids, theirs: Ids) -> Ints | None:
    """For each row, the reference's row with its ID, or -1. None if the IDs say nothing."""
    if mine.are_row_numbers or theirs.are_row_numbers or all(map(_only_number, (mine, theirs))):
        return None
    return mine.rows_in(theirs)


def _only_number(ids: Ids) -> bool:
    """Whether they count the rows from 0 or from 1, in any order."""
    if isinstance(ids.index, range):
        return True
    places = pc.index_in(
        ids.texts, value_set=arrow.from_numpy(np.arange(ids.count + 1)).cast(ids.texts.type)
    )
    if places.null_count:
        return False
    return bool(pc.max(places).as_py() - pc.min(places).as_py() == ids.count - 1)
