"""A compiled kernel: keeping it on disk, and loading it.

Numba's own cache cannot be read without importing Numba, which takes longer than a small job.
"""

import ctypes
import hashlib
import marshal
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from llvmlite import binding

ENTRY, KERNEL = "dissim_entry", "dissim_kernel"
ERRORS: dict[type[Exception], str] = {
    error: f"dissim_{error.__name__}" for error in (MemoryError, RuntimeError, TypeError)
}
"""The symbols of what ENTRY raises. `PyExc_TypeError` will not do: it is the address of a pointer
to the class, until Numba redefines it as the address of the class."""
_CHECKSUM_BYTES = 32
_CALL = ctypes.PYFUNCTYPE(ctypes.c_double, ctypes.py_object)


class MachineCode(NamedTuple):
    kernel: bytes
    """An object file, in which the loop is called `symbol`."""
    symbol: str
    entry: bytes
    """Another, whose function ENTRY takes a tuple of the arguments and calls KERNEL."""
    externals: tuple[str, ...]
    """What they use of this process: Python's, C's, and perhaps Numba's own."""

    def can_link(self) -> bool:
        if self.externals:
            _engine()  # which makes the process's own functions known to LLVM
        return all(map(binding.address_of_symbol, self.externals))

    def link(self) -> Callable[[tuple[Any, ...]], float]:
        """For one thread at a time, since it redefines KERNEL."""
        for error, symbol in ERRORS.items():
            binding.add_symbol(symbol, id(error))
        engine = _engine()  # its own, as two kernels may give one name to different functions
        _load(engine, self.kernel)
        binding.add_symbol(KERNEL, engine.get_function_address(self.symbol))
        _load(engine, self.entry)
        function = _CALL(engine.get_function_address(ENTRY))
        engine.detach()  # so that its code stays for as long as the process, and its threads
        return function


def target_machine() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
        opt=1, jit=True
    )


def _engine() -> Any:
    return binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())


def _load(engine: Any, contents: bytes) -> None:
    engine.add_object_file(binding.ObjectFileRef.from_data(contents))
    engine.finalize_object()


def stored(name: str) -> MachineCode | None:
    """None also if its file is damaged."""
    for path in _places(name):
        with suppress(OSError):
            contents = path.read_bytes()
            checksum, body = contents[:_CHECKSUM_BYTES], contents[_CHECKSUM_BYTES:]
            if hashlib.sha256(body).digest() == checksum:
                return MachineCode(*marshal.loads(body))
    return None


def store(name: str, code: MachineCode) -> None:
    """A full disk, or having no writable folder, costs the next run time and no more."""
    body = marshal.dumps(tuple(code))
    for path in _places(name):
        draft = path.with_suffix(f".{os.urandom(8).hex()}")  # parallel jobs may all be compiling
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(hashlib.sha256(body).digest() + body)
            draft.replace(path)
            return
        except OSError:
            with suppress(OSError):
                draft.unlink()


def _places(name: str) -> list[Path]:
    folders = [Path(__file__).with_name("__pycache__")]
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        folders = [Path(chosen, "dissim")]
    with suppress(RuntimeError):  # the user has no home
        folders.append(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "dissim"))
    return [folder / f"{name}.kernel" for folder in folders]
