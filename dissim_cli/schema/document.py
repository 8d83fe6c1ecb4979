"""YAML as dissim reads it: every scalar is the text typed, and every key knows its line."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from dissim_cli.errors import InputError, refusal
from dissim_cli.tables import contents
from dissim_cli.text import number, printable, quote, size

MOST_BYTES = 32 * 2**20
MOST_DEPTH = 32
MOST_VALUES = 5_000_000
"""Counting an alias as all that it stands for."""

_TOO_DEEP = f"it is nested deeper than {MOST_DEPTH} levels, the limit."
_STRAYS = {
    "```": "remove the ``` lines round the schema",
    "\t": "use spaces, as YAML allows no tab in its indentation",
    "\u00a0": "replace the no-break spaces, which come from pasting, with plain ones",
}
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _Mapping(dict[str, Any]):
    def __init__(self) -> None:
        self.lines: dict[str | int, int] = {}


class _List(list[Any]):
    def __init__(self) -> None:
        self.lines: dict[str | int, int] = {}


class Document:
    def __init__(self, name: str, root: Any, lacking_column_fixes: Sequence[str] = ()) -> None:
        self.name = name
        self.root = root
        self.lacking_column_fixes = lacking_column_fixes
        """What to suggest if a table lacks a column that the document names."""

    def where(self, *path: str | int) -> str:
        """The file and the line of the deepest part of the path that is there."""
        node, line = self.root, None
        for step in path:
            if step in getattr(node, "lines", ()):
                node, line = node[step], node.lines[step]
        return printable(self.name) + (f", line {line}" if line else "")


def read_document(source: str | os.PathLike[str] | Mapping[str, Any]) -> Document:
    if isinstance(source, Mapping):
        return Document("the schema", _as_text(source, 0))
    if not isinstance(source, str | os.PathLike):
        raise refusal(f"a schema is a path or a mapping, not a {type(source).__name__}.")
    path = Path(source)
    contents.require_existing(path)
    if path.is_dir():
        raise refusal("it is a folder, not a schema.", where=printable(str(path)))
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        message = f"it is larger than {size(MOST_BYTES)}, the limit for a schema."
        raise refusal(message, where=printable(str(path)))
    return parse_document(contents.decode(data, str(path)), str(path))


def parse_document(text: str, name: str) -> Document:
    try:
        return Document(name, _Builder(yaml.parse(text, _Loader), name).document())
    except yaml.YAMLError as error:
        raise _syntax_error(error, text, name) from None


def to_plain(node: Any) -> Any:
    """Part of a document as ordinary dicts and lists, without its lines."""
    if isinstance(node, dict):
        return {key: to_plain(value) for key, value in node.items()}
    return [to_plain(item) for item in node] if isinstance(node, list) else node


def _syntax_error(error: yaml.YAMLError, text: str, name: str) -> InputError:
    problem = getattr(error, "problem", None) or str(error).splitlines()[0]
    if (mark := getattr(error, "problem_mark", None)) is None:
        return refusal(f"this is not valid YAML: {printable(problem)}.", where=printable(name))
    if "nesting depth" in problem:  # libyaml looks ahead, and may meet its own limit first
        return refusal(_TOO_DEEP, where=f"{printable(name)}, line {mark.line + 1}")
    line = [*text.splitlines()[mark.line : mark.line + 1], ""][0]
    fix = "check the indentation, and put quotes round a name or label with * ? : # [ ] { } or ,"
    fix = next((remedy for stray, remedy in _STRAYS.items() if stray in text), fix)
    return refusal(
        f"this is not valid YAML: {printable(problem)}, at {quote(line.strip())}.",
        fix,
        where=f"{printable(name)}, line {mark.line + 1}",
    )


class _Builder:
    """Works from the parser's events, so that a limit stops a runaway file before it is whole."""

    def __init__(self, events: Iterator[Any], name: str) -> None:
        self._events, self._name = events, name
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0

    def document(self) -> Any:
        documents = [
            self._node(next(self._events), 0)
            for event in self._events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        first, *others = [document for document in documents if document != ""] or [""]
        if others:
            raise refusal("it holds several YAML documents.", "remove the ---", where=self._name)
        return first

    def _refuse(self, event: Any, message: str, *fixes: str) -> InputError:
        where = f"{printable(self._name)}, line {event.start_mark.line + 1}"
        return refusal(message, *fixes, where=where)

    def _node(self, event: Any, depth: int) -> Any:
        if depth > MOST_DEPTH:
            raise self._refuse(event, _TOO_DEEP)
        before = self._values
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                message = f"the alias {quote(f'*{event.anchor}')} has no anchor before it."
                raise self._refuse(event, message, "put quotes round a pattern that starts with *")
            value, count = self._anchors[event.anchor]
            self._count(event, count)
            return value
        self._count(event, 1)
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = _List()
            for item in self._until(yaml.SequenceEndEvent):
                value.lines[len(value)] = item.start_mark.line + 1
                value.append(self._node(item, depth + 1))
        else:
            value = self._block(depth)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _block(self, depth: int) -> _Mapping:
        block, own = _Mapping(), dict[str, int]()
        for event in self._until(yaml.MappingEndEvent):
            key, line = self._node(event, depth + 1), event.start_mark.line + 1
            if not isinstance(key, str):
                raise self._refuse(event, "a key must be text.", "put quotes round it")
            value = self._node(next(self._events), depth + 1)
            if key == "<<" and not getattr(event, "style", None):
                for merged in value if isinstance(value, list) else [value]:
                    if not isinstance(merged, _Mapping):
                        raise self._refuse(event, "`<<` takes a mapping, or a list of them.")
                    block.update({name: v for name, v in merged.items() if name not in block})
                    block.lines = merged.lines | block.lines
            elif key in own:
                message = f"the key {quote(key)} is repeated; it is also on line {own[key]}."
                raise self._refuse(event, message, "remove one of the two")
            else:
                block[key], block.lines[key], own[key] = value, line, line
        return block

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self._events), end):
            yield event

    def _count(self, event: Any, count: int) -> None:
        self._values += count
        if self._values > MOST_VALUES:
            message = f"with its aliases expanded it holds over {MOST_VALUES:,} values, the limit."
            raise self._refuse(event, message)


def _as_text(value: Any, depth: int) -> Any:
    """A Python mapping as the same schema in YAML would be read."""
    if depth > MOST_DEPTH:
        raise refusal(_TOO_DEEP, where="the schema")
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        given = {key: item for key, item in value.items() if item is not None}
        return {_as_text(key, depth + 1): _as_text(item, depth + 1) for key, item in given.items()}
    if hasattr(value, "tolist"):  # NumPy's and pandas' arrays and scalars
        return _as_text(value.tolist(), depth + 1)
    if isinstance(value, Sequence):
        return [_as_text(item, depth + 1) for item in value]
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else number(value) if isinstance(value, float) else str(value)
