"""The schema, and how it is loaded."""

import os
from collections.abc import Mapping
from dataclasses import field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

import pydantic

from dissim_cli.attributes.base import Attribute
from dissim_cli.attributes.scales import ScaleName
from dissim_cli.attributes.types import attribute_types, find_type
from dissim_cli.attributes.types.numeric import Numeric
from dissim_cli.errors import InputError, Problem, Problems, refusal
from dissim_cli.frozen import frozen
from dissim_cli.measuring.catalogue import find_measure
from dissim_cli.options import NonNegative, Options, Texts
from dissim_cli.schema.document import Document, read_document
from dissim_cli.schema.validation import validate
from dissim_cli.tables.read_options import CsvOptions, is_pattern, pattern, precedence
from dissim_cli.tables.shapes import LongOptions, TransposeOptions
from dissim_cli.text import fold, quote, suggestion, yaml_entry
from dissim_cli.wording import argument, command

if TYPE_CHECKING:
    from dissim_cli.schema.checks import Check

VERSION = 1
IGNORE = "ignore"

SchemaSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]
Declared: TypeAlias = Attribute[Any, Any] | None
"""None stands for `ignore`."""


class MeasureOptions(Options):
    name: str
    p: Annotated[float, pydantic.Field(ge=0.1, le=50)] | None = None
    nominal_weight: NonNegative | None = None
    lambda_: NonNegative | None = pydantic.Field(None, alias="lambda")
    pseudocount: Annotated[float, pydantic.Field(ge=0, le=1e100)] | None = None


class Settings(Options):
    """The top level of a schema. The blocks that hold `Any` are checked one by one."""

    version: int = VERSION
    id: str | None = None
    measure: Any = "gower"
    missing: Texts | None = None
    normalize: Literal["total", "wisconsin"] | None = None
    scale: ScaleName | None = None
    balance: bool = False
    gaps: Literal["skip", "mismatch"] = "skip"
    other_columns: Literal["note", "error"] = "note"
    csv: Any = None
    transpose: Any = None
    long: Any = None
    columns: dict[str, Any]
    checks: list[Any] = pydantic.Field(default=[])


@frozen
class Schema:
    document: Document
    settings: Settings
    measure: str
    measure_options: dict[str, float]
    csv: CsvOptions
    columns: dict[str, Declared]
    checks: list["Check"]
    transpose: TransposeOptions | None = None
    long: LongOptions | None = None
    also_read: tuple[str, ...] = ()
    """Columns that a command needs even where the schema leaves them out."""
    presence: bool = False
    """Whether its numeric columns have been turned into presences."""
    last_binding: dict[str, Any] = field(default_factory=dict, init=False, compare=False)

    def with_measure(self, name: str | None) -> "Schema":
        """The schema's options stay only if it is the same measure."""
        if name is None or (measure := find_measure(name).name) == self.measure:
            return self
        return replace(self, measure=measure, measure_options={})

    def as_presence(self) -> "Schema":
        """With the numeric columns that it compares read as present above 0."""
        from dissim_cli.attributes.types.binary import AsymmetricBinary

        def presence_of(entry: Numeric) -> AsymmetricBinary:
            given = entry.declaration()
            kept = {key: given[key] for key in given if key in AsymmetricBinary.model_fields}
            return AsymmetricBinary(above=0, **kept)

        columns = {
            name: presence_of(entry) if isinstance(entry, Numeric) and entry.weight else entry
            for name, entry in self.columns.items()
        }
        if columns == self.columns:
            raise refusal(
                f"{argument('presence')} reads numeric columns as present or absent, "
                "and there are none."
            )
        return replace(self, columns=columns, presence=True)

    def pattern_of(self, column: str) -> str | None:
        """The pattern under `columns` that takes a column, unless an entry names it outright."""
        fitting = (name for name in self.patterns if pattern(name).match(fold(column)))
        return None if column in self.columns else next(fitting, None)

    @cached_property
    def patterns(self) -> list[str]:
        """Those under `columns`, in the order in which they take columns."""
        return sorted(filter(is_pattern, self.columns), key=precedence)

    @property
    def names_its_measure(self) -> bool:
        return "measure" in self.settings.model_fields_set


def load_schema(source: SchemaSource) -> Schema:
    return schema_from(read_document(source))


