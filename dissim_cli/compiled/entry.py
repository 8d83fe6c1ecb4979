"""The function through which Python calls a kernel. It checks and unpacks the arguments, and
releases the GIL. Numba's own wrapper does the same, but calls into Numba to do it."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.np.arrayobj import populate_array

from dissim_cli.compiled.kinds import ArrayKind, Kind, TupleKind
from dissim_cli.compiled.machine_code import ENTRY, ERRORS, KERNEL

_INT, _DOUBLE, _POINTER, _SIZE = ir.IntType(32), ir.DoubleType(), cgutils.voidptr_t, cgutils.intp_t

# Python's Py_buffer and its flags, which belong to the stable ABI.
_BUFFER = ir.LiteralStructType(
    [_POINTER, _POINTER, _SIZE, _SIZE, _INT, _INT, _POINTER, *[_SIZE.as_pointer()] * 4]
)
_DATA, _AXES, _FORMAT, _SHAPE = 0, 5, 6, 7
_WRITABLE, _WITH_FORMAT, _C_CONTIGUOUS = 0x1, 0x4, 0x38


def entry_module(name: str, signature: Any, kinds: Sequence[Kind], allocates: bool) -> Any:
    """ENTRY takes a tuple of the arguments, and returns KERNEL's result as a float."""
    context, result_type, given = cpu_target.target_context, signature.return_type, signature.args
    module = context.create_module(ENTRY)
    entry = ir.Function(module, ir.FunctionType(_DOUBLE, [_POINTER]), ENTRY)
    builder = ir.IRBuilder(entry.append_basic_block())
    reader = _ArgumentReader(context, builder)
    arguments = reader.items(entry.args[0], kinds, given)
    kernel = ir.Function(module, context.call_conv.get_function_type(result_type, given), KERNEL)
    thread = reader.python.save_thread()
    status, result = context.call_conv.call_function(builder, kernel, result_type, given, arguments)
    reader.python.restore_thread(thread)
    error = MemoryError if allocates else RuntimeError
    reader.stop_if(status.is_error, error, f"{name} failed")
    has_result = result_type != types.void
    builder.ret(
        context.cast(builder, result, result_type, types.float64) if has_result else _DOUBLE(0)
    )
    return module


class _ArgumentReader:
    """Writes the code that turns Python's objects into a kernel's values."""

    def __init__(self, context: Any, builder: Any) -> None:
        self._context, self._builder = context, builder
        self.python = context.get_python_api(builder)
        self._view = builder.alloca(_BUFFER)

    def stop_if(
        self, condition: Any, error: type[Exception] | None = None, message: str = ""
    ) -> None:
        """With no `error`, Python has already set one."""
        with self._builder.if_then(condition, likely=False):
            if error:
                self.python.err_set_string(ERRORS[error], message)
            self._builder.ret(_DOUBLE(0))

    def items(self, source: Any, kinds: Sequence[Kind], given: Sequence[Any]) -> list[Any]:
        size = self._call("PyTuple_Size", _SIZE, source)
        is_wrong = self._builder.icmp_signed("!=", size, _SIZE(len(kinds)))
        self.stop_if(is_wrong, TypeError, f"a kernel needs a tuple of {len(kinds)}")
        return [
            self._value(self._call("PyTuple_GetItem", _POINTER, source, _SIZE(at)), *both)
            for at, both in enumerate(zip(kinds, given, strict=True))
        ]

    def _value(self, source: Any, kind: Kind, numba_type: Any) -> Any:
        if isinstance(kind, TupleKind):
            items = self.items(source, kind.items, numba_type)
            return self._context.make_tuple(self._builder, numba_type, items)
        if isinstance(kind, ArrayKind):
            return self._array(source, kind, numba_type)
        if kind is bool:
            value = self._builder.trunc(self._call("PyObject_IsTrue", _INT, source), ir.IntType(1))
        elif kind is int:
            value = self._call("PyLong_AsLongLong", ir.IntType(64), source)
        else:
            value = self._call("PyFloat_AsDouble", _DOUBLE, source)
        self.stop_if(self.python.c_api_error())
        return value

    def _array(self, source: Any, kind: ArrayKind, numba_type: Any) -> Any:
        builder, view, dtype = self._builder, self._view, np.dtype(kind.dtype)

        def field(index: int) -> Any:
            return builder.load(cgutils.gep_inbounds(builder, view, 0, index))

        flags = _INT(_C_CONTIGUOUS | _WITH_FORMAT | _WRITABLE * bool(kind.is_output))
        failed = self._call("PyObject_GetBuffer", _INT, source, view, flags)
        self.stop_if(cgutils.is_true(builder, failed))
        # As in Python's `struct`. An array that is not aligned has "=" before its letter.
        is_unaligned = builder.zext(self._is_among(builder.load(field(_FORMAT)), "=^"), _SIZE)
        letter = builder.load(builder.gep(field(_FORMAT), [is_unaligned]))
        letters = "".join(code for code in np.typecodes["All"] if np.dtype(code) == dtype)
        has_axes = builder.icmp_signed("==", field(_AXES), _INT(kind.axes))
        is_right = builder.and_(self._is_among(letter, letters), has_axes)
        data, lengths = field(_DATA), field(_SHAPE)
        self._call("PyBuffer_Release", ir.VoidType(), view)  # the arguments keep the array alive
        message = f"a kernel needs a {kind.axes}-D array of {kind.dtype}"
        self.stop_if(builder.not_(is_right), TypeError, message)
        shape = [builder.load(cgutils.gep(builder, lengths, axis)) for axis in range(kind.axes)]
        strides = [_SIZE(dtype.itemsize)]
        for length in reversed(shape[1:]):
            strides.insert(0, builder.mul(strides[0], length))
        array = self._context.make_array(numba_type)(self._context, builder)
        data = builder.bitcast(data, array.data.type)
        populate_array(array, data, shape, strides, dtype.itemsize, meminfo=None)
        return array._getvalue()

    def _is_among(self, letter: Any, letters: str) -> Any:
        tests = [self._builder.icmp_signed("==", letter, letter.type(ord(c))) for c in letters]
        return reduce(self._builder.or_, tests)

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self._builder.module, kind, name)
        return self._builder.call(function, arguments)
