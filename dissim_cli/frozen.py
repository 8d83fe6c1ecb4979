"""Frozen dataclasses for the package's own use, at a third of the cost.

Python compiles six methods for each frozen dataclass, which came to a tenth of a small run. Here it
compiles only `__init__`, and it is mypy that refuses an assignment to a field. What users receive
is an ordinary frozen dataclass.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform, overload

T = TypeVar("T", bound=type)


@overload
def frozen(cls: T, /) -> T: ...
@overload
def frozen(*, eq: bool = True, kw_only: bool = False) -> Callable[[T], T]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: Any = None, /, *, eq: bool = True, kw_only: bool = False) -> Any:
    if cls is None:
        return partial(frozen, eq=eq, kw_only=kw_only)
    cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` works one out from the signature
    dataclass(cls, eq=False, repr=False, kw_only=kw_only)
    cls.__repr__ = _describe
    if eq:
        key = attrgetter("__class__", *(part.name for part in fields(cls) if part.compare))
        cls.__eq__ = lambda self, other: type(self) is type(other) and key(self) == key(other)
        cls.__hash__ = lambda self: hash(key(self))
    return cls


def _describe(self: Any) -> str:
    shown = (f"{part.name}={getattr(self, part.name)!r}" for part in fields(self) if part.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"
