"""Patches: blocks of a few rows by WIDTH pairs that a kernel holds in registers.

`down` and `across` fetch one column's cells for a patch's rows and for its columns, a `lanewise`
formula combines them, and `store` puts the finished patch into the tile. Each cell that is loaded
thus serves many pairs, while every pair still adds its terms in column order.
"""

import math
from collections.abc import Callable
from functools import partial, reduce
from itertools import chain
from typing import Any

from llvmlite import ir

from dissim_cli.compiled.arithmetic import Value, known
from dissim_cli.compiled.callees import instruction
from dissim_cli.compiled.kinds import ArrayKind, Kind, Lanes, TupleKind
from dissim_cli.compiled.panels import WIDTH
from dissim_cli.compiled.processor import PROCESSOR
from dissim_cli.compiled.tracing import join, pick, results_by_part, rows_of, spread, stack, trace
from dissim_cli.frozen import frozen

_STRIP = Lanes("float64", WIDTH)
_LANES_AT_ONCE = PROCESSOR.vector_floats * (2 if PROCESSOR.registers > 16 else 1)
"""A formula is worked out for one register's lanes at a time, or for two where there is room."""


def lanewise(formula: Callable[..., Any]) -> Any:
    """Make a formula of `Value`s callable in kernels, on patches, strips or plain floats.

    A formula whose first argument is a tuple of running sums returns the updated tuple.
    """

    def result(first: Kind, *others: Kind) -> Kind:
        if isinstance(first, TupleKind):
            return first
        shapes = (kind for kind in (first, *others) if isinstance(kind, Lanes))
        return next((shape._replace(dtype="float64") for shape in shapes), float)

    return instruction(result)(partial(trace, formula, _LANES_AT_ONCE))


def counting(formula: Callable[..., Any]) -> Any:
    """As `lanewise`, for a formula that returns its first argument's kind of whole numbers."""
    return instruction(lambda first, *others: first)(partial(trace, formula, WIDTH))


def lanes_where(condition: Callable[..., Value]) -> Any:
    """As `lanewise`, for a condition on strips. It gives an integer with a bit for each lane."""

    def emit(builder: Any, *arguments: Any) -> Any:
        truths = trace(condition, WIDTH, builder, *arguments)
        return builder.zext(builder.bitcast(truths, ir.IntType(truths.type.count)), ir.IntType(64))

    return instruction(lambda *kinds: int)(emit)


def any_lane(condition: Callable[..., Value]) -> Any:
    """As `lanewise`, for a condition. It gives whether that holds anywhere."""

    def emit(builder: Any, *arguments: Any) -> Any:
        rows = results_by_part(condition, PROCESSOR.vector_floats, builder, arguments)
        truths = reduce(Value.__or__, chain.from_iterable(rows)).code
        if not isinstance(truths.type, ir.VectorType):
            return truths
        bits = builder.bitcast(truths, ir.IntType(truths.type.count))
        return builder.icmp_unsigned("!=", bits, ir.Constant(bits.type, 0))

    return instruction(lambda *kinds: bool)(emit)


def fold_registers(combine: Callable[[Value, Value], Value]) -> Any:
    """A function for kernels that combines a patch's registers, lane by lane, into one."""

    def result(kind: Kind) -> Kind:
        return Lanes("float64", PROCESSOR.vector_floats) if isinstance(kind, Lanes) else kind

    def emit(builder: Any, patch: Any) -> Any:
        rows = results_by_part(lambda part: part, PROCESSOR.vector_floats, builder, [patch])
        return reduce(combine, (reduce(combine, row) for row in rows)).code

    return instruction(result)(emit)


any_nan = any_lane(lambda values: ~known(values, values))


@instruction(lambda lanes: int)
def lowest_lane(builder: Any, lanes: Any) -> Any:
    return builder.cttz(lanes, ir.Constant(ir.IntType(1), 0))


@instruction(lambda lanes: int)
def lane_count(builder: Any, lanes: Any) -> Any:
    return builder.ctpop(lanes)


