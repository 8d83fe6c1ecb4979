"""Leaving out the columns that would keep Mahalanobis distance from inverting its covariance."""

from dissim_cli.drafting.columns import WIDE
from dissim_cli.drafting.guess import Groups, Guess, Trial, ignored
from dissim_cli.errors import InputError, Notes
from dissim_cli.schema.model import IGNORE

MAHALANOBIS = "mahalanobis"
_LEFT_OUT = ignored("it follows from the columns before it, or there are too few complete rows")


def invertible(trial: Trial, groups: Groups) -> Groups:
    """Earlier columns are kept. The measure itself is tried on each choice of columns."""
    from dissim_cli.jobs.job import Inputs, prepare

    guesses: dict[int, Guess] = {at: guess for members, guess in groups for at in members}
    compared = [at for at in sorted(guesses) if guesses[at].is_compared]
    headers = trial.table.headers

    def fit(positions: list[int]) -> None:
        columns = dict.fromkeys(headers, IGNORE)
        columns |= {headers[at]: guesses[at].entry() for at in positions}
        csv = {"decimal": trial.decimal, "blank_rows": "skip"}
        schema = {"measure": MAHALANOBIS, "csv": csv, "columns": columns}
        prepare(Inputs(trial.table, schema), Notes())

    def extended(kept: list[int], more: list[int]) -> list[int]:
        try:
            fit(kept + more)
        except InputError:
            is_last_chance = not kept and more == compared[-1:]
            if len(more) > WIDE or is_last_chance:
                raise
            if len(more) == 1:
                return kept
            half = len(more) // 2
            return extended(extended(kept, more[:half]), more[half:])
        return kept + more

    dropped = set(compared) - set(extended([], compared))
    remaining = [([at for at in members if at not in dropped], guess) for members, guess in groups]
    return [group for group in [*remaining, (sorted(dropped), _LEFT_OUT)] if group[0]]
