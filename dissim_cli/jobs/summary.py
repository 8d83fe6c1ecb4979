"""The summary of a matrix, as its JSON document."""

import math
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.attributes.statistics import means_and_deviations, quantiles
from dissim_cli.engine.passes import Consumer, Engine
from dissim_cli.engine.quantiles import distribution
from dissim_cli.engine.regions import blocks
from dissim_cli.engine.summary import Summary
from dissim_cli.engine.undefined import Pair, Policy, UndefinedPairs, with_policy
from dissim_cli.errors import InputError, refusal
from dissim_cli.jobs.job import Job
from dissim_cli.measuring.thin import thin_rows
from dissim_cli.text import number, plural
from dissim_cli.wording import argument

LISTED = 10
SUBSTITUTE_FIX = f"{argument('undefined', 1)}   (or another value to stand in)"
_STATISTICS = ("min", "max", "mean", "std", "quantiles", "quantile_error", "histogram")


def _between(job: Job, pair: Pair) -> str:
    return "between " + " and ".join(ids.quoted(at) for ids, at in zip(job.ids, pair, strict=True))


def undefined_pair(job: Job, pair: Pair) -> InputError:
    return refusal(
        f"the {job.matrix.value_name} {_between(job, pair)} is undefined: they have nothing to "
        "compare, or the formula gives 0/0.",
        SUBSTITUTE_FIX,
        "mend or drop those rows",
        where=job.data.table.source.where(),
    )


class Undefined(UndefinedPairs):
    """Undefined pairs, in the user's terms."""

    def __init__(self, job: Job, policy: Policy) -> None:
        super().__init__(job.matrix, policy, lambda pair: undefined_pair(job, pair))
        self._job = job
        self.matrix = with_policy(job.matrix, policy)
        """The job's matrix, with any substitute in place."""
        self.substitute = None if isinstance(policy, str) else policy

    def note(self, readers_remark: str | None = None) -> None:
        if self.first is None:
            return
        written = "NaN" if self.substitute is None else number(self.substitute)
        self._job.notes.add(
            f"{plural(self.count, 'undefined pair')}, with nothing to compare or 0/0, given as "
            f"{written}; the first is {_between(self._job, self.first)}"
        )
        if readers_remark and self.substitute is None:
            self._job.notes.add(
                f"{readers_remark}; {argument('undefined', 'VALUE')} substitutes a number"
            )


class Summarising:
    """The consumers of a summary, and the document once they have seen every pair."""

    def __init__(self, job: Job, undefined: Undefined) -> None:
        self._job, self._undefined = job, undefined
        self._thin = thin_rows(job.left, job.right), thin_rows(job.reference.compared)
        self._summary = Summary(undefined.matrix, self._thin)
        self.consumers: list[Consumer] = [undefined, self._summary]

    def document(self, engine: Engine) -> dict[str, Any]:
        document = self.streamed_document(engine)
        return document | {"columns": dict(document["columns"])}

    def streamed_document(self, engine: Engine) -> dict[str, Any]:
        """With an iterator for `columns`, whose profiles would fill the memory for a wide table."""
        job = self._job
        return job.provenance() | {
            "pairs": self._pairs(engine),
            "nearest": self._nearest(),
            "thin_rows": self._thin_rows(),
            "columns": job.fitted.profiles(job.data),
            "notes": list(job.notes),
        }

    def _pairs(self, engine: Engine) -> dict[str, Any]:
        counts = self._summary.totals.counts
        if counts["infinite"]:
            self._job.notes.add(
                f"{plural(counts['infinite'], 'infinite value')}, kept out of the statistics"
            )
        pairs: dict[str, Any] = {
            "count": self._job.matrix.pair_count,
            "undefined": self._undefined.count,
            "infinite": counts["infinite"],
            "zero": counts["zero"],
        } | dict.fromkeys(_STATISTICS)
        if counts["finite"]:
            pairs |= distribution(self._summary, engine)
            varies = pairs["min"] < pairs["max"]
            pairs["mean"], pairs["std"] = (
                self._summary.mean_and_deviation() if varies else (pairs["min"], 0.0)
            )
        return pairs

    def _thin_rows(self) -> dict[str, Any]:
        rows, columns = (np.flatnonzero(thin) for thin in self._thin)
        ids, entry = self._job.ids, dict[str, Any]()
        # All of them, so that whoever reads the matrix later can keep the rule.
        entry |= {"count": len(rows), "ids": ids[0].to_list(rows)}
        if self._job.right is not None:
            entry |= {
                "reference_count": len(columns),
                "reference_ids": ids[1].to_list(columns[:LISTED]),
            }
        if len(rows) or len(columns):
            count = len(rows) + len(columns) * (self._job.right is not None)
            first = ids[0].quoted(int(rows[0])) if len(rows) else ids[1].quoted(int(columns[0]))
            self._job.notes.add(
                f"{plural(count, 'thin row')}, with under half of the usual cells, left out of "
                f"the nearest rows' statistics; the first is {first}"
            )
        return entry

    def _nearest(self) -> dict[str, Any]:
        nearest, sign = self._summary.nearest, self._summary.sign
        order = np.argsort(nearest, kind="stable")[: np.count_nonzero(nearest < math.inf)]
        if not len(order):
            return dict.fromkeys(("min", "median", "mean", "max")) | {"closest": [], "isolated": []}
        values = np.sort(nearest[order] * sign)
        farthest = np.sort(order)[np.argsort(-nearest[np.sort(order)], kind="stable")[:LISTED]]
        # Each of the closest pairs has an end among twice as many of the closest rows.
        closest = {
            (value, *sorted(pair)) if self._job.matrix.mirrored else (value, *pair)
            for row in order[: 2 * LISTED].tolist()
            for value, pair in self._nearest_to(row, LISTED)
        }
        return {
            "min": float(values[0]),
            "median": float(quantiles(values, 0.5)),
            "mean": float(means_and_deviations(values)[0]),
            "max": float(values[-1]),
            "closest": [
                self._entry(("id_a", "id_b"), value, pair)
                for value, *pair in sorted(closest)[:LISTED]
            ],
            "isolated": [
                self._entry(("id", "nearest"), *self._nearest_to(row, 1)[0])
                for row in farthest.tolist()
            ],
        }

    def _nearest_to(self, row: int, count: int) -> list[tuple[float, Pair]]:
        values: Floats = self._undefined.matrix.to_array(range(row, row + 1))[0]
        values = np.where(
            np.isfinite(values) & ~self._thin[1], values * self._summary.sign, math.inf
        )
        if self._job.matrix.same:
            values[row] = math.inf
        bound = np.partition(values, min(count, len(values)) - 1)[:count].max()
        columns = np.flatnonzero((values <= bound) & (values < math.inf))
        columns = columns[np.argsort(values[columns], kind="stable")[:count]]
        return [(float(values[column]), (row, column)) for column in columns.tolist()]

    def _entry(self, keys: tuple[str, str], value: float, pair: Any) -> dict[str, Any]:
        ids = {key: ids[at] for key, ids, at in zip(keys, self._job.ids, pair, strict=True)}
        return ids | {self._job.matrix.value_name: value * self._summary.sign}


def summarise(job: Job, policy: Policy, engine: Engine) -> dict[str, Any]:
    """In a pass of its own."""
    undefined = Undefined(job, policy)
    matrix, summarising = undefined.matrix, Summarising(job, undefined)
    regions = blocks(matrix, matrix.mirrored, engine.executor.task_pairs)
    engine.run(matrix, regions, summarising.consumers)
    return summarising.document(engine)
