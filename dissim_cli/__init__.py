"""How unlike are the rows of a table? Start with `matrix`, `neighbors` or `fit`.

Every command of `dissim` is a function here, and `dissim_cli.sklearn` has two transformers.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dissim_cli.errors import DissimError, InputError, MachineError
from dissim_cli.version import __version__ as __version__

if TYPE_CHECKING:
    from dissim_cli.api.checks import Verdict as Verdict
    from dissim_cli.api.checks import check as check
    from dissim_cli.api.clusters import assign as assign
    from dissim_cli.api.clusters import cluster as cluster
    from dissim_cli.api.delta import delta_fit as delta_fit
    from dissim_cli.api.delta import delta_predict as delta_predict
    from dissim_cli.api.looking import describe as describe
    from dissim_cli.api.looking import explain as explain
    from dissim_cli.api.looking import measures as measures
    from dissim_cli.api.maps import embed as embed
    from dissim_cli.api.matches import match as match
    from dissim_cli.api.matrices import Matrix as Matrix
    from dissim_cli.api.matrices import compute as compute
    from dissim_cli.api.matrices import matrix as matrix
    from dissim_cli.api.neighbors import neighbors as neighbors
    from dissim_cli.api.reference import Reference as Reference
    from dissim_cli.api.reference import fit as fit
    from dissim_cli.api.report import report as report
    from dissim_cli.api.schemas import draft_schema as draft_schema
    from dissim_cli.api.schemas import init as init
    from dissim_cli.api.significance import Mantel as Mantel
    from dissim_cli.api.significance import Permanova as Permanova
    from dissim_cli.api.significance import mantel as mantel
    from dissim_cli.api.significance import permanova as permanova

# Each is imported on first use, so that `dissim --help` does not wait for NumPy.
_MODULES = {
    "checks": ("Verdict", "check"),
    "clusters": ("assign", "cluster"),
    "delta": ("delta_fit", "delta_predict"),
    "looking": ("describe", "explain", "measures"),
    "maps": ("embed",),
    "matches": ("match",),
    "matrices": ("Matrix", "compute", "matrix"),
    "neighbors": ("neighbors",),
    "reference": ("Reference", "fit"),
    "report": ("report",),
    "schemas": ("draft_schema", "init"),
    "significance": ("Mantel", "Permanova", "mantel", "permanova"),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

__all__ = ["DissimError", "InputError", "MachineError"]
__all__ += sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.api.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted([*__all__, "__doc__", "__name__", "__version__"])
