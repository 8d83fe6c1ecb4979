"""Evaluating each kind of check."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from dissim_cli.analysis.checks.drift import MOST_ROWS, run_drift_test
from dissim_cli.analysis.checks.outcome import SHOWN, Outcome, Verdict, capped
from dissim_cli.analysis.checks.passes import Closest, Passes
from dissim_cli.analysis.checks.requirements import require_evaluable, unshared_labels
from dissim_cli.arrays import Ints, Mask
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes, Problems, refusal
from dissim_cli.jobs.dataset import Dataset
from dissim_cli.jobs.job import Inputs, Job, prepare
from dissim_cli.schema import checks as options
from dissim_cli.schema.model import Schema
from dissim_cli.schema.reading import read_table
from dissim_cli.search.request import inclusive
from dissim_cli.tables.opening import TableSource
from dissim_cli.text import figure, listing, number, plural, quote, suggestion
from dissim_cli.wording import argument


def run_checks(
    inputs: Inputs,
    holdout: TableSource | None,
    only: Sequence[str],
    seed: int,
    engine: Engine,
    notes: Notes,
) -> Verdict:
    schema = inputs.load_schema()
    checks = _choose_checks(schema, only)
    job = prepare(replace(inputs, schema=schema), notes)
    return Verdict(Checker(job, checks, engine, holdout, seed).run(), job.provenance(), list(notes))


def _choose_checks(schema: Schema, only: Sequence[str]) -> list[options.Check]:
    if not schema.checks:
        fix = "checks: [duplicates: {max: 0}, missing: {max: 5%}]"
        raise refusal("the schema lists no checks.", fix, where=schema.document.where())
    kinds = list(dict.fromkeys(check.kind for check in schema.checks))
    for name in only:
        if name not in kinds:
            raise refusal(
                f"{argument('only')} names {quote(name)}, "
                f"and the schema's checks are {listing(kinds)}."
            )
    return [check for check in schema.checks if not only or check.kind in only]


class Checker:
    """Has a method for each kind of check, named after it."""

    def __init__(
        self,
        job: Job,
        checks: Sequence[options.Check],
        engine: Engine,
        holdout: TableSource | None = None,
        seed: int = 0,
    ) -> None:
        if holdout is not None:
            holdout = read_table(holdout, job.schema)
            job = job.with_columns_of(holdout)
        self._job, self._checks, self._engine, self._seed = job, checks, engine, seed
        self._holdout = (
            None
            if holdout is None
            else job.fitted.read(holdout, job.notes, beside=job.data).compared
        )
        self._passes = Passes(job, engine)

    def run(self) -> list[Outcome]:
        problems = Problems()
        for check in self._checks:
            with problems.gather():
                require_evaluable(check, self._job, self._holdout)
        problems.raise_any()
        return [self.evaluate(check) for check in self._checks]

    def evaluate(self, check: options.Check) -> Outcome:
        require_evaluable(check, self._job, self._holdout)
        outcome: Outcome = getattr(self, check.kind)(check)
        return outcome

    def duplicates(self, check: options.Duplicates) -> Outcome:
        closest = self._passes.closest("data", strict=True, within=check.within)
        what = f"within {number(check.within)} of another row"
        return self._of_rows(
            check, closest.values <= inclusive(check.within), what, closest, self._job.data
        )

    def leaks(self, check: options.Leaks) -> Outcome:
        job, bound = self._job, inclusive(check.within)
        closest = self._passes.closest("across", strict=True, within=check.within)
        outcome = self._of_rows(
            check,
            closest.values <= bound,
            f"within {number(check.within)} of a reference row",
            closest,
            job.reference,
        )
        own = self._passes.closest("reference", strict=True, within=check.within).values <= bound
        rate = float(own.mean())
        return replace(
            outcome,
            message=f"{outcome.message}; the reference's own duplicate rate is {_percent(rate)}"
            + ", so this many may be chance" * (0 < outcome.extra["share"] <= rate),
            extra=outcome.extra | {"reference_duplicate_rate": rate},
        )

    def outliers(self, check: options.Outliers) -> Outcome:
        closest = self._passes.closest(self._passes.own)
        far, remarks = closest.values > inclusive(check.beyond), dict[int, str]()
        for column in EncodedTable(
            b for b in self._job.left.blocks if b.far_outside is not None
        ).columns():
            if column.far_outside is not None and column.far_outside.any():
                far |= column.far_outside[0]
                remark = f"; {quote(column.name)} is far outside the reference's range"
                remarks |= dict.fromkeys(
                    np.flatnonzero(column.far_outside)[:SHOWN].tolist(), remark
                )
        others = "other" if self._job.right is None else "reference"
        what = f"farther than {number(check.beyond)} from every {others} row"
        what += ", or far out of range" * bool(remarks)
        return self._of_rows(check, far, what, closest, self._job.reference, remarks)

    def memorization(self, check: options.Memorization) -> Outcome:
        job, random = self._job, np.random.default_rng(self._seed)
        assert job.right is not None and self._holdout is not None
        size = min(job.reference.rows, self._holdout.rows)
        kept, held = (
            np.sort(random.permutation(table.rows)[:size]) for table in (job.right, self._holdout)
        )
        if size == job.reference.rows:
            trained = self._passes.closest("across", strict=True)
        else:
            trained = self._passes.search(job.left, job.right.take(kept), strict=True)
        untrained = self._passes.search(job.left, self._holdout.take(held), strict=True)
        tied = np.isclose(trained.values, untrained.values, rtol=1e-12, atol=0)
        nearer = (trained.values < untrained.values) & ~tied
        count = float(nearer.sum() + tied.sum() / 2)
        rows = np.flatnonzero(nearer)
        rows = rows[np.argsort(trained.values[rows], kind="stable")]
        trained = Closest(np.where(trained.rows < 0, -1, kept[trained.rows]), trained.values)
        return Outcome(
            check.kind,
            check.max.admits(count, job.data.rows),
            count / job.data.rows,
            f"{_percent(count / job.data.rows)} of rows are nearer to the reference than to the "
            f"holdout, each taken at {plural(size, 'row')}; at most {check.max} may be",
            self._findings(rows, trained, job.reference, {}),
            {"rows": self._ids(rows)},
        )

    def missing(self, check: options.Missing) -> Outcome:
        data = self._job.data
        names = [data.attribute_named(name, "the check `missing`") for name in check.columns]
        lacking = {
            name: np.flatnonzero(~data.attributes.column(name).observed)
            for name in names or data.names
        }
        over = [
            name for name, rows in lacking.items() if not check.max.admits(len(rows), data.rows)
        ]
        worst = max(lacking, key=lambda name: len(lacking[name]))
        findings = [
            f"{quote(name)}: {self._share(len(lacking[name]), 'cell')}, in rows "
            f"{listing(list(map(str, self._ids(lacking[name][:5]))))}"
            + ", ..."
            * (len(lacking[name]) > 5)
            for name in over[:SHOWN]
        ]
        count = len(lacking[worst])
        most = f"{quote(worst)} lacks the most, {self._share(count, 'cell')}"
        return Outcome(
            check.kind,
            not over,
            count,
            f"{most if count else 'no cell is missing'}; a column may lack {check.max}",
            capped(findings, len(over)),
            {"share": count / data.rows, "columns": over},
        )

    def drift(self, check: options.Drift) -> Outcome:
        job, alpha = self._job, check.alpha
        assert job.right is not None
        test = run_drift_test(
            job.config, job.left, job.right, alpha, self._seed, self._engine.progress
        )
        drifted = {name: f"p = {figure(p)}" for name, p in test.columns.items() if p <= alpha}
        drifted |= dict.fromkeys(
            unshared_labels(job.left, job.right), "it shares no label with the reference"
        )
        findings = capped(
            [f"column {quote(name)}: {why}" for name, why in drifted.items()], len(drifted)
        )
        if whole := test.whole <= alpha:
            remark = "" if drifted else "; no one column differs, but how they vary together does"
            findings.append(f"the whole table: p = {figure(test.whole)}{remark}")
        verdict = "the table differs from the reference" if findings else "no drift was detected"
        if max(job.data.rows, job.reference.rows) > MOST_ROWS:
            verdict += f", in samples of up to {MOST_ROWS:,} rows"
        return Outcome(
            check.kind,
            not findings,
            test.p_value,
            f"{verdict} (p = {figure(test.p_value)}, alpha {number(alpha)})",
            findings,
            {"columns": list(drifted), "whole": whole, "p_values": test.columns},
        )

    def statistic(self, check: options.Statistic) -> Outcome:
        numbers = dict(_numbers_in(self._summary, ""))
        if (value := numbers.get(check.name)) is None or not np.isfinite(value):
            known = check.name in numbers
            near = "" if known else suggestion(check.name, list(numbers)[:2000])
            message = (
                f"the summary has no {'value for' if known else 'number'} "
                f"{quote(check.name)}.{near}"
            )
            raise refusal(message, where=self._job.schema.document.where("checks"))
        low = check.min is None or value >= -inclusive(-check.min)
        high = check.max is None or value <= inclusive(check.max)
        bounds = {"at least": check.min, "at most": check.max}
        expected = " and ".join(
            f"{word} {number(b)}" for word, b in bounds.items() if b is not None
        )
        message = f"{check.name} is {value:.6g}; it must be {expected}"
        return Outcome(check.kind, low and high, value, message, extra={"statistic": check.name})

    @cached_property
    def _summary(self) -> dict[str, Any]:
        return self._passes.summarise()

    def _of_rows(
        self,
        check: Any,
        at_fault: Mask,
        what: str,
        closest: Closest,
        other: Dataset,
        remarks: dict[int, str] | None = None,
    ) -> Outcome:
        rows, total = np.flatnonzero(at_fault), self._job.data.rows
        return Outcome(
            check.kind,
            check.max.admits(len(rows), total),
            len(rows),
            f"{self._share(len(rows), 'row')} {what}; at most {check.max} may be",
            self._findings(rows, closest, other, remarks or {}),
            {"share": len(rows) / total, "rows": self._ids(rows)},
        )

    def _findings(
        self, rows: Ints, closest: Closest, other: Dataset, remarks: dict[int, str]
    ) -> list[str]:
        def finding(row: int) -> str:
            mine, match = _row_words(self._job.data, row), int(closest.rows[row])
            if match < 0:
                return f"{mine} cannot be compared with any row"
            theirs = ("reference " if other is not self._job.data else "") + _row_words(
                other, match
            )
            return (
                f"{mine} is {figure(float(closest.values[row]))} from "
                f"{theirs}{remarks.get(row, '')}"
            )

        return capped([finding(row) for row in rows[:SHOWN].tolist()], len(rows))

    def _ids(self, rows: Ints) -> list[Any]:
        return self._job.data.ids.to_list(rows)

    def _share(self, count: int, noun: str) -> str:
        return f"{plural(count, noun)} ({_percent(count / self._job.data.rows)})"


def _row_words(dataset: Dataset, row: int) -> str:
    name = row + 1 if dataset.ids.are_row_numbers else dataset.ids.quoted(row)
    return f"row {name}" + (
        f" ({dataset.table.source.line_of(row)})" if dataset.table.source.is_text else ""
    )


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _numbers_in(node: Any, path: str) -> Iterator[tuple[str, float | None]]:
    """Every number in a document, by its dotted path."""
    if isinstance(node, dict | list):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _numbers_in(value, f"{path}{key}.")
    elif not isinstance(node, str | bool):
        yield path[:-1], node
