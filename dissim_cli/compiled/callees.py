"""What kernels can call. These are only records, until a kernel that calls one is compiled."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the catalogue of measures is read without NumPy
    from dissim_cli.compiled.kinds import Kind


class Function:
    """A function that Numba compiles for kernels. Python can still call it."""

    def __init__(self, source: Callable[..., Any], allocates: bool) -> None:
        self.source, self.allocates = source, allocates

    def __call__(self, *arguments: Any) -> Any:
        return self.source(*arguments)


def inlined(source: Callable[..., Any]) -> Function:
    """Make a function callable in kernels, at no cost for the call. It may not make arrays."""
    return Function(source, allocates=False)


def allocating(source: Callable[..., Any]) -> Function:
    """For a function that makes arrays. The kernel that calls it must say that it `allocates`."""
    return Function(source, allocates=True)


class Instruction:
    """`emit(builder, *arguments)` writes LLVM's code, and `result` maps their kinds to its own."""

    def __init__(self, result: Callable[..., "Kind"], emit: Callable[..., Any]) -> None:
        self.result, self.emit = result, emit


def instruction(result: Callable[..., "Kind"]) -> Callable[[Callable[..., Any]], Any]:
    return lambda emit: Instruction(result, emit)
