"""Patches: blocks of HEIGHT x WIDTH pairs that a kernel holds in registers.

A table is stored as *panels* of WIDTH rows, column by column. `down` and `across` fetch one
column's cells for a patch's rows and for its columns, a `lanewise` formula combines them, and
`store` puts the finished patch into the tile. Each cell that is loaded thus serves many pairs,
while every pair still adds its terms in column order.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from dissim_cli.arrays import Array
from dissim_cli.compiled.arithmetic import Value
from dissim_cli.compiled.processor import PROCESSOR

WIDTH = 16
# A patch must fit the vector registers several times over. Its height changes no result.
HEIGHT = 4 if "+avx512f" in PROCESSOR.features else 1


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"lanes({element}, {count})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        element = manager.lookup(kind.element).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


_STRIP = _Lanes(types.float64, WIDTH)


def padded(count: int) -> int:
    return -(-count // WIDTH) * WIDTH


def to_panels(blocks: Sequence[Array], rows: int, dtype: Any = np.float64) -> Array:
    """Lay out arrays of columns by rows as panels x columns x WIDTH, padded with the last row."""
    whole, at = rows // WIDTH, 0
    panels = aligned_empty((padded(rows) // WIDTH, sum(map(len, blocks)), WIDTH), dtype)
    if not whole and len(blocks) > 1:  # so few rows that each step costs more than its cells
        blocks = [np.concatenate(blocks, dtype=dtype)]
    for block in blocks:
        part, at = panels[:, at : at + len(block)], at + len(block)
        if whole:
            part[:whole] = (
                block[:, : whole * WIDTH].reshape(len(block), whole, WIDTH).swapaxes(0, 1)
            )
        if rows % WIDTH:
            part[whole] = block[:, -1:]
            part[whole, :, : rows % WIDTH] = block[:, whole * WIDTH :]
    return panels


def aligned_empty(shape: tuple[int, ...], dtype: Any = np.float64) -> Array:
    """An array of 8-byte items that starts on a cache line, so that no load straddles two."""
    if not (count := math.prod(shape)):
        return np.empty(shape, dtype)
    spare = np.empty(count + 8, dtype)
    offset = -spare.__array_interface__["data"][0] % 64 // 8
    return spare[offset : offset + count].reshape(shape)


def _instruction(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(builder, *arguments)` callable in kernels; `result` maps their types to its."""

    def decorate(emit: Callable[..., Any]) -> Any:
        def typer(typing_context: Any, *kinds: Any) -> Any:
            def lower(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
                arguments = [
                    context.make_array(kind)(context, builder, code)
                    if isinstance(kind, types.Array)
                    else code
                    for kind, code in zip(
                        kinds, cgutils.unpack_tuple(builder, packed[0]), strict=True
                    )
                ]
                emitted = emit(builder, *arguments)
                if isinstance(emitted, list):
                    return context.make_tuple(builder, signature.return_type, emitted)
                return context.get_dummy_value() if emitted is None else emitted

            return result(*kinds)(types.StarArgTuple.from_types(kinds)), lower

        return intrinsic(typer)

    return decorate


def lanewise(formula: Callable[..., Any]) -> Any:
    """Make a formula of `Value`s callable in kernels, on patches, strips or plain floats.

    A formula whose first argument is a tuple of running sums returns the updated tuple.
    """

    def result(first: Any, *others: Any) -> Any:
        if isinstance(first, types.UniTuple):
            return first
        counts = [kind.count for kind in (first, *others) if isinstance(kind, _Lanes)]
        return _Lanes(types.float64, counts[0]) if counts else types.float64

    return _instruction(result)(partial(_trace, formula))


def lanes_where(condition: Callable[..., Value]) -> Any:
    """As `lanewise`, for a condition on strips. It gives an integer with a bit for each lane."""

    def emit(builder: Any, *arguments: Any) -> Any:
        truths = _trace(condition, builder, *arguments)
        return builder.zext(builder.bitcast(truths, ir.IntType(truths.type.count)), ir.IntType(64))

    return _instruction(lambda *kinds: types.int64)(emit)


@_instruction(lambda lanes: types.int64)
def lowest_lane(builder: Any, lanes: Any) -> Any:
    return builder.cttz(lanes, ir.Constant(ir.IntType(1), 0))


@_instruction(lambda values, lane: types.float64)
def lane_of(builder: Any, values: Any, lane: Any) -> Any:
    return builder.extract_element(values, lane)


def _trace(formula: Callable[..., Any], builder: Any, *arguments: Any) -> Any:
    flat = [
        cgutils.unpack_tuple(builder, code) if isinstance(code.type, ir.ArrayType) else code
        for code in arguments
    ]
    lanes = [code[0].type if isinstance(code, list) else code.type for code in flat]
    count = next((kind.count for kind in lanes if isinstance(kind, ir.VectorType)), None)

    def lift(code: Any) -> Any:
        if isinstance(code, list):
            return [lift(item) for item in code]
        if isinstance(code.type, ir.IntType):
            code = builder.sitofp(code, ir.DoubleType())
        if count and not isinstance(code.type, ir.VectorType):
            code = _spread(builder, code, count)
        return Value(builder, code)

    value = formula(*lift(flat))
    return value.code if isinstance(value, Value) else [item.code for item in value]


@dataclass(frozen=True)
class PatchShape:
    """Makes the instructions that kernels call on patches of `height` x WIDTH pairs.

    `down` and `across` give instructions that take panels, a row and k. Those fetch column k or,
    as a tuple, the k-th run of `count` columns that belong together.
    """

    height: int = HEIGHT
    paired: bool = False
    """Whether a patch is WIDTH listed pairs, so that each lane has a left row of its own."""

    def down(self, count: int = 1) -> Any:
        """The cells of the patch's rows in the left table, each repeated along the patch."""

        def fetch(builder: Any, first: Any) -> Any:
            cells = [builder.load(builder.gep(first, [_int(row)])) for row in range(self.height)]
            return _join(builder, [_spread(builder, cell, WIDTH) for cell in cells])

        return self.across(count) if self.paired else self._fetcher(fetch, count)

    def across(self, count: int = 1) -> Any:
        """The cells of WIDTH rows of the right table, repeated down the patch."""
        return self._fetcher(
            lambda builder, first: _join(builder, [_load_strip(builder, first)] * self.height),
            count,
        )

    def filled(self) -> Any:
        """An instruction that gives a patch with one value in every place."""
        return _instruction(lambda value: self._lanes(types.float64))(
            lambda builder, value: _spread(builder, value, self.height * WIDTH)
        )

    def load(self) -> Any:
        """An instruction that takes a tile, a row and a column, and gives the patch there."""

        def emit(builder: Any, tile: Any, i: Any, j: Any) -> Any:
            rows = _tile_rows(builder, tile, i, j, self.height)
            return _join(builder, [_load_strip(builder, at) for at in rows])

        return _instruction(lambda tile, i, j: self._lanes(types.float64))(emit)

    def _lanes(self, element: Any) -> _Lanes:
        return _Lanes(element, self.height * WIDTH)

    def _fetcher(self, fetch: Callable[[Any, Any], Any], count: int) -> Any:
        def kind(panels: Any, row: Any, k: Any) -> Any:
            patch = self._lanes(panels.dtype)
            return patch if count == 1 else types.UniTuple(patch, count)

        def emit(builder: Any, panels: Any, row: Any, k: Any) -> Any:
            first = builder.mul(k, _int(count))
            columns = [builder.add(first, _int(at)) for at in range(count)]
            patches = [fetch(builder, _cell(builder, panels, row, column)) for column in columns]
            return patches[0] if count == 1 else patches

        return _instruction(kind)(emit)


TILES, LISTED_PAIRS = PatchShape(), PatchShape(1, paired=True)


@_instruction(lambda tile, i, j, lanes: types.void)
def store(builder: Any, tile: Any, i: Any, j: Any, lanes: Any) -> None:
    """Put a patch, or a strip, into a tile."""
    for index, at in enumerate(_tile_rows(builder, tile, i, j, lanes.type.count // WIDTH)):
        part = _shuffle(builder, lanes, lanes, range(index * WIDTH, (index + 1) * WIDTH))
        builder.store(part, builder.bitcast(at, part.type.as_pointer()), align=8)


@_instruction(lambda tile, i, j: _STRIP)
def strip(builder: Any, tile: Any, i: Any, j: Any) -> Any:
    """WIDTH values from one row of a tile."""
    return _load_strip(builder, _element(builder, tile, i, j))


@_instruction(lambda value: _STRIP)
def strip_of(builder: Any, value: Any) -> Any:
    return _spread(builder, value, WIDTH)


@_instruction(lambda: _STRIP)
def lane_numbers(builder: Any) -> Any:
    return ir.Constant(ir.VectorType(ir.DoubleType(), WIDTH), [float(i) for i in range(WIDTH)])


@_instruction(lambda lanes, bound: types.boolean)
def any_below(builder: Any, lanes: Any, bound: Any) -> Any:
    below = builder.fcmp_ordered("<", lanes, _spread(builder, bound, lanes.type.count))
    return _any(builder, below)


@_instruction(lambda lanes: types.boolean)
def any_nan(builder: Any, lanes: Any) -> Any:
    return _any(builder, builder.fcmp_unordered("uno", lanes, lanes))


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

    return _instruction(lambda lanes: types.float64)(emit)


def _int(value: int) -> Any:
    return ir.Constant(ir.IntType(64), value)


def _any(builder: Any, truths: Any) -> Any:
    bits = builder.bitcast(truths, ir.IntType(truths.type.count))
    return builder.icmp_unsigned("!=", bits, ir.Constant(bits.type, 0))


def _element(builder: Any, array: Any, i: Any, j: Any) -> Any:
    stride = builder.extract_value(array.shape, 1)
    return builder.gep(array.data, [builder.add(builder.mul(i, stride), j)])


def _tile_rows(builder: Any, tile: Any, i: Any, j: Any, count: int) -> list[Any]:
    return [_element(builder, tile, builder.add(i, _int(row)), j) for row in range(count)]


def _cell(builder: Any, panels: Any, row: Any, column: Any) -> Any:
    panel = builder.mul(builder.udiv(row, _int(WIDTH)), builder.extract_value(panels.shape, 1))
    start = builder.mul(builder.add(panel, column), _int(WIDTH))
    return builder.gep(panels.data, [builder.add(start, builder.urem(row, _int(WIDTH)))])


def _load_strip(builder: Any, first: Any) -> Any:
    kind = ir.VectorType(first.type.pointee, WIDTH)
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
