"""Terms with a formula of their own. Each makes a pass over the tile before the main loop."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats
from dissim_cli.blocks.terms import ExtraTerm, TermFormula
from dissim_cli.compiled.arithmetic import Value, add_to
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutMatrix2D, identify
from dissim_cli.compiled.panels import to_panels
from dissim_cli.compiled.patches import PatchShape, lanewise
from dissim_cli.compiled.tiles import Window

_NUMBERS = 4


class ExtraColumns:
    """One table's columns that share a formula, laid out."""

    def __init__(self, terms: Sequence[ExtraTerm]) -> None:
        self.formula = terms[0].formula
        numbers = [t.numbers[at % len(t.numbers)][None] for t in terms for at in range(_NUMBERS)]
        self._panels = to_panels(numbers, len(terms[0].numbers[0]))
        self._factors = np.array([term.factor for term in terms], np.float64)
        self._weights = np.array([term.weight for term in terms], np.float64)

    def add(
        self,
        reference: "ExtraColumns",
        window: Window,
        out: Floats,
        fresh: bool,
        given: Floats | None = None,
        formula: TermFormula | None = None,
        shape: PatchShape | None = None,
    ) -> None:
        """Add the weighted terms to a tile. With `fresh`, what it holds does not count."""
        operands = self._panels, reference._panels, self._factors, self._weights
        given = out if given is None else given
        _kernel(formula or self.formula, shape or PatchShape.holding(2))(
            operands, given, fresh, *window, out
        )


@cache
def _kernel(formula: TermFormula, shape: PatchShape) -> Kernel:
    paired, store, patch_width = shape.paired, shape.store(), shape.width
    down, across = shape.down(_NUMBERS), shape.across(_NUMBERS)
    filled, load, patch_height = shape.filled(), shape.load(), shape.height

    @lanewise
    def add_term(total: Value, given: Value, x: Any, y: Any, factor: Value, weight: Value) -> Value:
        return add_to(total, formula(given, x, y, factor) * weight)

    def add_terms(
        operands: Any, given: Matrix2D, fresh: bool, top: int, start: int, height: int, width: int,
        out: OutMatrix2D,
    ) -> None:  # fmt: skip
        left, right, factors, weights = operands
        for i in range(0, height, patch_height):
            for j in range(0, width, patch_width):
                total = filled(0.0) if fresh else load(out, i, j)
                for k in range(len(weights)):
                    x, y = (
                        down(left, start + j if paired else top + i, k),
                        across(right, start + j, k),
                    )
                    total = add_term(total, load(given, i, j), x, y, factors[k], weights[k])
                store(out, i, j, total)

    return Kernel(add_terms, f"{identify(formula)} {shape}")
