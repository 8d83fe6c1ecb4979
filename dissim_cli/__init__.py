"""How unlike are the rows of a table? See `matrix` and `neighbors`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dissim_cli.errors import DissimError, InputError, MachineError
from dissim_cli.version import __version__ as __version__

if TYPE_CHECKING:
    from dissim_cli.api import Matrix, matrix, neighbors

__all__ = ["DissimError", "InputError", "MachineError", "Matrix", "matrix", "neighbors"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `dissim --help` does not wait for NumPy.
    if name in __all__:
        return getattr(import_module("dissim_cli.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
