"""Patches: blocks of a few rows by WIDTH pairs that a kernel holds in registers.

`down` and `across` fetch one column's cells for a patch's rows and for its columns, a `lanewise`
formula combines them, and `store` puts the finished patch into the tile. Each cell that is loaded
thus serves many pairs, while every pair still adds its terms in column order.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from llvmlite import ir

from dissim_cli.compiled.arithmetic import Value, known
from dissim_cli.compiled.callees import instruction
from dissim_cli.compiled.kinds import ArrayKind, Kind, Lanes, TupleKind
from dissim_cli.compiled.panels import MOST_HEIGHT, WIDTH
from dissim_cli.compiled.processor import PROCESSOR
from dissim_cli.frozen import frozen

_STRIP = Lanes("float64", WIDTH)


def lanewise(formula: Callable[..., Any]) -> Any:
    """Make a formula of `Value`s callable in kernels, on patches, strips or plain floats.

    A formula whose first argument is a tuple of running sums returns the updated tuple.
    """

    def result(first: Kind, *others: Kind) -> Kind:
        if isinstance(first, TupleKind):
            return first
        widths = [kind.width for kind in (first, *others) if isinstance(kind, Lanes)]
        return Lanes("float64", widths[0]) if widths else float

    return instruction(result)(partial(_trace_by_register, formula))


def counting(formula: Callable[..., Any]) -> Any:
    """As `lanewise`, for a formula that returns its first argument's kind of whole numbers."""
    return instruction(lambda first, *others: first)(partial(_trace, formula))


def lanes_where(condition: Callable[..., Value]) -> Any:
    """As `lanewise`, for a condition on strips. It gives an integer with a bit for each lane."""

    def emit(builder: Any, *arguments: Any) -> Any:
        truths = _trace(condition, builder, *arguments)
        return builder.zext(builder.bitcast(truths, ir.IntType(truths.type.count)), ir.IntType(64))

    return instruction(lambda *kinds: int)(emit)


def any_lane(condition: Callable[..., Value]) -> Any:
    """As `lanewise`, for a condition. It gives whether that holds anywhere."""

    def emit(builder: Any, *arguments: Any) -> Any:
        if not _lane_count(arguments):
            return _trace(condition, builder, *arguments)
        truths = reduce(Value.__or__, _by_register(condition, builder, arguments)).code
        bits = builder.bitcast(truths, ir.IntType(truths.type.count))
        return builder.icmp_unsigned("!=", bits, ir.Constant(bits.type, 0))

    return instruction(lambda *kinds: bool)(emit)


any_nan = any_lane(lambda values: ~known(values, values))


@instruction(lambda lanes: int)
def lowest_lane(builder: Any, lanes: Any) -> Any:
    return builder.cttz(lanes, ir.Constant(ir.IntType(1), 0))


@instruction(lambda values, lane: float)
def lane_of(builder: Any, values: Any, lane: Any) -> Any:
    return builder.extract_element(values, lane)


def _trace(formula: Callable[..., Any], builder: Any, *arguments: Any) -> Any:
    result = formula(*_as_values(builder, arguments, _lane_count(arguments)))
    return result.code if isinstance(result, Value) else [item.code for item in result]


def _trace_by_register(formula: Callable[..., Any], builder: Any, *arguments: Any) -> Any:
    """All steps for one register, then all for the next. Taken a step at a time for the whole
    patch, a formula needs so many registers that AVX2 keeps the running sums in memory."""
    if not _lane_count(arguments):
        return _trace(formula, builder, *arguments)
    results = _by_register(formula, builder, arguments)
    if isinstance(results[0], Value):
        return _join(builder, [result.code for result in results])
    return [_join(builder, [part.code for part in parts]) for parts in zip(*results, strict=True)]


def _by_register(formula: Callable[..., Any], builder: Any, arguments: Sequence[Any]) -> list[Any]:
    step = PROCESSOR.vector_floats
    starts = range(0, _lane_count(arguments), step)
    return [formula(*_as_values(builder, arguments, step, start)) for start in starts]


def _lane_count(arguments: Sequence[Any]) -> int:
    """0 if they are all plain numbers."""
    kinds = [a.type.element if isinstance(a.type, ir.ArrayType) else a.type for a in arguments]
    return next((kind.count for kind in kinds if isinstance(kind, ir.VectorType)), 0)


def _as_values(builder: Any, arguments: Sequence[Any], count: int, start: int = 0) -> list[Any]:
    """`count` lanes of each argument. A tuple becomes a list. A plain number fills all lanes."""

    def lift(code: Any) -> Any:
        if isinstance(code.type, ir.ArrayType):
            return [lift(builder.extract_value(code, at)) for at in range(code.type.count)]
        if isinstance(code.type, ir.VectorType):
            return Value(builder, _shuffle(builder, code, code, range(start, start + count)))
        if isinstance(code.type, ir.IntType):
            code = builder.sitofp(code, ir.DoubleType())
        return Value(builder, _spread(builder, code, count) if count else code)

    return [lift(code) for code in arguments]


