"""A fitted measure and encoded rows as JSON values, and back: the part that all models share."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from dissim_cli.arrays import Floats
from dissim_cli.attributes.base import Attribute
from dissim_cli.attributes.conventions import ParseConventions
from dissim_cli.attributes.types.nominal import Nominal
from dissim_cli.attributes.types.numeric import Numeric
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.compositions import Compositions
from dissim_cli.blocks.sets import Bags, Sets
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.errors import Notes
from dissim_cli.jobs.fitted import FittedMeasure
from dissim_cli.jobs.job import configure
from dissim_cli.jobs.normalizing import Normalizer
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.schema.binding import Run, in_runs
from dissim_cli.schema.document import Document, read_document
from dissim_cli.schema.model import IGNORE, Schema, schema_from
from dissim_cli.schema.reading import numbers_its_fields

_KEPT_KEYS = ("id", "missing", "normalize", "balance", "gaps", "csv", "transpose", "long")
_OF_ONE_FILE = ("skip_rows", "skip_after_header", "footer_rows", "sheet")
"""These describe the reference's file, and would cost another file its rows."""
_STORED_NAMES = {"observed": "seen"}
_LACKING_COLUMN_FIXES = (
    "add the column to this table; its cells may be blank",
    "if it is an outcome, give it `weight: 0` in the schema and make the model again",
)


def fitted_document(fitted: FittedMeasure) -> dict[str, Any]:
    attributes, config, conventions = _stored_attributes(fitted), fitted.config, fitted.conventions
    return {
        "schema": _schema_document(fitted, attributes),
        "scales": {name: scale for name, scale in fitted.column_scales() if name in attributes},
        "habits": {"decimal": conventions.decimal, "date_orders": conventions.date_orders},
        "weights": fitted.weights,
        "settings": {
            "similarity": config.similarity,
            "sqrt": config.sqrt,
            "presence": fitted.schema.presence,
            "covariance": _listed(config.covariance),
            "origin": _listed(config.origin),
            "label_counts": config.label_counts,
            "sparse": config.sparse,
            "masses": _listed(config.masses),
            "maxima": _listed(fitted.normalizer.maxima if fitted.normalizer else None),
        },
    }


def _listed(values: Floats | None) -> list[Any] | None:
    return None if values is None else values.tolist()


def _stored_attributes(fitted: FittedMeasure) -> dict[str, Attribute[Any, Any]]:
    """Those that are compared. Patterns are expanded, so that no other table can widen them."""
    attributes: dict[str, Attribute[Any, Any]] = {}
    for (attribute, names, _), scale in zip(fitted.runs, fitted.scales, strict=True):
        if attribute.gathers:
            attribute = attribute.model_copy(update={"columns": tuple(scale.names)})
        # With no header, one `ignore` could not hold the places of several fields.
        holds_places = not fitted.schema.csv.header and attribute.sources("") != ("",)
        if attribute.weight or holds_places:
            attributes |= dict.fromkeys(names, attribute)
    return attributes


def _schema_document(fitted: FittedMeasure, attributes: Mapping[str, Any]) -> dict[str, Any]:
    """All other columns are ignored."""
    schema, root = fitted.schema, fitted.schema.document.root
    ignored = [name for name, entry in schema.columns.items() if entry is None]
    names = [*(name for run in fitted.runs for name in run.names), *ignored]
    if not (schema.csv.header or schema.long or schema.transpose):
        # The entries name the fields in order, unless a pattern has the reader number them.
        names = [*names, "*"] if numbers_its_fields(schema) else list(schema.columns)
    kept = {key: root[key] for key in _KEPT_KEYS if key in root}
    if schema.settings.scale:  # which a method may have chosen, where the schema has none
        kept["scale"] = schema.settings.scale
    if "csv" in kept:
        kept["csv"] = {key: v for key, v in (kept["csv"] or {}).items() if key not in _OF_ONE_FILE}
    return kept | {
        "measure": {"name": schema.measure, **fitted.config.options},
        "columns": {n: attributes[n].declaration() if n in attributes else IGNORE for n in names},
    }


def stored_schema(
    document: Mapping[str, Any], name: str, columns: Mapping[str, Any] | None = None
) -> Schema:
    """`columns` are entries to have in place of its own."""
    root = dict(document["schema"]) | ({} if columns is None else {"columns": columns})
    schema = schema_from(Document(name, read_document(root).root, _LACKING_COLUMN_FIXES))
    return replace(schema, presence=bool(document["settings"]["presence"]))


