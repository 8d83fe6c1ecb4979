"""Kernels: functions that Numba compiles on first use and keeps on disk."""

import contextlib
import hashlib
import linecache
import logging
import os
import pickle
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Annotated, Any

import numba
from numba import types
from numba.core import config
from numba.core.caching import FunctionCache

from dissim_cli.arrays import Floats, Ints, Words
from dissim_cli.compiled.processor import PROCESSOR
from dissim_cli.errors import MachineError, Problem

# A kernel's annotations are its one signature. Arrays are C-contiguous.
Vector = Annotated[Floats, types.Array(types.float64, 1, "C", readonly=True)]
Matrix2D = Annotated[Floats, types.Array(types.float64, 2, "C", readonly=True)]
Panels = Annotated[Floats, types.Array(types.float64, 3, "C", readonly=True)]
WordPanels = Annotated[Words, types.Array(types.uint64, 3, "C", readonly=True)]
Indices = Annotated[Ints, types.Array(types.int64, 1, "C", readonly=True)]
OutVector = Annotated[Floats, types.Array(types.float64, 1, "C")]
OutMatrix2D = Annotated[Floats, types.Array(types.float64, 2, "C")]
OutIndices = Annotated[Ints, types.Array(types.int64, 1, "C")]
OutIndexMatrix2D = Annotated[Ints, types.Array(types.int64, 2, "C")]
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}

_PACKAGE = Path(__file__).parent.parent
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_compiling = threading.Lock()


class Kernel:
    """A compiled loop that releases the GIL.

    The function may be a closure. `variant` must then tell what it closes over from anything else.
    A parameter annotated `Any` takes the type of its first argument, such as a tuple of arrays.
    Unless it `allocates`, a kernel does without Numba's runtime and so loads much faster.
    """

    def __init__(
        self, function: Callable[..., Any], variant: str = "", allocates: bool = False
    ) -> None:
        self._function = function
        self._variant = variant
        self._allocates = allocates
        self._compiled: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is None:
            with _compiling:
                self._compiled = self._compiled or self._compile(arguments)
        return self._compiled(*arguments)

    def _compile(self, arguments: tuple[Any, ...]) -> Callable[..., Any]:
        if config.DISABLE_JIT:
            message = "NUMBA_DISABLE_JIT is set, and dissim's loops exist only as compiled code."
            raise MachineError(Problem(message, fixes=("unset NUMBA_DISABLE_JIT",)))
        given = self._function
        function = FunctionType(given.__code__, given.__globals__, closure=given.__closure__)
        function.__qualname__ = self.cache_name()
        dispatcher = numba.njit(function, nogil=True, _nrt=self._allocates, **_OPTIONS)
        with contextlib.suppress(RuntimeError):  # no folder is writable: compile on every run
            dispatcher._cache = _Cache(function, self._allocates)
        kinds = [kind for name, kind in given.__annotations__.items() if name != "return"]
        signature = tuple(
            numba.typeof(argument) if kind is Any else _SCALARS.get(kind) or kind.__metadata__[0]
            for kind, argument in zip(kinds, arguments, strict=True)
        )
        with numba.core.event.install_listener("numba:compile", _Announcer()):
            dispatcher.compile(signature)
        dispatcher.disable_compile()
        return dispatcher  # type: ignore[no-any-return]

    def cache_name(self) -> str:
        """Numba files its cache by name, so the name holds all that the machine code depends on.

        Stale code, or another processor's, then cannot run, and no two variants share an index
        file, which parallel jobs would corrupt.
        """
        settings = numba.__version__, config.BOUNDSCHECK, int(config.OPT)
        identity = self._function.__qualname__, self._variant, _source_digest(), PROCESSOR, settings
        digest = hashlib.sha256(repr(identity).encode()).hexdigest()
        return f"{self._function.__name__}_{digest[:20]}"


def inlined(function: Callable[..., Any]) -> Any:
    """Make a function callable in kernels, at no cost for the call. It may not allocate."""
    return numba.njit(function, forceinline=True, no_cpython_wrapper=True, _nrt=False, **_OPTIONS)


def identify(formula: Callable[..., Any]) -> str:
    """The `variant` for a top-level function, which may lie outside this package."""
    code = formula.__code__
    source = hashlib.sha256("".join(linecache.getlines(code.co_filename)).encode()).hexdigest()
    return f"{formula.__module__}.{formula.__qualname__} {code.co_firstlineno} {source}"


class _Announcer(numba.core.event.Listener):  # type: ignore[misc]
    def on_start(self, event: Any) -> None:
        logging.getLogger("dissim").info(
            "compiling the loops for this processor, which later runs skip"
        )

    def on_end(self, event: Any) -> None:
        pass


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, except that a damaged file or a full disk costs time and not the run."""

    def __init__(self, function: Callable[..., Any], needs_runtime: bool) -> None:
        super().__init__(function)
        self._needs_runtime = needs_runtime

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba would add a pickle of the closure, which differs from run to run.
        return signature, codegen.magic_tuple()

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own method first imports its whole compiler, which takes longer than a small job.
        load = super().load_overload if self._needs_runtime else self._load_overload
        try:
            return load(signature, context)
        except (OSError, EOFError, pickle.UnpicklingError):
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(signature, compiled)


@cache
def _source_digest() -> str:
    """Of the whole package, since a kernel may use a constant from any module."""
    files = sorted(
        Path(folder, name)
        for folder, _, names in os.walk(_PACKAGE)
        for name in names
        if name.endswith(".py")
    )
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


_source_digest()  # now, so that an upgrade under a running program cannot misname its kernels
