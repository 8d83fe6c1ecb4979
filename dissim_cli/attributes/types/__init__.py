"""One module for each family of attribute types. A new module is found without being listed."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from dissim_cli.attributes.base import Attribute

AttributeTypes = dict[str, type[Attribute[Any, Any]]]
_MODULES = [found.name for found in pkgutil.iter_modules(__path__)]


@cache
def attribute_types() -> AttributeTypes:
    return {name: kind for module in _MODULES for name, kind in _types_in(module).items()}


def find_type(name: str) -> type[Attribute[Any, Any]] | None:
    """The common types have their module's name in theirs, which spares importing the others."""
    likely = next((_types_in(module) for module in _MODULES if module in name), {})
    return likely.get(name) or attribute_types().get(name)


@cache
def _types_in(module: str) -> AttributeTypes:
    return {
        kind.name: kind
        for kind in vars(import_module(f"{__name__}.{module}")).values()
        if isinstance(kind, type) and issubclass(kind, Attribute) and "name" in vars(kind)
    }
