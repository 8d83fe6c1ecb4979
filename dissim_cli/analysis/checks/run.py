"""Running a schema's checks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from dissim_cli.analysis.checks import (
    duplicates,
    leaks,
    memorization,
    missing,
    outliers,
    rows,
    statistic,
    unseen,
)
from dissim_cli.analysis.checks.context import Context
from dissim_cli.analysis.checks.drift import check as drift
from dissim_cli.analysis.checks.outcome import Outcome, Verdict
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import InputError, Notes, refusal
from dissim_cli.jobs.job import Inputs, Job, prepare
from dissim_cli.jobs.thin import require_share
from dissim_cli.schema import checks as options
from dissim_cli.schema.model import Schema
from dissim_cli.tables.opening import TableSource
from dissim_cli.text import listing, quote
from dissim_cli.wording import argument

_EVALUATORS: dict[type[options.Check], Callable[[Any, Context], Outcome]] = {
    options.Rows: rows.evaluate,
    options.Missing: missing.evaluate,
    options.Unseen: unseen.evaluate,
    options.Duplicates: duplicates.evaluate,
    options.Leaks: leaks.evaluate,
    options.Outliers: outliers.evaluate,
    options.Drift: drift.evaluate,
    options.Memorization: memorization.evaluate,
    options.Statistic: statistic.evaluate,
}


def run_checks(
    inputs: Inputs,
    engine: Engine,
    notes: Notes,
    holdout: TableSource | None = None,
    only: Sequence[str] = (),
    seed: int = 0,
    min_compared: float | None = None,
) -> Verdict:
    """A check that cannot be evaluated stops no other; see `Verdict.require_evaluated`."""
    require_share(min_compared)
    schema = inputs.load_schema()
    checks = _choose_checks(schema, only)
    job = prepare(replace(inputs, schema=schema), notes)
    outcomes = Checker(job, checks, engine, holdout, seed, min_compared).run()
    return Verdict(outcomes, job.provenance(), list(notes))


def _choose_checks(schema: Schema, only: Sequence[str]) -> list[options.Check]:
    if not schema.checks:
        raise refusal(
            "the schema lists no checks.",
            "checks: [duplicates: {max: 0}, missing: {max: 5%}]",
            where=schema.document.where(),
        )
    kinds = list(dict.fromkeys(check.kind for check in schema.checks))
    for name in only:
        if name not in kinds:
            raise refusal(
                f"{argument('only')} names {quote(name)}, "
                f"and the schema's checks are {listing(kinds)}."
            )
    return [check for check in schema.checks if not only or check.kind in only]


class Checker:
    def __init__(
        self,
        job: Job,
        checks: Sequence[options.Check],
        engine: Engine,
        holdout: TableSource | None = None,
        seed: int = 0,
        min_compared: float | None = None,
    ) -> None:
        held_out = None
        if holdout is not None:
            job, table = job.meeting(holdout)
            held_out = job.fitted.read(table, job.notes, beside=job.data)
        self._checks = checks
        self._context = Context(job, engine, held_out, seed, min_compared)

    def run(self) -> list[Outcome]:
        outcomes = []
        for check in self._checks:
            try:
                outcomes.append(self._evaluate(check))
            except InputError as error:
                outcomes.append(
                    Outcome.of_error(check.kind, error, self._context.job.notes.wording)
                )
        return outcomes

    def _evaluate(self, check: options.Check) -> Outcome:
        """Raises `InputError` if the check cannot be evaluated."""
        return replace(_EVALUATORS[type(check)](check, self._context), level=check.level)
