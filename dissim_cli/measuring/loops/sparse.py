"""The loop for tables that are mostly 0."""

from functools import cached_property
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.blocks.sparse_array import Lines, SparseArray
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.compiled.panels import padded
from dissim_cli.compiled.tiles import Window
from dissim_cli.measuring.loops.family import Explanation, Family, TileKernel
from dissim_cli.measuring.loops.sparse_kernels import (
    SOME_TO_MERGE,
    SOME_UNDEFINED,
    TO_MERGE,
    SparseVariant,
    merger,
    row_summer,
    tile_summer,
)
from dissim_cli.measuring.loops.sparse_sums import SparsePlan, plan_for
from dissim_cli.measuring.loops.vectors import powers_towards_one


def _near_one(columns: SparseArray) -> SparseArray:
    if columns.values.min(initial=1) > 1e-50 and columns.values.max(initial=1) < 1e50:
        return columns  # as counts are
    rows = columns.transposed
    powers = powers_towards_one(np.fmax(rows.reduce(np.fmax), -rows.reduce(np.fmin)))
    if not powers.any():
        return columns
    return columns.with_values(np.ldexp(columns.values, powers[columns.places]))


class SparseLayout:
    def __init__(self, table: EncodedTable, plan: SparsePlan) -> None:
        self.plan, self.variant = plan, SparseVariant(plan.sums, plan.has_base, plan.centres)
        self._columns = plan.listed(table)
        if getattr(plan.sums.formula.measure, "uses_norms", False):
            self._columns = _near_one(self._columns)
        rows = self._columns.transposed
        self.rows, self.longest_row = rows.for_kernels(), int(rows.sizes.max(initial=0))
        self.row_sums = np.zeros((4, padded(table.rows)))
        self._prepared = rows.with_values(rows.values.copy()) if self.variant.is_prepared else rows
        self.prepared_rows = self._prepared.for_kernels()
        if not plan.merges_every_pair:
            row_summer(self.variant)(self.prepared_rows, plan.weights, self.row_sums)

    @cached_property
    def prepared_columns(self) -> Lines:
        columns = self._prepared.transposed if self.variant.is_prepared else self._columns
        return columns.for_kernels()


class SparseKernel(TileKernel):
    def __init__(self, left: SparseLayout, right: SparseLayout, diagonal: float) -> None:
        self._diagonal = diagonal
        self._left, self._right, self._plan = left, right, right.plan
        self._columns = None if self._plan.merges_every_pair else right.prepared_columns

    def fill(self, window: Window, out: Floats) -> bool:
        left, right, weights = self._left, self._right, self._plan.weights
        if self._columns is None:
            out.fill(TO_MERGE)
            flags = SOME_TO_MERGE
        else:
            flags = tile_summer(right.variant)(
                *(left.prepared_rows, self._columns, left.row_sums, right.row_sums, weights),
                *(self._diagonal, np.zeros((2, padded(window.width))), *window, out),
            )
        undefined = bool(flags & SOME_UNDEFINED)
        if flags & SOME_TO_MERGE:
            room = left.longest_row + right.longest_row + 1
            undefined |= merger(self._plan.sums)(left.rows, right.rows, weights, room, *window, out)
        return undefined


class SparseFamily(Family[SparseLayout]):
    """Computes the values of another family's measure. That family explains them."""

    def __init__(self, dense: Family[Any]) -> None:
        super().__init__(dense.config)
        self._dense = dense

    def lay_out(self, table: EncodedTable, is_reference: bool) -> SparseLayout:
        plan = plan_for(self.config, table)
        assert plan, "the table has other kinds of column than the measure was fitted on"
        return SparseLayout(table, plan)

    def layout_of(self, table: EncodedTable, is_reference: bool) -> SparseLayout:
        return table.derived(("sparse layout", self.config), lambda: self.lay_out(table, False))

    def kernel_of(self, left: SparseLayout, right: SparseLayout) -> TileKernel:
        return SparseKernel(left, right, np.nan)

    def kernel(self, left: EncodedTable, right: EncodedTable | None = None) -> TileKernel:
        if right is not None or not self.config.measure.zero_diagonal:
            return super().kernel(left, right)
        layout = self.layout_of(left, is_reference=False)
        return SparseKernel(layout, layout, float(self.config.value_of_equals))

    def explain(self, left: EncodedTable, right: EncodedTable) -> list[Explanation]:
        return self._dense.explain(left, right)

    def column_shares(self, table: EncodedTable) -> list[float] | None:
        return self._dense.column_shares(table)
