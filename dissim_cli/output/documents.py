"""JSON that every reader accepts."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, BinaryIO

import orjson

_OPTIONS = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY
_ENTRIES_AT_ONCE = 1000


def to_json(document: object) -> bytes:
    """Strict JSON: NaN and infinities become null."""
    return orjson.dumps(document, option=_OPTIONS | orjson.OPT_APPEND_NEWLINE)


def write_json(file: BinaryIO, document: Mapping[str, Any]) -> None:
    """As `to_json`. A value may be an iterator of a mapping's entries, and is then never whole."""
    for at, (key, value) in enumerate(document.items()):
        file.write(b",\n" if at else b"{\n")
        if not isinstance(value, Iterator):
            file.write(_lines_of({key: value}))
            continue
        file.write(b"  %b: {" % orjson.dumps(key))
        separator = b"\n"
        while entries := dict(islice(value, _ENTRIES_AT_ONCE)):
            nested = _lines_of({"": entries})  # for the indentation
            file.write(separator + nested.removeprefix(b'  "": {\n').removesuffix(b"\n  }"))
            separator = b",\n"
        file.write(b"\n  }")
    file.write(b"\n}\n")


def _lines_of(entries: dict[str, Any]) -> bytes:
    return orjson.dumps(entries, option=_OPTIONS)[len(b"{\n") : -len(b"\n}")]
