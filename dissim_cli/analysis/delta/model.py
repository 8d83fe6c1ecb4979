"""The model as versioned JSON: its schema, scales, representatives and coefficients."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from dissim_cli.analysis.delta.lasso import Linear
from dissim_cli.analysis.delta.machine import (
    Machine,
    Recipe,
    Trained,
    nominal_weight,
    nothing_to_compare,
)
from dissim_cli.analysis.indicators import as_numbers
from dissim_cli.arrays import Ints
from dissim_cli.attributes.labels import Labels
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import DissimError, InputError, Notes, refusal
from dissim_cli.jobs.dataset import Dataset
from dissim_cli.jobs.fitted import FittedMeasure
from dissim_cli.jobs.job import Job
from dissim_cli.jobs.stored import fitted_document, fitted_from, rows_document, rows_from
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.output.records import Batch
from dissim_cli.schema.reading import read_options_for
from dissim_cli.tables import arrow, contents
from dissim_cli.tables.opening import TableSource, open_table
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.text import printable
from dissim_cli.wording import command

KIND, MODEL_VERSION = "dissim delta-machine", 1


def model_document(
    job: Job,
    data: Dataset,
    target: str,
    labels: Labels,
    trained: Trained,
    rows: Ints,
    recipe: Recipe,
) -> dict[str, Any]:
    """`rows` are those of `data` that it was trained on."""
    machine = trained.machine
    predictors = job.left.names
    is_exemplar = not recipe.representatives.startswith("kmeans")

    def describe(at: int, members: Ints) -> dict[str, Any]:
        row = int(members[0])
        entry = {
            "class": labels.labels[labels.codes[row]],
            "coefficients": machine.linear.coefficients[:, at].tolist(),
        }
        if is_exemplar:
            return {
                "id": str(data.ids[row]),
                **entry,
                "values": {name: data.cell(name, row) for name in predictors},
            }
        profiles = dict(data.part(members).profiles())
        typical = {
            name: profiles[name].get("mean", profiles[name].get("mode")) for name in predictors
        }
        return {"size": len(members), **entry, "values": typical}

    return job.provenance() | {
        "input": data.provenance(),
        "kind": KIND,
        "format_version": MODEL_VERSION,
        "target": target,
        "classes": labels.labels,
        "recipe": asdict(recipe),
        **fitted_document(job.fitted),
        "penalty": machine.linear.penalty,
        "intercepts": machine.linear.intercepts.tolist(),
        "candidates": [str(data.ids[int(rows[m[0]])]) for m in trained.candidates]
        if is_exemplar
        else [],
        "candidate_count": len(trained.candidates),
        "representatives": [
            describe(at, rows[members]) for at, members in enumerate(trained.members)
        ],
        "encoded": rows_document(machine.representatives),
    }


@dataclass(frozen=True)
class Model:
    name: str
    document: dict[str, Any]

    @classmethod
    def load(cls, source: str | os.PathLike[str] | Mapping[str, Any]) -> "Model":
        document: Any = dict(source) if isinstance(source, Mapping) else None
        where = "the model"
        if isinstance(source, str | os.PathLike):
            contents.require_existing(path := Path(source))
            where = printable(str(path))
            with suppress(orjson.JSONDecodeError, InputError, IsADirectoryError):
                document = orjson.loads(contents.decode(path.read_bytes(), str(path)))
        if not isinstance(document, dict) or document.get("kind") != KIND:
            raise refusal(f"it is not a model from {command('delta fit')}.", where=where)
        if (version := document.get("format_version")) != MODEL_VERSION:
            message = f"the model has version {version}, and this dissim reads {MODEL_VERSION}."
            raise refusal(message, "upgrade dissim", where=where)
        return cls(where, document)

    def predict(self, source: TableSource, engine: Engine, notes: Notes) -> Batch:
        with self._reading():
            fitted = fitted_from(self.document, self.name)
            target, classes = self.document["target"], arrow.from_texts(self.document["classes"])
        data = _for_table(fitted, source, target).read(source, notes)
        features = data.compared
        with self._reading():
            machine = self._machine(fitted.config, features)
        probabilities = machine.probabilities(features, engine, nothing_to_compare(data))
        by_class = zip(self.document["classes"], probabilities.T, strict=True)
        return {
            "id": data.ids.take(),
            "prediction": classes.take(arrow.from_numpy(probabilities.argmax(axis=1))),
            **{f"probability_{label}": column for label, column in by_class},
        }

    def _machine(self, method: MeasureConfig, features: EncodedTable) -> Machine:
        document, active = self.document, self.document["representatives"]
        averaged = document["recipe"]["representatives"] == "kmeans-b"
        one_row = features.take(np.arange(1))
        templates = as_numbers(one_row, nominal_weight(method)) if averaged else one_row
        logits = len(document["classes"]) if len(document["classes"]) > 2 else 1
        coefficients = np.array([entry["coefficients"] for entry in active], np.float64)
        linear = Linear(
            np.array(document["intercepts"], np.float64).reshape(logits),
            coefficients.reshape(len(active), logits).T,
            document["penalty"],
        )
        representatives = rows_from(document["encoded"], templates, len(active))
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


def _for_table(fitted: FittedMeasure, source: TableSource, target: str) -> FittedMeasure:
    """A file with no header may lack the target's field."""
    schema = fitted.schema
    if schema.csv.header or schema.long or schema.transpose:
        return fitted
    fields = len(open_table(source, ReadOptions(csv=schema.csv)).headers)
    if fields >= len(read_options_for(schema).names):
        return fitted
    columns = {name: entry for name, entry in schema.columns.items() if name != target}
    return replace(fitted, schema=replace(schema, columns=columns))
