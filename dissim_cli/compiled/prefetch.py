"""Asking for memory ahead of its use, where the processor cannot foresee it."""

from typing import Any

from llvmlite import ir

from dissim_cli.compiled.callees import instruction

_INT, _POINTER = ir.IntType(32), ir.IntType(8).as_pointer()


@instruction(lambda array, index: None)
def prefetch(builder: Any, array: Any, index: Any) -> None:
    """The index counts through the whole array, and may lie outside it."""
    address = builder.bitcast(builder.gep(array.data, [index]), _POINTER)
    kind = ir.FunctionType(ir.VoidType(), [_POINTER, _INT, _INT, _INT])
    function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
    builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # to read, keep near, data
