"""A guess for every column of a table."""

from dataclasses import replace

import numpy as np

from dissim_cli.arrays import Mask
from dissim_cli.drafting.column import (
    EXACT_INTEGERS,
    DecimalInDoubtError,
    guess_column,
    guess_like_columns,
)
from dissim_cli.drafting.guess import Groups, Guess, Trial
from dissim_cli.drafting.labels import Tally
from dissim_cli.drafting.measures import Reads
from dissim_cli.drafting.pools import pool, suspect_columns, with_shared_sentinels
from dissim_cli.drafting.roles import role_of
from dissim_cli.drafting.siblings import with_shared_levels, with_shared_markers
from dissim_cli.drafting.survey import Survey, like_labels

WIDE = 100
"""With more columns of numbers than this, or of labels, they are judged together."""


def guess_columns(trial: Trial, positions: list[int], reads: Reads) -> Groups:
    survey = Survey(trial, positions)
    if survey.is_decimal_in_doubt:
        raise DecimalInDoubtError
    if is_wide := survey.holds_numbers.sum() > WIDE:
        survey = with_shared_sentinels(survey, positions)
    holds_numbers = survey.holds_numbers.tolist()
    labels = _of_labels(trial, [at for at in positions if not holds_numbers[at]], positions[0])
    alone = _standing_out(survey, positions[0]) if is_wide else survey.holds_numbers
    guesses = {at: guess_column(trial, at, True) for at in np.flatnonzero(alone).tolist()}

    poolable = survey.holds_numbers.copy()
    poolable[[at for at, guess in guesses.items() if not _is_poolable(guess, reads)]] = False
    others = sum(len(at) for at, guess in labels if guess.is_compared and not guess.could_be_id)
    groups: Groups = []
    for columns, guess in pool(survey, poolable, reads, bool(is_wide), others):
        groups.append((np.flatnonzero(columns).tolist(), guess))
        alone = alone & ~columns
    return groups + [([at], guesses[at]) for at in np.flatnonzero(alone).tolist()] + labels


def _standing_out(survey: Survey, first: int) -> Mask:
    """The columns of a wide table that may be more than one measurement among many."""
    headers, varied = survey.trial.table.headers, np.flatnonzero(~survey.binary)
    chosen = survey.whole & (survey.highs >= EXACT_INTEGERS)
    if survey.trial.table.rows >= 10:  # with fewer, chance alone makes a value lie far off
        chosen |= suspect_columns(survey)
    chosen[[first, *(at for at in varied.tolist() if role_of(headers[at]))]] = True
    return np.asarray(chosen & survey.holds_numbers)


def _is_poolable(guess: Guess, reads: Reads) -> bool:
    if guess.numbers is None or not guess.numbers.is_amount:
        return False
    if reads in ("amounts", "presences"):
        return not guess.numbers.keeping_counts().sentinels
    return all(value > 0 and count == 1 for value, count in guess.numbers.sentinels.items())


def _of_labels(trial: Trial, positions: list[int], first: int) -> Groups:
    if len(positions) <= WIDE:
        return with_shared_levels([([at], guess_column(trial, at, False)) for at in positions])
    headers = trial.table.headers
    groups: Groups = []
    alike = [at for at in positions if at != first and not role_of(headers[at])]
    for members, counts in like_labels(trial, alike):
        tally = replace(Tally.of(counts.items(), counts.total()), is_one_of_many=True)
        if guess := guess_like_columns(trial, members, tally):
            groups.append((members, guess))
    judged = {at for members, _ in groups for at in members}
    groups += [([at], guess_column(trial, at, False)) for at in positions if at not in judged]
    return with_shared_markers(with_shared_levels(groups))