def schema_from(document: Document) -> Schema:
    root = document.root
    if not isinstance(root, dict):
        raise refusal(
            "a schema is a mapping with the key `columns`.",
            f"{command('init', 'DATA')} drafts one",
            where=document.where(),
        )
    if (version := root.get("version", "1")) not in ("1", "1.0"):
        message = f"the schema has version {quote(str(version))}, and this dissim reads {VERSION}."
        raise refusal(message, "upgrade dissim", where=document.where("version"))
    problems = Problems()
    columns: dict[str, Declared] = {}
    checks, previous, attribute = [], None, None
    # A key with nothing after it, as is left when its lines are commented out, says nothing.
    root = {key: value for key, value in root.items() if value != "" or key not in _BLOCKS}
    with problems.gather():
        settings = validate(Settings, root, document, (), "the schema")
    with problems.gather():
        csv = validate(CsvOptions, root.get("csv", {}), document, ("csv",), "`csv`")
    with problems.gather():
        shapes = _shapes(root, document)
    with problems.gather():
        measure, options = _measure(root.get("measure", "gower"), document)
    for name, entry in root["columns"].items() if isinstance(root.get("columns"), dict) else ():
        if entry == previous:  # a wide table's schema is mostly runs of one entry
            columns[name] = attribute
            continue
        with problems.gather():
            columns[name] = attribute = _attribute(name, entry, document)
            previous = entry
    for at, entry in enumerate(root["checks"] if isinstance(root.get("checks"), list) else ()):
        with problems.gather():
            checks.append(_check(at, entry, document))
    problems.raise_any()
    return Schema(document, settings, measure, options, csv, columns, checks, *shapes)


_BLOCKS = ("csv", "checks", "columns")


def _shapes(
    root: dict[str, Any], document: Document
) -> tuple[TransposeOptions | None, LongOptions | None]:
    transpose = long = None
    if (entry := root.get("transpose")) is not None:
        word = entry.lower() if isinstance(entry, str) else None
        if word not in ("false", "no"):
            block = {} if word in ("true", "yes") else entry
            what = "`transpose`, which is `true` or {ignore: [COLUMNS]}"
            transpose = validate(TransposeOptions, block, document, ("transpose",), what)
    if "long" in root:
        long = validate(LongOptions, root["long"], document, ("long",), "`long`")
        where = document.where("long")
        if transpose:
            message = "a table is either `long` or transposed."
            raise refusal(message, "remove `transpose`, and swap `id` and `column`", where=where)
        if not isinstance(identifier := root.get("id"), str):
            message = "`long` needs `id`, the file's column that names each line's row."
            raise refusal(message, "id: COLUMN", where=where)
        if len({identifier, long.column, long.value}) < 3:
            message = "`id`, and `column` and `value` in `long`, must name different columns."
            raise refusal(message, where=where)
    return transpose, long


def _measure(entry: Any, document: Document) -> tuple[str, dict[str, float]]:
    options: dict[str, Any] = {"name": entry}
    if not isinstance(entry, str):
        given = validate(MeasureOptions, entry, document, ("measure",), "`measure`")
        options = given.model_dump(by_alias=True, exclude_none=True)
    try:
        measure = find_measure(options.pop("name"))
    except InputError as error:
        raise InputError(replace(error.unworded[0], where=document.where("measure"))) from None
    for key in options.keys() - measure.options.keys():
        takes = ", ".join(measure.options) or "none"
        message = f"{measure.name} has no option `{key}`; it takes {takes}."
        raise refusal(message, where=document.where("measure", key))
    return measure.name, options


def _attribute(name: str, entry: Any, document: Document) -> Declared:
    block = dict(entry) if isinstance(entry, dict) else {"type": entry}
    kind = block.pop("type", "")
    if kind == IGNORE:
        return None
    if not isinstance(kind, str) or not (model := find_type(kind)):
        known = [*sorted(attribute_types()), IGNORE]
        found = "has no type." if not kind else f"has the unknown type {quote(str(kind))}."
        raise InputError(
            Problem(
                f"the column {quote(name)} {found}{suggestion(str(kind), known)} "
                f"The types are {', '.join(known)}.",
                document.where("columns", name, "type"),
                () if kind else (yaml_entry(name, {"type": "nominal", **block}),),
            )
        )
    what = f"the {kind} column {quote(name)}"
    attribute = validate(model, block, document, ("columns", name), what)
    if (
        not isinstance(attribute.weight, str)
        and attribute.weight
        and not 1e-100 < attribute.weight < 1e100
    ):
        message = f"`weight` in {what} must be 0, or between 1e-100 and 1e100."
        raise refusal(message, where=document.where("columns", name, "weight"))
    return attribute


def _check(at: int, entry: Any, document: Document) -> "Check":
    from dissim_cli.schema.checks import CHECKS

    where = document.where("checks", at)
    if isinstance(entry, str):
        entry = {entry: {}}
    if not isinstance(entry, dict) or len(entry) != 1:
        raise refusal("a check is one name with its options.", "- leaks: {max: 0}", where=where)
    ((kind, options),) = entry.items()
    if kind not in CHECKS:
        near, known = suggestion(kind, CHECKS), ", ".join(CHECKS)
        raise refusal(
            f"there is no check {quote(kind)}.{near} The checks are {known}.", where=where
        )
    return validate(CHECKS[kind], options or {}, document, ("checks", at, kind), f"`{kind}`")
