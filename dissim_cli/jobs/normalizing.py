"""The schema's `normalize`: each row's numbers as shares of that row's total."""

from collections.abc import Iterator, Sequence

import numpy as np

from dissim_cli.arrays import Floats, row_totals
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.statistics import NumberCells, extremes
from dissim_cli.attributes.types.numeric import Numeric
from dissim_cli.blocks.sparse_array import SparseArray
from dissim_cli.errors import refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.dataset import ParsedRun
from dissim_cli.schema.model import Schema


@frozen(eq=False)
class Normalizer:
    """It works on the compared numeric columns, after their transform and before their scale."""

    maxima: Floats | None = None
    """The reference's, of each of those columns, if they are first divided by that."""

    def apply(self, runs: Sequence[ParsedRun]) -> list[ParsedRun]:
        amounts, first = dict(_amounts(runs)), 0
        totals = np.zeros(next(iter(amounts.values())).shape[1])
        with np.errstate(over="ignore"):
            for at, cells in amounts.items():
                if self.maxima is not None:
                    maxima = self.maxima[first : (first := first + len(cells))]
                    amounts[at] = cells = _over_maxima(cells, maxima)
                totals = _with_totals_of(cells, totals)
        if np.isinf(totals).any():
            message = "this row's total is too large for a 64-bit float."
            row = int(np.argmax(np.isinf(totals)))
            raise runs[min(amounts)].field.refuse(message, "rescale the columns", row=row)
        normalized = list(runs)
        for at, cells in amounts.items():
            plain = runs[at].attribute.model_copy(update={"transform": None, "range": None})
            normalized[at] = ParsedRun(plain, runs[at].field, _over_totals(cells, totals))
        return normalized


def fit_normalizer(reference: Sequence[ParsedRun], schema: Schema) -> Normalizer | None:
    """Presences do not depend on it, so it is left out where numbers are read as those."""
    if schema.settings.normalize is None or schema.presence:
        return None
    if not any(isinstance(run.attribute, Numeric) and run.attribute.weight for run in reference):
        raise refusal(
            "`normalize` divides numeric columns by their row's total, and none is compared.",
            "remove `normalize`",
            where=schema.document.where("normalize"),
        )
    if schema.settings.normalize == "total":
        return Normalizer()
    maxima = np.concatenate([extremes(cells)[1] for _, cells in _amounts(reference)])
    return Normalizer(np.nan_to_num(maxima))


def _amounts(runs: Sequence[ParsedRun]) -> Iterator[tuple[int, NumberCells]]:
    for at, (attribute, field, cells) in enumerate(runs):
        if isinstance(attribute, Numeric) and attribute.weight:
            cells = attribute.transformed(cells)
            _refuse_negative(cells, field, " once it is transformed" * bool(attribute.transform))
            yield at, cells


def _refuse_negative(cells: NumberCells, field: Field, when: str) -> None:
    def refuse(column: Field, at: int) -> None:
        complaint = f"is negative{when}, and `normalize` is for counts or amounts"
        raise column.refuse_cells(cells[at] < 0, complaint, "remove `normalize`", {"weight": 0})

    field.each_column(refuse, np.flatnonzero(extremes(cells)[0] < 0))


def _over_maxima(cells: NumberCells, maxima: Floats) -> NumberCells:
    """Where the reference has only zeros, a value is its own maximum."""
    if isinstance(cells, SparseArray):
        values, maxima = cells.values, maxima[cells.lines()]
        return cells.with_values(_divided(values, np.where(maxima > 0, maxima, values)))
    return _divided(cells, np.where(maxima[:, None] > 0, maxima[:, None], cells))


def _with_totals_of(cells: NumberCells, totals: Floats) -> Floats:
    if isinstance(cells, SparseArray):
        np.add.at(totals, cells.places, np.fmax(cells.values, 0))  # in the order of the columns
        return totals
    return row_totals(np.fmax(cells, 0), totals)  # a missing cell adds 0


def _over_totals(cells: NumberCells, totals: Floats) -> NumberCells:
    if isinstance(cells, SparseArray):
        return cells.with_values(_divided(cells.values, totals[cells.places]))
    return _divided(cells, totals)


def _divided(cells: Floats, divisors: Floats) -> Floats:
    """Zeros that are divided by 0 stay 0."""
    return cells / np.where(divisors == 0, 1, divisors)