@instruction(lambda values, lane: float)
def lane_of(builder: Any, values: Any, lane: Any) -> Any:
    return builder.extract_element(values, lane)


@frozen
class PatchShape:
    """Makes the instructions that kernels call on patches of `height` x `width` pairs.

    `down` and `across` give instructions that take panels, a row and k. Those fetch column k or,
    as a tuple, the k-th run of `count` columns that belong together. They are compiled for panels
    of `panel_width` rows.
    """

    height: int
    width: int = WIDTH
    paired: bool = False
    """Whether a patch is WIDTH listed pairs, so that each lane has a left row of its own."""

    @classmethod
    def holding(
        cls, sums: int, least_width: int = WIDTH // 2, is_lean: bool = False, otherwise: int = 1
    ) -> "PatchShape":
        """The largest that leaves half the registers free, given how many running sums each pair
        has. If not even two rows fit, its height is `otherwise`. The shape changes no result.

        A lean loop leaves only a quarter free. With the 12 registers of sums that it then has, no
        fused multiply-add waits for the one before.
        """
        width = max(2 * PROCESSOR.vector_floats, least_width)
        share, heights = (3 / 4, (6, 4, 2)) if is_lean else (1 / 2, (4, 2))
        room = share * PROCESSOR.registers * PROCESSOR.vector_floats
        return cls(next((h for h in heights if h * width * sums <= room), otherwise), width)

    def down(self, count: int = 1, panel_width: int = WIDTH) -> Any:
        """The cells of the patch's rows in the left table, each repeated along the patch."""

        def fetch(builder: Any, panels: Any, row: Any, column: Any) -> Any:
            together = math.gcd(self.height, panel_width)  # so many rows always lie in one panel
            end = builder.mul(builder.extract_value(panels.shape, 0), _int(panel_width))
            firsts = [row]
            for offset in range(together, self.height, together):
                first = builder.add(row, _int(offset))
                firsts.append(builder.select(builder.icmp_signed("<", first, end), first, row))
            starts = [_cell(builder, panels, panel_width, first, column) for first in firsts]
            places = [builder.gep(at, [_int(step)]) for at in starts for step in range(together)]
            return stack(builder, [spread(builder, builder.load(at), self.width) for at in places])

        return self.across(count, panel_width) if self.paired else self._fetcher(fetch, count)

    def across(self, count: int = 1, panel_width: int = WIDTH) -> Any:
        """The cells of its columns, which are rows of the right table, repeated down the patch."""

        def fetch(builder: Any, panels: Any, row: Any, column: Any) -> Any:
            step = min(self.width, panel_width)
            firsts = (builder.add(row, _int(offset)) for offset in range(0, self.width, step))
            starts = (_cell(builder, panels, panel_width, first, column) for first in firsts)
            cells = join(builder, [_load_strip(builder, at, step) for at in starts])
            return stack(builder, [cells] * self.height)

        return self._fetcher(fetch, count)

    def filled(self) -> Any:
        """An instruction that gives a patch with one value in every place."""
        return instruction(lambda value: self._lanes("float64"))(
            lambda builder, value: stack(
                builder, [spread(builder, value, self.width)] * self.height
            )
        )

    def zero_counts(self, bits: int) -> Any:
        """An instruction that gives a patch of whole numbers, all 0."""
        zeros = ir.Constant(ir.VectorType(ir.IntType(bits), self.width), None)
        return instruction(lambda: self._lanes(f"int{bits}"))(
            lambda builder: stack(builder, [zeros] * self.height)
        )

    def load(self) -> Any:
        """An instruction that takes a tile, a row and a column, and gives the patch there."""

        def emit(builder: Any, tile: Any, i: Any, j: Any) -> Any:
            rows = _tile_rows(builder, tile, i, j, self.height)
            return stack(builder, [_load_strip(builder, at, self.width) for at in rows])

        return instruction(lambda tile, i, j: self._lanes("float64"))(emit)

    def store(self) -> Any:
        """An instruction that takes a tile, a row, a column and a patch, and puts it there."""

        def emit(builder: Any, tile: Any, i: Any, j: Any, lanes: Any) -> None:
            places = _tile_rows(builder, tile, i, j, self.height)
            for row, at in zip(rows_of(builder, lanes), places, strict=True):
                builder.store(row, builder.bitcast(at, row.type.as_pointer()), align=8)

        return instruction(lambda tile, i, j, lanes: None)(emit)

    def _lanes(self, dtype: str) -> Lanes:
        return Lanes(dtype, self.width, self.height)

    def _fetcher(self, fetch: Callable[..., Any], count: int) -> Any:
        def kind(panels: ArrayKind, row: Kind, k: Kind) -> Kind:
            patch = self._lanes(panels.dtype)
            return patch if count == 1 else TupleKind((patch,) * count)

        def emit(builder: Any, panels: Any, row: Any, k: Any) -> Any:
            _keep_loop_rolled(builder)
            first = builder.mul(k, _int(count))
            columns = [builder.add(first, _int(at)) for at in range(count)]
            patches = [fetch(builder, panels, row, column) for column in columns]
            return patches[0] if count == 1 else patches

        return instruction(kind)(emit)


