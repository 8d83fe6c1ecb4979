"""Kernels: functions that Numba compiles on first use and keeps on disk."""

import contextlib
import hashlib
import logging
import pickle
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Annotated, Any

import numba
from numba import types
from numba.core.caching import FunctionCache

from dissim_cli.arrays import Floats, Ints, Words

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

OPEN: Any = None

_PACKAGE = Path(__file__).parent.parent
_compiling = threading.Lock()


class Kernel:
    """A compiled loop that releases the GIL.

    A function may be a template, whose global names that hold OPEN are filled in by `parts`.
    `variant` must then tell those parts from any others.
    Unless it `allocates`, a kernel does without Numba's runtime and so loads much faster.
    """

    def __init__(
        self, function: Callable[..., Any], variant: str = "", allocates: bool = False, **parts: Any
    ) -> None:
        self._function = function
        self._variant = variant
        self._allocates = allocates
        self._parts = parts
        self._compiled: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is None:
            with _compiling:
                self._compiled = self._compiled or self._compile()
        return self._compiled(*arguments)

    def _compile(self) -> Callable[..., Any]:
        template = self._function
        function = FunctionType(template.__code__, template.__globals__ | self._parts)
        # Numba files its cache by name. A name for each variant and state of the source keeps
        # stale code from running, and keeps parallel jobs from sharing one index file.
        layer = template.__module__.split(".")[1]
        digest = hashlib.sha256(f"{self._variant} {_source_stamp(layer)}".encode()).hexdigest()
        function.__qualname__ = f"{template.__name__}_{digest[:16]}"
        dispatcher = numba.njit(
            function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=self._allocates
        )
        with contextlib.suppress(RuntimeError):  # no folder is writable: compile on every run
            dispatcher._cache = _Cache(function, self._allocates)
        signature = tuple(
            _SCALARS.get(kind) or kind.__metadata__[0]
            for name, kind in template.__annotations__.items()
            if name != "return"
        )
        with numba.core.event.install_listener("numba:compile", _Announcer()):
            dispatcher.compile(signature)
        dispatcher.disable_compile()
        return dispatcher  # type: ignore[no-any-return]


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
def _source_stamp(layer: str) -> str:
    files = [file for name in ("compiled", layer) for file in (_PACKAGE / name).rglob("*.py")]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()
