"""JSON that every reader accepts."""

import orjson


def to_json(document: object) -> bytes:
    """Strict JSON: NaN and infinities become null."""
    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    return orjson.dumps(document, option=options)
