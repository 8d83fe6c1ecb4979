"""Judging columns of numbers together, where they are one kind of measurement.

One species may happen to be counted only as 0 or 1, and one gene of thousands may be constant.
Alone they would pass for a binary and for nothing, which would distort the comparison.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dissim_cli.arrays import Mask
from dissim_cli.attributes.numbers import blank_cells
from dissim_cli.attributes.statistics import filled
from dissim_cli.attributes.tallies import blanks_may_be_zeros
from dissim_cli.drafting.binaries import declaring_blanks, guess_binary
from dissim_cli.drafting.guess import Guess
from dissim_cli.drafting.measures import Reads
from dissim_cli.drafting.sentinels import are_suspect, find_sentinels
from dissim_cli.drafting.survey import Survey
from dissim_cli.text import listing

COUNTS = "counts or covers, it seems, so none is a binary"
_LEAST_ZEROS, _LEAST_COVERS = 0.25, 20


def with_shared_sentinels(survey: Survey, positions: list[int]) -> Survey:
    """The survey again, if some number is far from the values of every column."""
    numbers, trial = survey.holds_numbers, survey.trial
    suspects = np.flatnonzero(suspect_columns(survey)).tolist()
    if not suspects:
        return survey
    sample = suspects[next(trial.table.batches(len(suspects)))]
    values = trial.numbers(sample, survey.facts(numbers).as_type("numeric"))
    assert values is not None
    ends = np.concatenate([survey.lows[numbers], survey.highs[numbers]])
    found, _ = find_sentinels(filled(np.concatenate([values.ravel(), ends])))
    found = {value: count for value, count in found.items() if value < 0 or count > 2}
    return Survey(trial, positions, dict.fromkeys(found, 0)) if found else survey


def suspect_columns(survey: Survey) -> Mask:
    """Those whose least or greatest value looks like a sentinel."""
    is_suspect = (are_suspect(survey.lows) & (survey.lows < -9)) | are_suspect(survey.highs)
    return np.asarray(survey.holds_numbers & is_suspect)


def pool(
    survey: Survey, columns: Mask, reads: Reads, is_wide: bool, others: int
) -> Iterator[tuple[Mask, Guess]]:
    """Groups of the columns, each with its guess. `others` counts the compared columns beside."""
    amounts = columns & ~(survey.lows < 0)
    larger = amounts & (survey.filled > 0) & ~survey.binary
    if larger.any() and (guess := _as_counts(survey, amounts, larger, reads, others)):
        yield amounts, guess
        columns = columns & ~amounts
    elif reads == "labels" and (larger & survey.whole).any():
        yield amounts & survey.whole, survey.facts(amounts & survey.whole).as_type("numeric")
        columns = columns & ~(amounts & survey.whole)
    if not is_wide:
        return
    binaries = columns & (survey.binary | (survey.filled == 0))
    if (rest := columns & ~binaries).any() and survey.whole[rest].all():
        binaries, rest = binaries & False, columns  # as are genotypes of 0, 1 and 2
    if survey.filled[binaries].any():
        yield binaries, _as_binaries(survey, binaries)
    else:
        rest = columns
    for part in (rest & ~(survey.lows < 0), rest & (survey.lows < 0)):
        if part.any():
            yield part, _as_numbers(survey, part)


def _as_counts(
    survey: Survey, columns: Mask, larger: Mask, reads: Reads, others: int
) -> Guess | None:
    facts, has_zeros = survey.facts(columns), survey.zeros > 0
    is_most = columns.sum() >= max(3, 2 * others)
    if (is_most or reads in ("amounts", "presences")) and _blanks_are_zeros(survey, columns):
        doubt = "counts with blanks for 0, it seems; else remove `absent`"
        facts = replace(facts, options={"absent": ""}, doubts=[doubt], has_zeros=True)
        return facts.as_type("numeric")
    sparse = int((larger & has_zeros).sum())
    are_presences = reads == "presences" and sparse >= (larger.sum() / 2 if others else 1)
    if reads == "amounts" or are_presences:
        doubts = []
    elif (
        is_most
        and (facts.whole or columns.sum() >= _LEAST_COVERS)
        and sparse >= max(2, 0.6 * larger.sum(), 0.15 * columns.sum())
        and survey.zeros[larger].sum() >= _LEAST_ZEROS * survey.filled[larger].sum()
    ):
        doubts = [COUNTS]
    else:
        return None
    full = np.flatnonzero(columns & ~has_zeros & (survey.filled > 0))
    if 0 < len(full) <= columns.sum() / 4:
        names = listing([survey.trial.table.headers[at] for at in full[:1000]], 3)
        facts = replace(facts, doubts=[f"no 0 in {names}; ignore any column that is no count"])
    return facts.as_type("numeric", *doubts)


def _blanks_are_zeros(survey: Survey, columns: Mask) -> bool:
    trial, facts = survey.trial, survey.facts(columns)
    if facts.has_zeros or not (trial.table.source.is_text and survey.blanks[columns].any()):
        return False
    positions, guess = np.flatnonzero(columns).tolist(), facts.as_type("numeric")
    values = trial.numbers(positions, guess)
    return values is not None and blanks_may_be_zeros(
        values, blank_cells(trial.field(guess, positions))
    )


def _as_binaries(survey: Survey, columns: Mask) -> Guess:
    share = 1 - survey.zeros[columns].sum() / survey.filled[columns].sum()
    binary = guess_binary(float(share), bool(survey.blanks[columns].any()))
    guess = survey.facts(columns).as_type(binary.type, *binary.doubts, **binary.options)
    positions = np.flatnonzero(columns).tolist()
    confirmed = survey.trial.first_confirmed([guess, declaring_blanks(guess)], positions)
    return confirmed or _as_numbers(survey, columns)


def _as_numbers(survey: Survey, columns: Mask) -> Guess:
    facts = survey.facts(columns)
    are_few = facts.whole and not (survey.highs[columns] > 10).any() and not facts.has_negatives
    doubt = "small whole numbers; if they are codes: nominal, or ordinal"
    return facts.as_type("numeric", *[doubt] * are_few)
