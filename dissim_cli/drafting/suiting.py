"""Making a whole table's guesses run under one measure."""

from collections.abc import Sequence
from typing import Any

from dissim_cli.drafting.covariance import MAHALANOBIS, invertible
from dissim_cli.drafting.guess import Groups, Guess, Trial
from dissim_cli.drafting.measures import entries_for, what_it_reads
from dissim_cli.errors import refusal
from dissim_cli.measuring.record import Measure
from dissim_cli.wording import argument


def suit(trial: Trial, measure: Measure, groups: Groups) -> Groups:
    """Where every column would be ignored, any that can be compared is."""

    def suited(groups: Groups) -> Groups:
        return [(members, _suited(trial, measure, members, guess)) for members, guess in groups]

    def revived(groups: Groups) -> Groups:
        return [(members, _otherwise(trial, members, guess)) for members, guess in groups]

    found = suited(groups)
    if not _compares_any(found):
        found = suited(revived(groups))
    if not _compares_any(found):
        found = revived(found)
    if not _compares_any(found):
        raise refusal(
            f"it has no column that {measure.name} can compare.",
            *[f"leave out {argument('measure')}"] * (measure.takes is not None),
            where=trial.table.source.where(),
        )
    return invertible(trial, found) if measure.name == MAHALANOBIS else found


def _suited(trial: Trial, measure: Measure, members: list[int], guess: Guess) -> Guess:
    *tried, last = entries_for(measure, guess)
    if guess.numbers:  # a sample shows how they are spelt, and a sparse table stays sparse
        members = members[next(trial.table.batches(len(members)))]
    return trial.first_confirmed(tried, members) or last


def _compares_any(groups: Groups) -> bool:
    return any(guess.is_compared for _, guess in groups)


def _otherwise(trial: Trial, members: list[int], guess: Guess) -> Guess:
    if guess.otherwise is None or not trial.confirms(guess.otherwise, members):
        return guess
    return guess.otherwise.adding({}, "compared for want of a better column")


def measure_setting(measure: Measure, guesses: Sequence[Guess]) -> tuple[Any, list[str]]:
    """The schema's `measure`, and what to know about it."""
    if "pseudocount" in measure.options and any(g.numbers and g.numbers.has_zeros for g in guesses):
        doubt = "0 has no logarithm, so 1 is added to every cell; for shares choose far less"
        return {"name": measure.name, "pseudocount": 1}, [doubt]
    if measure.dissimilarity is None:
        return measure.name, ["a similarity only, which each command has to ask for"]
    is_unscaled = measure.default_scale == "none" and measure.name != MAHALANOBIS
    if is_unscaled and what_it_reads(measure) in ("numbers", "anything"):
        return measure.name, ["columns are not scaled; if their units differ, add scale: zscore"]
    return measure.name, []
