"""Frozen dataclasses for the package's own use, at a small part of the cost.

Python compiles six methods for each frozen dataclass, which would be a tenth of a small run. Here
it seldom compiles any, and it is mypy that refuses an assignment to a field. What users receive is
an ordinary frozen dataclass.
"""

from collections.abc import Callable
from dataclasses import MISSING, Field, dataclass, field, fields
from functools import cache, partial
from operator import attrgetter
from types import CodeType, FunctionType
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
    is_plain = _only_assigns(cls)
    dataclass(cls, init=not is_plain, eq=False, repr=False, kw_only=kw_only)
    cls.__repr__ = _describe
    if is_plain:
        cls.__init__ = _initializer(cls)
    if eq:
        key = attrgetter("__class__", *(part.name for part in fields(cls) if part.compare))
        cls.__eq__ = lambda self, other: type(self) is type(other) and key(self) == key(other)
        cls.__hash__ = lambda self: hash(key(self))
    return cls


def _only_assigns(cls: type) -> bool:
    """Whether all that its `__init__` has to do is to store each argument."""
    declared = *getattr(cls, "__dataclass_fields__", {}).values(), *vars(cls).values()
    return not hasattr(cls, "__post_init__") and all(
        part.init and part.default_factory is MISSING
        for part in declared
        if isinstance(part, Field)
    )


def _initializer(cls: Any) -> FunctionType:
    """The code for that many fields, with this class's names put in."""
    ordered, named = ([p for p in fields(cls) if p.kw_only == kind] for kind in (False, True))
    names = tuple(part.name for part in (*ordered, *named))
    code = _assignments(len(names)).replace(
        co_names=names,
        co_varnames=("self", *names),
        co_argcount=1 + len(ordered),
        co_kwonlyargcount=len(named),
        co_qualname=f"{cls.__qualname__}.__init__",
    )
    initialize = FunctionType(code, {})
    initialize.__defaults__ = tuple(p.default for p in ordered if p.default is not MISSING)
    initialize.__kwdefaults__ = {p.name: p.default for p in named if p.default is not MISSING}
    return initialize


@cache
def _assignments(count: int) -> CodeType:
    names = [f"field_{at}" for at in range(count)]
    body = "".join(f"self.{name} = {name}; " for name in names)
    module = compile(f"def __init__(self, {', '.join(names)}): {body}pass", "<frozen>", "exec")
    code: CodeType = module.co_consts[0]
    return code


def _describe(self: Any) -> str:
    shown = (f"{part.name}={getattr(self, part.name)!r}" for part in fields(self) if part.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"
