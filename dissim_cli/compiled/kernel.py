"""Kernels: functions that Numba compiles on first use, and that are then kept on disk."""

import hashlib
import importlib.util
import linecache
import logging
import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import llvmlite

from dissim_cli.arrays import Floats, Ints, Words
from dissim_cli.compiled import machine_code
from dissim_cli.compiled.callees import Function
from dissim_cli.compiled.kinds import ArrayKind, Kind, kind_of
from dissim_cli.compiled.processor import PROCESSOR

# A kernel's annotations are its one signature.
Vector = Annotated[Floats, ArrayKind("float64", 1)]
Matrix2D = Annotated[Floats, ArrayKind("float64", 2)]
Panels = Annotated[Floats, ArrayKind("float64", 3)]
WordPanels = Annotated[Words, ArrayKind("uint64", 3)]
Indices = Annotated[Ints, ArrayKind("int64", 1)]
OutVector = Annotated[Floats, ArrayKind("float64", 1, is_output=True)]
OutMatrix2D = Annotated[Floats, ArrayKind("float64", 2, is_output=True)]
OutIndices = Annotated[Ints, ArrayKind("int64", 1, is_output=True)]
OutIndexMatrix2D = Annotated[Ints, ArrayKind("int64", 2, is_output=True)]

_NUMBA_SETTINGS = "NUMBA_BOUNDSCHECK", "NUMBA_OPT", "NUMBA_ENABLE_AVX"
_loading = threading.Lock()


class Kernel:
    """A compiled loop that releases the GIL.

    The function may be a closure. `variant` must then tell what it closes over from anything else.
    A parameter annotated `Any` takes the type of its first argument, such as a tuple of arrays.
    Unless it `allocates`, a kernel that was compiled before runs without importing Numba.
    """

    def __init__(
        self, function: Callable[..., Any], variant: str = "", allocates: bool = False
    ) -> None:
        self._function = Function(function, allocates)
        self._variant = variant
        self._parameters = dict(function.__annotations__)
        self._result_type = self._parameters.pop("return", None)
        self._entry: Callable[[tuple[Any, ...]], float] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self._entry is None:
            with _loading:
                self._entry = self._entry or self._machine_code(arguments).link()
        result = self._entry(arguments)
        return None if self._result_type is None else self._result_type(result)

    def _machine_code(self, arguments: tuple[Any, ...]) -> machine_code.MachineCode:
        kinds = [
            kind_of(argument)
            if declared is Any
            else getattr(declared, "__metadata__", [declared])[0]
            for declared, argument in zip(self._parameters.values(), arguments, strict=True)
        ]
        name = self.cache_name(kinds)
        code = machine_code.stored(name)
        if code is None or not code.can_link():
            from dissim_cli.compiled import compiler

            compiler.load_runtime()
            if code is None or not code.can_link():
                logging.getLogger("dissim").info(
                    "compiling the loops for this processor, which later runs skip"
                )
                code = compiler.compile_kernel(self._function, kinds)
                machine_code.store(name, code)
        return code

    def cache_name(self, kinds: list[Kind]) -> str:
        """It holds all that the code depends on, so that stale or foreign code cannot run."""
        source = self._function.source
        tools = _numba_version(), llvmlite.__version__, sys.implementation.cache_tag, sys.platform
        settings = [os.environ.get(name) for name in _NUMBA_SETTINGS]
        identity = source.__qualname__, self._variant, kinds, _source_digest()
        digest = hashlib.sha256(repr((identity, PROCESSOR, tools, settings)).encode()).hexdigest()
        return f"{source.__name__}_{digest[:20]}"


def identify(formula: Callable[..., Any]) -> str:
    """The `variant` for a top-level function, which may lie outside this package."""
    code = formula.__code__
    source = hashlib.sha256("".join(linecache.getlines(code.co_filename)).encode()).hexdigest()
    return f"{formula.__module__}.{formula.__qualname__} {code.co_firstlineno} {source}"


@cache
def _numba_version() -> bytes:
    """The file that states it, as importing Numba or its metadata is slow."""
    spec = importlib.util.find_spec("numba")
    assert spec and spec.origin
    return Path(spec.origin).with_name("_version.py").read_bytes()


@cache
def _source_digest() -> str:
    """Of the whole package, since a kernel may use a constant from any module."""
    digest = hashlib.sha256()
    for folder, subfolders, names in os.walk(Path(__file__).parent.parent):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for name in sorted(name for name in names if name.endswith(".py")):
            # Every run pays for this, and `open` takes half as long again.
            file = os.open(f"{folder}/{name}", os.O_RDONLY)
            digest.update(os.read(file, os.fstat(file).st_size))
            os.close(file)
    return digest.hexdigest()


_source_digest()  # now, so that an upgrade under a running program cannot misname its kernels
