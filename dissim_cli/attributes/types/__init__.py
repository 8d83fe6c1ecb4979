"""One module for each family of attribute types. A new module is found without being listed."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from dissim_cli.attributes.base import Attribute


@cache
def attribute_types() -> dict[str, type[Attribute[Any, Any]]]:
    modules = [
        import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    ]
    return {
        kind.name: kind
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, Attribute) and "name" in vars(kind)
    }
