"""The JSON Schema that gives editors completion and checking, made from the options themselves."""

import inspect
from typing import Any

from pydantic import TypeAdapter

from dissim_cli.attributes.types import attribute_types
from dissim_cli.measuring.catalogue import BY_NAME
from dissim_cli.options import Options
from dissim_cli.schema.checks import CHECKS
from dissim_cli.schema.model import IGNORE, VERSION, MeasureOptions, Settings
from dissim_cli.tables.read_options import CsvOptions
from dissim_cli.tables.shapes import LongOptions, TransposeOptions

# An editor types `no`, `01` and `null` as YAML does, while dissim takes them all as text.
_ANY_SCALAR = ["string", "number", "boolean", "null"]


def json_schema() -> dict[str, Any]:
    types = dict(sorted(attribute_types().items()))
    columns: list[Any] = [{"enum": [*types, IGNORE]}]
    for name, attribute in types.items():
        block = _block(attribute)
        block["properties"] = {"type": {"const": name}} | block["properties"]
        columns.append(block | {"required": ["type", *block.get("required", [])]})
    columns.append(
        {"type": "object", "properties": {"type": {"const": IGNORE}}, "required": ["type"]}
    )
    checks = [
        {
            "type": "object",
            "properties": {kind: _block(check) | {"type": ["object", "null"]}},
            "required": [kind],
            "additionalProperties": False,
        }
        for kind, check in CHECKS.items()
    ]
    measure, names = _block(MeasureOptions), {"$ref": "#/definitions/measure"}
    measure["properties"]["name"] = names
    top: dict[str, Any] = _block(Settings) | {
        "description": "Declares the attribute type of each column."
    }
    top["properties"] |= {
        "version": {"const": VERSION},
        "measure": {"anyOf": [names, measure]},
        "csv": _block(CsvOptions),
        "transpose": {"anyOf": [{"type": "boolean"}, _block(TransposeOptions)]},
        "long": _block(LongOptions),
        "columns": {"type": "object", "additionalProperties": {"anyOf": columns}},
        "checks": {"type": "array", "items": {"anyOf": [{"enum": list(CHECKS)}, *checks]}},
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "dissim schema",
        **top,
        "definitions": {"measure": {"enum": list(BY_NAME)}},
    }


def _block(model: type[Options]) -> dict[str, Any]:
    fields = {option.alias or key: option for key, option in model.model_fields.items()}
    return {
        "description": inspect.cleandoc(vars(model).get("__doc__") or ""),
        "type": "object",
        "properties": {
            key: _as_typed(TypeAdapter(option.rebuild_annotation()).json_schema())
            for key, option in fields.items()
        },
        "required": [key for key, option in fields.items() if option.is_required()],
        "additionalProperties": False,
    }


def _as_typed(part: Any) -> Any:
    if isinstance(part, list):
        return [_as_typed(item) for item in part]
    if isinstance(part, float) and part.is_integer():  # versions of pydantic differ here
        return int(part)
    if not isinstance(part, dict):
        return part
    if part.get("type") == "string" and "enum" not in part and "const" not in part:
        return part | {"type": _ANY_SCALAR}
    # Draft 7, which editors know best, has its own word for a tuple's items.
    return {
        key.replace("prefixItems", "items"): _as_typed(item) for key, item in sorted(part.items())
    }
