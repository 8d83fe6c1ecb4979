"""Asking for memory ahead of its use, in loops that jump about in a large array."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_INT, _POINTER = ir.IntType(32), cgutils.voidptr_t


def _typer(typing_context: Any, array: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), _POINTER)
        kind = ir.FunctionType(ir.VoidType(), [_POINTER, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # to read, keep near, data
        return context.get_dummy_value()

    return types.void(array, types.int64), lower


prefetch = intrinsic(_typer)
"""Takes an array of one axis and an index, which may lie outside it."""