def fitted_from(document: Mapping[str, Any], name: str) -> FittedMeasure:
    """A damaged document raises KeyError, TypeError, ValueError or the like."""
    schema, settings = stored_schema(document, name), document["settings"]
    runs = in_runs(Run(entry, [key], [0]) for key, entry in schema.columns.items() if entry)
    scales = []
    for attribute, names, _ in runs:
        adapter = TypeAdapter(attribute.scale_type)
        stored = [adapter.validate_python(document["scales"][key]) for key in names]
        scales.append(attribute.joined_scales(stored))
    config = configure(schema, Notes(), bool(settings["similarity"]), bool(settings["sqrt"]))
    compared = [run for run in runs if run.attribute.weight]
    config = _with_learnt(config, settings, compared)
    conventions = TypeAdapter(ParseConventions).validate_python(
        document["habits"] | {"settles_doubt": True}
    )
    weights = {key: float(weight) for key, weight in document["weights"].items()}
    normalizer = Normalizer() if schema.settings.normalize and not schema.presence else None
    if normalizer and schema.settings.normalize == "wisconsin":
        count = sum(len(run.names) for run in runs if isinstance(run.attribute, Numeric))
        normalizer = Normalizer(_array(settings["maxima"], count))
    return FittedMeasure(schema, config, runs, scales, conventions, weights, "rows", normalizer)


def _with_learnt(
    config: MeasureConfig, settings: Mapping[str, Any], runs: list[Run]
) -> MeasureConfig:
    count = sum(len(run.names) for run in runs)
    config = replace(config, sparse=bool(settings["sparse"]))
    if settings["masses"] is not None:
        config = replace(config, masses=_array(settings["masses"], count))
    if settings["covariance"] is None:
        return config
    nominals = [run.names[0] for run in runs if isinstance(run.attribute, Nominal)]
    labels = {name: list(map(int, settings["label_counts"][name])) for name in nominals}
    count += sum(int(np.count_nonzero(counts)) - 1 for counts in labels.values())
    covariance = _array(settings["covariance"], count, count)
    origin = _array(settings["origin"], count, 1)
    return replace(config, covariance=covariance, origin=origin, label_counts=labels)


def _array(values: Any, *shape: int) -> Floats:
    """The kernels trust its shape."""
    return np.array(values, np.float64).reshape(shape)


def rows_document(table: EncodedTable) -> list[dict[str, Any]]:
    """Each column's cells. The names of the blocks' arrays are thus part of the format."""
    documents = []
    for column in table.columns():
        arrays = {_STORED_NAMES.get(k, k): v[0].tolist() for k, v in _cell_arrays(column).items()}
        if isinstance(column, Sets):
            bags = column.bags
            arrays["bags"] = {
                key: getattr(bags, key).tolist() for key in ("starts", "items", "counts")
            }
        documents.append(arrays)
    return documents


def rows_from(
    documents: list[dict[str, Any]], like: EncodedTable, count: int, is_long: bool = False
) -> EncodedTable:
    """`like` is any table under the same fitted measure. It gives all but the cells."""
    columns = like.take(np.arange(0)).columns()
    return EncodedTable(
        _column(c, stored, count, is_long) for c, stored in zip(columns, documents, strict=True)
    )


def _column(template: Block, stored: dict[str, Any], count: int, is_long: bool) -> Block:
    # The kernels trust these shapes.
    cells: dict[str, Any] = {"far_outside": None}
    for key, like in _cell_arrays(template).items():
        cells[key] = np.array([stored[_STORED_NAMES.get(key, key)]], like.dtype)
        if is_long and isinstance(template, Compositions) and key == "shares":
            cells[key] = _with_parts(cells[key], like.shape[1])
        if cells[key].shape != (*like.shape[:-1], count):
            raise ValueError(f"`{key}` does not fit the representatives")
    if isinstance(template, Sets):
        starts, items = (np.array(stored["bags"][key], np.int64) for key in ("starts", "items"))
        cells["bags"] = bags = Bags(starts, items, np.array(stored["bags"]["counts"], np.float64))
        sizes = np.diff(starts, prepend=0)
        if (
            len(sizes) != count + 1
            or sizes.min() < 0
            or not ((items >= 0) & (items < template.states)).all()
            or {len(items), len(bags.counts)} != {starts[-1]}
        ):
            raise ValueError("`bags` does not fit the representatives")
    return replace(template, **cells)


def _with_parts(shares: Floats, count: int) -> Floats:
    """A long table may bring more parts, of which a row that has shares holds 0."""
    more = (shares[:, :1] * 0).repeat(count - shares.shape[1], axis=1)
    return np.concatenate([shares, more], axis=1)


def _cell_arrays(block: Block) -> dict[str, Any]:
    return {k: v for k, v in block.arrays().items() if v.ndim > 1 and k != "far_outside"}
