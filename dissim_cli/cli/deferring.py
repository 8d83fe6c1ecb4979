"""Putting off the import of a module until something in it is used.

`importlib.util.LazyLoader` will not do, as an `import` statement is enough to make it load.
"""

import sys
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any


def defer(name: str, *functions: str, **substitutes: Any) -> None:
    """The `functions` can be imported from it by name, and load it only when they are called. The
    `substitutes` serve in place of what it has under their names."""
    if name in sys.modules or not (spec := find_spec(name)):
        return
    sys.modules[name] = stand_in = _StandIn(name)
    vars(stand_in).update(__spec__=spec, __path__=spec.submodule_search_locations or [])
    vars(stand_in).update({each: partial(_call, name, each) for each in functions}, **substitutes)
    package, _, last = name.rpartition(".")
    if package:
        setattr(sys.modules[package], last, stand_in)


class _StandIn(ModuleType):
    def __getattr__(self, attribute: str) -> Any:
        return getattr(_loaded(self.__name__), attribute)


def _loaded(name: str) -> ModuleType:
    if isinstance(sys.modules.get(name), _StandIn):
        sys.modules.pop(name, None)
    return import_module(name)


def _call(name: str, function: str, /, *arguments: Any, **named: Any) -> Any:
    return getattr(_loaded(name), function)(*arguments, **named)