LISTED_PAIRS = PatchShape(1, paired=True)


store = PatchShape(1).store()
"""Puts a strip into a tile."""


@instruction(lambda tile, i, j: _STRIP)
def strip(builder: Any, tile: Any, i: Any, j: Any) -> Any:
    """WIDTH values from one row of a tile."""
    return _load_strip(builder, _element(builder, tile, i, j))


@instruction(lambda value: _STRIP)
def strip_of(builder: Any, value: Any) -> Any:
    return spread(builder, value, WIDTH)


@instruction(lambda: _STRIP)
def lane_numbers(builder: Any) -> Any:
    return ir.Constant(ir.VectorType(ir.DoubleType(), WIDTH), [float(i) for i in range(WIDTH)])


def fold_lanes(combine: Callable[[Value, Value], Value]) -> Any:
    """A function for kernels that combines a strip's lanes, always in the same order."""

    def emit(builder: Any, lanes: Any) -> Any:
        while (half := lanes.type.count // 2) >= 1:
            low, high = (Value(builder, pick(builder, lanes, start, half)) for start in (0, half))
            lanes = combine(low, high).code
        return builder.extract_element(lanes, _int(0))

    return instruction(lambda lanes: float)(emit)


def _keep_loop_rolled(builder: Any) -> None:
    """Unrolled, a loop over the columns runs out of registers and keeps its sums in memory. LLVM
    does not unroll a loop with a convergent call, and this one costs no instruction."""
    nothing = builder.module.declare_intrinsic(
        "llvm.sideeffect", fnty=ir.FunctionType(ir.VoidType(), [])
    )
    builder.call(nothing, [], attrs=["convergent"])


def _int(value: int) -> Any:
    return ir.Constant(ir.IntType(64), value)


def _element(builder: Any, array: Any, i: Any, j: Any) -> Any:
    stride = builder.extract_value(array.shape, 1)
    return builder.gep(array.data, [builder.add(builder.mul(i, stride), j)])


def _tile_rows(builder: Any, tile: Any, i: Any, j: Any, count: int) -> list[Any]:
    return [_element(builder, tile, builder.add(i, _int(row)), j) for row in range(count)]


def _cell(builder: Any, panels: Any, width: int, row: Any, column: Any) -> Any:
    panel = builder.mul(builder.udiv(row, _int(width)), builder.extract_value(panels.shape, 1))
    start = builder.mul(builder.add(panel, column), _int(width))
    return builder.gep(panels.data, [builder.add(start, builder.urem(row, _int(width)))])


def _load_strip(builder: Any, first: Any, width: int = WIDTH) -> Any:
    kind = ir.VectorType(first.type.pointee, width)
    return builder.load(builder.bitcast(first, kind.as_pointer()), align=8)
