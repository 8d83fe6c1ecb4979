"""Compiling a kernel. Only this module and `entry` import Numba, so a warm run does without it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model, typeof_impl

from dissim_cli.compiled.callees import Function, Instruction
from dissim_cli.compiled.entry import entry_module
from dissim_cli.compiled.kinds import ArrayKind, Kind, Lanes, TupleKind
from dissim_cli.compiled.machine_code import MachineCode, target_machine
from dissim_cli.errors import MachineError, Problem

_SCALARS = {bool: types.boolean, int: types.int64, float: types.float64, None: types.void}


def compile_kernel(function: Function, kinds: Sequence[Kind]) -> MachineCode:
    if numba.config.DISABLE_JIT:
        message = "NUMBA_DISABLE_JIT is set, and dissim's loops exist only as compiled code."
        raise MachineError(Problem(message, fixes=("unset NUMBA_DISABLE_JIT",)))
    dispatcher, signature = _dispatcher(function), tuple(map(_numba_type, kinds))
    dispatcher.compile(signature)
    compiled = dispatcher.overloads[signature]
    key: Any = function.source.__name__, compiled.signature, tuple(kinds), function.allocates
    _, _, (kernel, bitcode) = compiled.library.serialize_using_object_code()
    module = binding.parse_bitcode(bitcode)
    externals = (
        declared.name
        for declared in (*module.functions, *module.global_variables)
        if declared.is_declaration and not declared.name.startswith("llvm.")
    )
    return MachineCode(kernel, compiled.fndesc.mangled_name, _entry(*key), tuple(externals))


@cache
def _entry(name: str, signature: Any, kinds: Sequence[Kind], allocates: bool) -> bytes:
    """The kernels of one family's measures all have the same."""
    module = entry_module(name, signature, kinds, allocates)
    return bytes(target_machine().emit_object(binding.parse_assembly(str(module))))


def load_runtime() -> None:
    """Numba's own functions, such as the one that allocates an array."""
    cpu_target.target_context.refresh()


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: Lanes) -> None:
        self.lanes = lanes
        super().__init__(f"lanes({lanes.dtype}, {lanes.width}, {lanes.height})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        dtype, width, height = kind.lanes
        row = ir.VectorType(manager.lookup(getattr(types, dtype)).get_value_type(), width)
        super().__init__(manager, kind, ir.LiteralStructType([row] * height) if height > 1 else row)


def _numba_type(kind: Kind) -> Any:
    if isinstance(kind, ArrayKind):
        element = numba.from_dtype(np.dtype(kind.dtype))
        return types.Array(element, kind.axes, "C", readonly=kind.is_output is False)
    if isinstance(kind, TupleKind):
        return types.BaseTuple.from_types(list(map(_numba_type, kind.items)), kind.container)
    return _LanesType(kind) if isinstance(kind, Lanes) else _SCALARS[kind]


def _kind(numba_type: Any) -> Kind:
    if isinstance(numba_type, types.Array):
        return ArrayKind(numba_type.dtype.name, numba_type.ndim)
    if isinstance(numba_type, types.BaseTuple):
        return TupleKind(tuple(map(_kind, numba_type)))
    if isinstance(numba_type, _LanesType):
        return numba_type.lanes
    return float if isinstance(numba_type, types.Float) else int


@cache
def _dispatcher(function: Function) -> Any:
    return numba.njit(
        function.source,
        error_model="numpy",
        forceinline=not function.allocates,
        no_cfunc_wrapper=True,
        no_cpython_wrapper=True,
        _nrt=function.allocates,
    )


@cache
def _intrinsic_type(instruction: Instruction) -> Any:
    def typer(typing_context: Any, *given: Any) -> tuple[Any, Callable[..., Any]]:
        def lower(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            arguments = [
                context.make_array(kind)(context, builder, code)
                if isinstance(kind, types.Array)
                else code
                for kind, code in zip(given, cgutils.unpack_tuple(builder, packed[0]), strict=True)
            ]
            emitted = instruction.emit(builder, *arguments)
            if isinstance(emitted, list):
                return context.make_tuple(builder, signature.return_type, emitted)
            return context.get_dummy_value() if emitted is None else emitted

        result = _numba_type(instruction.result(*map(_kind, given)))
        return result(types.StarArgTuple.from_types(given)), lower

    made = intrinsic(typer)
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(made)


typeof_impl.register(Function, lambda function, _: types.Dispatcher(_dispatcher(function)))
typeof_impl.register(Instruction, lambda instruction, _: _intrinsic_type(instruction))