@frozen
class PatchShape:
    """Makes the instructions that kernels call on patches of `height` x `width` pairs.

    `down` and `across` give instructions that take panels, a row and k. Those fetch column k or,
    as a tuple, the k-th run of `count` columns that belong together.
    """

    height: int
    width: int = WIDTH
    paired: bool = False
    """Whether a patch is WIDTH listed pairs, so that each lane has a left row of its own."""

    @classmethod
    def holding(cls, sums: int, least_width: int = WIDTH // 2) -> "PatchShape":
        """The largest that leaves half the registers free, given how many running sums each pair
        has. The shape changes no result."""
        width = max(2 * PROCESSOR.vector_floats, least_width)
        fitting = max(PROCESSOR.registers * PROCESSOR.vector_floats // 2 // (sums * width), 1)
        return cls(min(1 << (fitting.bit_length() - 1), MOST_HEIGHT), width)

    def down(self, count: int = 1) -> Any:
        """The cells of the patch's rows in the left table, each repeated along the patch."""

        def fetch(builder: Any, first: Any) -> Any:
            cells = [builder.load(builder.gep(first, [_int(row)])) for row in range(self.height)]
            return _join(builder, [_spread(builder, cell, self.width) for cell in cells])

        return self.across(count) if self.paired else self._fetcher(fetch, count)

    def across(self, count: int = 1) -> Any:
        """The cells of its columns, which are rows of the right table, repeated down the patch."""
        return self._fetcher(
            lambda builder, first: _join(
                builder, [_load_strip(builder, first, self.width)] * self.height
            ),
            count,
        )

    def filled(self) -> Any:
        """An instruction that gives a patch with one value in every place."""
        return instruction(lambda value: self._lanes("float64"))(
            lambda builder, value: _spread(builder, value, self.height * self.width)
        )

    def zero_counts(self, bits: int) -> Any:
        """An instruction that gives a patch of whole numbers, all 0."""
        lanes = ir.VectorType(ir.IntType(bits), self.height * self.width)
        return instruction(lambda: self._lanes(f"int{bits}"))(
            lambda builder: ir.Constant(lanes, None)
        )

    def load(self) -> Any:
        """An instruction that takes a tile, a row and a column, and gives the patch there."""

        def emit(builder: Any, tile: Any, i: Any, j: Any) -> Any:
            rows = _tile_rows(builder, tile, i, j, self.height)
            return _join(builder, [_load_strip(builder, at, self.width) for at in rows])

        return instruction(lambda tile, i, j: self._lanes("float64"))(emit)

    def store(self) -> Any:
        """An instruction that takes a tile, a row, a column and a patch, and puts it there."""

        def emit(builder: Any, tile: Any, i: Any, j: Any, lanes: Any) -> None:
            for row, at in enumerate(_tile_rows(builder, tile, i, j, self.height)):
                part = _shuffle(
                    builder, lanes, lanes, range(row * self.width, (row + 1) * self.width)
                )
                builder.store(part, builder.bitcast(at, part.type.as_pointer()), align=8)

        return instruction(lambda tile, i, j, lanes: None)(emit)

    def _lanes(self, dtype: str) -> Lanes:
        return Lanes(dtype, self.height * self.width)

    def _fetcher(self, fetch: Callable[[Any, Any], Any], count: int) -> Any:
        def kind(panels: ArrayKind, row: Kind, k: Kind) -> Kind:
            patch = self._lanes(panels.dtype)
            return patch if count == 1 else TupleKind((patch,) * count)

        def emit(builder: Any, panels: Any, row: Any, k: Any) -> Any:
            _keep_loop_rolled(builder)
            first = builder.mul(k, _int(count))
            columns = [builder.add(first, _int(at)) for at in range(count)]
            patches = [fetch(builder, _cell(builder, panels, row, column)) for column in columns]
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
    return _spread(builder, value, WIDTH)


@instruction(lambda: _STRIP)
def lane_numbers(builder: Any) -> Any:
    return ir.Constant(ir.VectorType(ir.DoubleType(), WIDTH), [float(i) for i in range(WIDTH)])


def fold_lanes(combine: Callable[[Value, Value], Value]) -> Any:
    """A function for kernels that combines a strip's lanes, always in the same order."""

    def emit(builder: Any, lanes: Any) -> Any:
        while (half := lanes.type.count // 2) >= 1:
            low, high = (
                Value(builder, _shuffle(builder, lanes, lanes, range(start, start + half)))
                for start in (0, half)
            )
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


def _cell(builder: Any, panels: Any, row: Any, column: Any) -> Any:
    panel = builder.mul(builder.udiv(row, _int(WIDTH)), builder.extract_value(panels.shape, 1))
    start = builder.mul(builder.add(panel, column), _int(WIDTH))
    return builder.gep(panels.data, [builder.add(start, builder.urem(row, _int(WIDTH)))])


def _load_strip(builder: Any, first: Any, width: int = WIDTH) -> Any:
    kind = ir.VectorType(first.type.pointee, width)
    return builder.load(builder.bitcast(first, kind.as_pointer()), align=8)


def _shuffle(builder: Any, first: Any, second: Any, lanes: range | list[int]) -> Any:
    picks = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
    return builder.shuffle_vector(first, second, picks)


def _spread(builder: Any, scalar: Any, count: int) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, count), ir.Undefined)
    first = builder.insert_element(empty, scalar, _int(0))
    return builder.shuffle_vector(
        first, empty, ir.Constant(ir.VectorType(ir.IntType(32), count), None)
    )


def _join(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        lanes = range(2 * parts[0].type.count)
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [_shuffle(builder, first, second, lanes) for first, second in pairs]
    return parts[0]
