"""What a family of measures provides, and the loop over a tile that all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.compiled.callees import inlined
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutMatrix2D
from dissim_cli.compiled.patches import PatchShape, any_nan
from dissim_cli.compiled.tiles import Window, scratch_tile
from dissim_cli.frozen import frozen
from dissim_cli.measuring.config import KernelFormula, MeasureConfig
from dissim_cli.measuring.loops.bounds import BoundFormula, TermPanels, TermWeights
from dissim_cli.measuring.tile_source import TILE_COLUMNS

Layout = TypeVar("Layout")
Explanation = dict[str, float]
NO_EXTRAS = np.empty((0, 0))


@frozen
class Variant(ABC):
    """All that is compiled into a kernel. Variants of one measure round alike."""

    formula: KernelFormula

    @property
    def patch_shape(self) -> PatchShape:
        return PatchShape.holding(1)

    @abstractmethod
    def patch_function(self, shape: PatchShape) -> Callable[..., Any]:
        """A function for Numba, `(operands, row, column, extras, i, j)`, that gives the values of
        the patch at that row and column. At (i, j), `extras` holds the sums of the extra terms,
        unless it is empty."""


class TileKernel:
    """Fills tiles with the values of two tables that are laid out."""

    upper_only = False
    """Whether it may leave out the patches that lie left of the diagonal."""

    def __init__(self, variant: Variant, operands: tuple[Any, ...]) -> None:
        self.variant, self.operands = variant, operands

    @cached_property
    def _loop(self) -> Kernel:
        return tile_loop(self.variant, self.variant.patch_shape)

    def fill(self, window: Window, out: Floats) -> bool:
        """Returns whether any value may be NaN."""
        extras = self.extras(window, out)
        # For one row against very many, it pays to compile a patch that has no rows to spare.
        is_lone_row = window.height == 1 and window.width > TILE_COLUMNS
        loop = tile_loop(self.variant, PatchShape(1)) if is_lone_row else self._loop
        return bool(loop(self.operands, extras, *window, self.upper_only, out))

    def extras(self, window: Window, out: Floats) -> Floats:
        """The sums of the terms that the main loop does not know. They may go into `out`."""
        return NO_EXTRAS


@cache
def tile_loop(variant: Variant, shape: PatchShape) -> Kernel:
    patch, patch_height, paired = inlined(variant.patch_function(shape)), shape.height, shape.paired
    store, patch_width = shape.store(), shape.width

    def fill_tile(
        operands: Any, extras: Matrix2D, top: int, start: int, height: int, width: int,
        upper_only: bool, out: OutMatrix2D,
    ) -> bool:  # fmt: skip
        undefined = False
        for j in range(0, width, patch_width):
            stop = min(height, start + j + patch_width - top) if upper_only else height
            for i in range(0, stop, patch_height):
                values = patch(operands, start + j if paired else top + i, start + j, extras, i, j)
                undefined |= any_nan(values)
                store(out, i, j, values)
        return undefined

    return Kernel(fill_tile, f"{variant} {shape}")


class Bounds(NamedTuple):
    """Two tables, as the search tree needs them."""

    formula: BoundFormula
    left: TermPanels
    right: TermPanels
    weights: TermWeights
    units: Floats
    """A number adds about (difference x unit)^degree. That guides how the tree is split."""
    degree: float
    kernel: TileKernel
    is_exact: bool = True
    """False if the kernel gives only lower bounds, and `listed_values` the values."""


class Family(ABC, Generic[Layout]):
    """One measure of a family, with its settings."""

    def __init__(self, config: MeasureConfig) -> None:
        self.config = config

    def fitted(self, reference: EncodedTable) -> MeasureConfig:
        """The configuration, with whatever the measure learns from the reference."""
        return self.config

    @abstractmethod
    def lay_out(self, table: EncodedTable, is_reference: bool) -> Layout:
        """One table, as the loops read it."""

    @abstractmethod
    def kernel_of(self, left: Layout, right: Layout) -> TileKernel: ...

    @abstractmethod
    def explain(self, left: EncodedTable, right: EncodedTable) -> list[Explanation]:
        """For tables of one row: each column's `term`, and whatever else goes with it."""

    @abstractmethod
    def column_shares(self, table: EncodedTable) -> list[float] | None:
        """What each column adds over all pairs, or None where the value is no sum of terms."""

    def bounds(self, left: EncodedTable, right: EncodedTable) -> Bounds | None:
        """None if the measure has no bounds on these tables, so that a search must scan."""
        return None

    def of_squares(self, left: EncodedTable, right: EncodedTable) -> MeasureConfig | None:
        """A quicker measure whose square roots are this one's values, bit for bit, if any is."""
        return None

    def listed_values(
        self, left: EncodedTable, right: EncodedTable, rows: Ints, columns: Ints
    ) -> Floats:
        """The values of some pairs. A family needs this only if its bounds are not exact."""
        raise NotImplementedError

    def kernel(self, left: EncodedTable, right: EncodedTable | None = None) -> TileKernel:
        """With no `right`, the table is compared with itself. A table is laid out only once."""
        mine = self.layout_of(left, is_reference=False)
        return self.kernel_of(mine, mine if right is None else self.layout_of(right, True))

    def layout_of(self, table: EncodedTable, is_reference: bool) -> Layout:
        # Only a column of indicators is laid out otherwise in a reference.
        is_reference = is_reference and any(block.kind == "one_hot" for block in table.blocks)
        key = "layout", self.config, is_reference
        return table.derived(key, lambda: self.lay_out(table, is_reference))

    def terms_of(self, left: Block, right: Block | None = None) -> Floats:
        """The values of some rows by some others, on one column with weight 1. For a few rows."""
        tables = [EncodedTable([replace(b, weight=1.0)]) for b in (left, right) if b is not None]
        window = Window(0, 0, tables[0].rows, tables[-1].rows)
        out = scratch_tile("terms", window)
        self.kernel(*tables).fill(window, out)
        return out[: window.height, : window.width].copy()
