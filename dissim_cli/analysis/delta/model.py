"""The model as versioned JSON: its schema, scales, representatives and coefficients."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from pydantic import TypeAdapter

from dissim_cli.analysis.delta.lasso import Linear
from dissim_cli.analysis.delta.machine import (
    Machine,
    Recipe,
    Trained,
    nominal_weight,
    nothing_to_compare,
)
from dissim_cli.analysis.delta.stored import arrays_of, with_arrays
from dissim_cli.analysis.indicators import as_numbers
from dissim_cli.arrays import Ints
from dissim_cli.attributes.conventions import ParseConventions
from dissim_cli.attributes.features import Feature, take_rows
from dissim_cli.attributes.labels import Labels
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import DissimError, InputError, Notes, refusal
from dissim_cli.jobs.dataset import Dataset, read_dataset
from dissim_cli.jobs.encoding import Encoding, compared
from dissim_cli.jobs.job import Inputs, Job, method_of
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.output.records import Batch
from dissim_cli.schema.binding import read_options_for
from dissim_cli.schema.document import Document, read_document
from dissim_cli.schema.model import Schema, schema_from
from dissim_cli.tables import arrow, contents
from dissim_cli.tables.opening import TableSource, open_table
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.text import printable

_OF_ONE_FILE = ("skip_rows", "footer_rows", "sheet")
KIND, MODEL_VERSION = "dissim delta-machine", 1


def model_document(
    job: Job, target: str, labels: Labels, trained: Trained, rows: Ints, recipe: Recipe
) -> dict[str, Any]:
    """`rows` are the table's rows that it was trained on."""
    machine, data = trained.machine, job.data
    predictors = [feature.name for feature in job.left]
    habits = data.conventions()
    is_exemplar = not recipe.representatives.startswith("kmeans")

    def describe(at: int, members: Ints) -> dict[str, Any]:
        row = int(members[0])
        entry = {
            "class": labels.labels[labels.codes[row]],
            "coefficients": machine.linear.coefficients[:, at].tolist(),
        }
        if is_exemplar:
            return {
                "id": data.ids[row],
                **entry,
                "values": {name: data.cell(name, row) for name in predictors},
            }
        profiles = data.part(members).profiles()
        typical = {
            name: profiles[name].get("mean", profiles[name].get("mode")) for name in predictors
        }
        return {"size": len(members), **entry, "values": typical}

    return job.provenance() | {
        "kind": KIND,
        "format_version": MODEL_VERSION,
        "target": target,
        "classes": labels.labels,
        "recipe": asdict(recipe),
        "schema": _schema_document(job, predictors),
        "scales": {name: job.encoding.scales[name] for name in predictors},
        "habits": {"decimal": habits.decimal, "date_orders": habits.date_orders},
        "weights": job.encoding.weights,
        "penalty": machine.linear.penalty,
        "intercepts": machine.linear.intercepts.tolist(),
        "candidates": [data.ids[int(rows[m[0]])] for m in trained.candidates]
        if is_exemplar
        else [],
        "candidate_count": len(trained.candidates),
        "representatives": [
            describe(at, rows[members]) for at, members in enumerate(trained.members)
        ],
        "encoded": [arrays_of(feature) for feature in machine.representatives],
    }


def _schema_document(job: Job, predictors: list[str]) -> dict[str, Any]:
    """With patterns expanded, and all that is no predictor ignored."""
    schema, fields = job.schema, job.data.fields
    names = schema.columns if not schema.csv.header else fields
    columns = {
        name: fields[name].attribute.declaration() if name in predictors else "ignore"
        for name in names
    }
    if schema.csv.header:
        columns |= {name: "ignore" for name, entry in schema.columns.items() if entry is None}
    root = schema.document.root
    kept = {
        key: root[key]
        for key in ("id", "missing", "scale", "balance", "gaps", "csv")
        if key in root
    }
    if "csv" in kept:  # these describe the training file, and would cost another file its rows
        kept["csv"] = {key: v for key, v in (kept["csv"] or {}).items() if key not in _OF_ONE_FILE}
    return kept | {
        "measure": {"name": schema.measure, **schema.measure_options},
        "columns": columns,
    }


@dataclass(frozen=True)
class Model:
    name: str
    document: dict[str, Any]

    @classmethod
    def load(cls, path: Path) -> "Model":
        contents.require_existing(path)
        where = printable(str(path))
        try:
            document = orjson.loads(contents.decode(path.read_bytes(), str(path)))
        except (orjson.JSONDecodeError, InputError, IsADirectoryError):
            document = None
        if not isinstance(document, dict) or document.get("kind") != KIND:
            raise refusal("it is not a model from `dissim delta fit`.", where=where)
        if (version := document.get("format_version")) != MODEL_VERSION:
            message = f"the model has version {version}, and this dissim reads {MODEL_VERSION}."
            raise refusal(message, "upgrade dissim", where=where)
        return cls(where, document)

    def predict(self, source: TableSource, engine: Engine, notes: Notes) -> Batch:
        with self._reading():
            schema = schema_from(Document(self.name, read_document(self.document["schema"]).root))
            target, classes = self.document["target"], arrow.from_texts(self.document["classes"])
            scales = {
                name: TypeAdapter(entry.scale_type).validate_python(self.document["scales"][name])
                for name, entry in schema.columns.items()
                if entry
            }
            encoding = Encoding(
                scales,
                {name: float(w) for name, w in self.document["weights"].items() if name in scales},
            )
            habits = TypeAdapter(ParseConventions).validate_python(
                self.document["habits"] | {"settles_doubt": True}
            )
        data = _read(source, schema, target, habits, notes)
        method = method_of(schema, Inputs(source, schema), notes)
        features = compared(encoding.encode(data), data, method)
        with self._reading():
            machine = self._machine(method, features)
        probabilities = machine.probabilities(features, engine, nothing_to_compare(data))
        by_class = zip(self.document["classes"], probabilities.T, strict=True)
        return {
            "id": data.ids.texts,
            "prediction": classes.take(arrow.from_numpy(probabilities.argmax(axis=1))),
            **{f"probability_{label}": column for label, column in by_class},
        }

    def _machine(self, method: MeasureConfig, features: list[Feature]) -> Machine:
        document, active = self.document, self.document["representatives"]
        averaged = document["recipe"]["representatives"] == "kmeans-b"
        one_row = take_rows(features, np.arange(1))
        templates = as_numbers(one_row, nominal_weight(method)) if averaged else one_row
        stored = zip(templates, document["encoded"], strict=True)
        logits = len(document["classes"]) if len(document["classes"]) > 2 else 1
        coefficients = np.array([entry["coefficients"] for entry in active], np.float64)
        linear = Linear(
            np.array(document["intercepts"], np.float64).reshape(logits),
            coefficients.reshape(len(active), logits).T,
            document["penalty"],
        )
        representatives = [
            with_arrays(template, arrays, len(active)) for template, arrays in stored
        ]
        return Machine(method, representatives, averaged, linear)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except DissimError:
            raise
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            reason = printable(f"{type(error).__name__}: {error}"[:120])
            raise refusal(
                f"the model is damaged ({reason}).", "fit it again", where=self.name
            ) from None


def _read(
    source: TableSource, schema: Schema, target: str, habits: ParseConventions, notes: Notes
) -> Dataset:
    if not schema.csv.header and len(open_table(source, ReadOptions(csv=schema.csv)).headers) < len(
        read_options_for(schema).names
    ):
        schema = replace(
            schema,
            columns={name: entry for name, entry in schema.columns.items() if name != target},
        )
    return read_dataset(source, schema, notes, habits)
