"""Running a formula on a patch, a strip or plain numbers, to emit its instructions.

A strip is one of LLVM's vectors, and a taller patch is a structure of those, one for each row.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir

from dissim_cli.compiled.arithmetic import Value


def trace(formula: Callable[..., Any], step: int, builder: Any, *arguments: Any) -> Any:
    """The formula's result in the shape of its arguments. It may give a list of results."""

    def whole(rows: list[list[Value]]) -> Any:
        return stack(builder, [join(builder, [part.code for part in row]) for row in rows])

    rows = results_by_part(formula, step, builder, arguments)
    if isinstance(rows[0][0], Value):
        return whole(rows)
    return [whole([[part[at] for part in row] for row in rows]) for at in range(len(rows[0][0]))]


def results_by_part(
    formula: Callable[..., Any], step: int, builder: Any, arguments: Sequence[Any]
) -> list[list[Any]]:
    """For each row, the formula's results on `step` lanes at a time.

    One part is finished before the next begins. Taken an operation at a time for the whole patch,
    a formula needs so many registers that AVX2 keeps the running sums in memory.
    """
    height, width = _shape(arguments)
    step = min(step, width)

    def part(code: Any, row: int, start: int) -> Any:
        if isinstance(code.type, ir.ArrayType):  # a tuple
            items = (builder.extract_value(code, at) for at in range(code.type.count))
            return [part(item, row, start) for item in items]
        if isinstance(code.type, ir.LiteralStructType):
            code = builder.extract_value(code, row)
        if isinstance(code.type, ir.VectorType):
            return Value(builder, pick(builder, code, start, step))
        if isinstance(code.type, ir.IntType):
            code = builder.sitofp(code, ir.DoubleType())
        return Value(builder, spread(builder, code, step) if width else code)

    starts = range(0, width, step) if width else [0]
    return [
        [formula(*(part(code, row, start) for code in arguments)) for start in starts]
        for row in range(height)
    ]


def _shape(arguments: Sequence[Any]) -> tuple[int, int]:
    """The width is 0 if they are all plain numbers."""
    for code in arguments:
        kind = code.type.element if isinstance(code.type, ir.ArrayType) else code.type
        if isinstance(kind, ir.LiteralStructType):
            return len(kind.elements), kind.elements[0].count
        if isinstance(kind, ir.VectorType):
            return 1, kind.count
    return 1, 0


def stack(builder: Any, rows: list[Any]) -> Any:
    if len(rows) == 1:
        return rows[0]
    patch = ir.Constant(ir.LiteralStructType([row.type for row in rows]), ir.Undefined)
    for at, row in enumerate(rows):
        patch = builder.insert_value(patch, row, at)
    return patch


def rows_of(builder: Any, patch: Any) -> list[Any]:
    if isinstance(patch.type, ir.VectorType):
        return [patch]
    return [builder.extract_value(patch, at) for at in range(len(patch.type.elements))]


def pick(builder: Any, lanes: Any, start: int, count: int) -> Any:
    if count == lanes.type.count:
        return lanes
    return _shuffle(builder, lanes, lanes, range(start, start + count))


def spread(builder: Any, scalar: Any, count: int) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, count), ir.Undefined)
    first = builder.insert_element(empty, scalar, ir.IntType(64)(0))
    return _shuffle(builder, first, empty, [0] * count)


def join(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        lanes = range(2 * parts[0].type.count)
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [_shuffle(builder, first, second, lanes) for first, second in pairs]
    return parts[0]


def _shuffle(builder: Any, first: Any, second: Any, lanes: Sequence[int]) -> Any:
    picks = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
    return builder.shuffle_vector(first, second, picks)
