"""Checking a public function's arguments by their annotations, as the shell's parser does."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache, wraps
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from dissim_cli.errors import refusal
from dissim_cli.text import printable

P = ParamSpec("P")
T = TypeVar("T")

Names = str | Sequence[str]
"""One column's name, or several."""

_PLAIN = (bool, int, float, str, NoneType)


def as_names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """A number, a word or a list of the wrong type raises `InputError`, and not some later error.

    Tables and schemas are left to their readers.
    """
    parameters = inspect.signature(function).parameters
    kinds = {name: p.annotation for name, p in parameters.items() if _is_plain(p.annotation)}

    def check(name: str, value: Any) -> Any:
        if name not in kinds or value is parameters[name].default:
            return value
        try:
            return _adapter(kinds[name]).validate_python(_as_builtin(value))
        except ValidationError as error:
            expected = (fault["msg"].removeprefix("Input should be ") for fault in error.errors())
            wanted = " or ".join(dict.fromkeys(text.split(", unable")[0] for text in expected))
            found = printable(repr(value)[:60])
            raise refusal(f"`{name}` is {found}; expected {wanted}.") from None

    @wraps(function)
    def call(*positional: Any, **named: Any) -> T:
        leading = [*map(check, parameters, positional), *positional[len(parameters) :]]
        return function(*leading, **{name: check(name, value) for name, value in named.items()})

    return call


def _is_plain(annotation: Any) -> bool:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _is_plain(parts[0])
    if origin in (Union, UnionType, Sequence):
        return all(map(_is_plain, parts))
    return origin is Literal or annotation in _PLAIN


def _as_builtin(value: Any) -> Any:
    """NumPy's scalars and arrays, and pandas' indexes, stand for Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)
