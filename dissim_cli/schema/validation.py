"""Checking one block of a schema against its options, in messages that point at the line."""

from typing import Any, TypeVar, get_args

from pydantic import ValidationError

from dissim_cli.errors import InputError, Problem
from dissim_cli.options import Options
from dissim_cli.schema.document import Document
from dissim_cli.text import listing, printable, quote, suggestion

Model = TypeVar("Model", bound=Options)
Path = tuple[str | int, ...]

_EXPECTED = {
    "float_parsing": "a number",
    "float_type": "a number",
    "finite_number": "a finite number",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "string_type": "one value",
    "tuple_type": "a list, such as [a, b]",
    "list_type": "a list",
    "dict_type": "a mapping of `key: value` lines",
    "model_type": "a mapping of `key: value` lines",
}


def validate(model: type[Model], block: Any, document: Document, path: Path, what: str) -> Model:
    """`what` names the block in messages."""
    try:
        return model.model_validate(block)
    except ValidationError as error:
        # A value that may take two forms fails once for each. The first says enough.
        first_by_key = {fault["loc"][:1]: fault for fault in reversed(error.errors())}
        problems = [
            Problem(_message(fault, model, what), document.where(*path, *fault["loc"]))
            for fault in reversed(first_by_key.values())
        ]
        raise InputError(*problems) from None


def _message(fault: Any, model: type[Options], what: str) -> str:
    fields = {option.alias or key: option for key, option in model.model_fields.items()}
    key = str(fault["loc"][0]) if fault["loc"] else None
    if fault["type"] == "extra_forbidden":
        near = suggestion(str(key), fields)
        return f"{what} has no key {quote(str(key))}.{near} It takes {', '.join(fields)}."
    subject = f"`{printable(key)}` in {what}" if key else what
    if fault["type"] == "missing":
        return f"{subject} is missing{' a value' * (len(fault['loc']) > 1)}."
    if fault["type"] == "value_error":
        return f"{subject}: {fault['ctx']['error']}."
    found = fault["input"]
    shown = (
        quote(found)
        if isinstance(found, str)
        else "a list"
        if isinstance(found, list)
        else "a mapping"
    )
    if fault["type"] == "literal_error" and key in fields:
        choices = _literals(fields[key].annotation)
        near = suggestion(found, choices) if isinstance(found, str) else ""
        return f"{subject} is {shown}; expected one of {listing(choices)}.{near}"
    said = fault["msg"].removeprefix("Input should be ")
    expected = _EXPECTED.get(fault["type"], said[0].lower() + said[1:])
    return f"{subject} is {shown}; expected {expected}."


def _literals(annotation: Any) -> list[str]:
    if isinstance(annotation, str | int):
        return [str(annotation)]
    return [choice for part in get_args(annotation) for choice in _literals(part)]
