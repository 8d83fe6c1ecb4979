"""The model as versioned JSON: its schema, scales, representatives and coefficients."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from dissim_cli.analysis import rare_labels
from dissim_cli.analysis.delta import Representatives
from dissim_cli.analysis.delta.lasso import Linear
from dissim_cli.analysis.delta.machine import Machine, Recipe, Trained, nothing_to_compare
from dissim_cli.analysis.models import ModelFormat, ModelSource, stored_parts
from dissim_cli.arrays import Ints
from dissim_cli.attributes.base import Profile
from dissim_cli.attributes.labels import Labels
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes
from dissim_cli.jobs.dataset import Dataset
from dissim_cli.jobs.fitted import FittedMeasure
from dissim_cli.jobs.job import Job
from dissim_cli.output.records import Batch
from dissim_cli.schema.reading import read_options_for
from dissim_cli.tables import arrow
from dissim_cli.tables.opening import TableSource, open_table
from dissim_cli.tables.read_options import ReadOptions


def _from_version_1(document: Mapping[str, Any]) -> dict[str, Any]:
    """As dissim 0.1 wrote it. Its `match: exact` took 250.0 for 250, as `cased` does now."""
    columns = {
        name: entry | {"match": "cased"}
        if isinstance(entry, dict) and entry.get("match") == "exact"
        else entry
        for name, entry in document["schema"]["columns"].items()
    }
    return {
        **document,
        "schema": document["schema"] | {"columns": columns},
        "settings": dict.fromkeys(("similarity", "sqrt", "presence", "sparse"), False)
        | dict.fromkeys(("covariance", "masses")),
        "indicators": "all",
        "thin_below": 0,
    }


FORMAT = ModelFormat("dissim delta-machine", "delta fit", _from_version_1)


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
    is_exemplar = not recipe.uses_k_means
    measure, encoded = stored_parts(job, machine.representatives)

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
        typical = {name: _typical(profiles[name]) for name in predictors}
        return {"size": len(members), **entry, "values": typical}

    return job.provenance() | {
        "input": data.provenance(),
        **FORMAT.heading(),
        "target": target,
        "classes": labels.labels,
        "recipe": asdict(recipe),
        **measure,
        "penalty": machine.linear.penalty,
        "intercepts": machine.linear.intercepts.tolist(),
        "candidates": [str(data.ids[int(rows[m[0]])]) for m in trained.candidates]
        if is_exemplar
        else [],
        "candidate_count": len(trained.candidates),
        "representatives": [
            describe(at, rows[members]) for at, members in enumerate(trained.members)
        ],
        **encoded,
    }


def _typical(profile: Profile) -> Any:
    """A centre's value in words. A label that few of its rows hold is not typical of it."""
    if "mean" in profile or profile.get("mode") is None:
        return profile.get("mean")
    holders = profile["counts"].get(profile["mode"], 0)
    is_common = holders >= rare_labels.LEAST_ROWS or holders > profile["distinct"]
    return profile["mode"] if is_common else None


class _Recipe(BaseModel):
    representatives: Representatives


class _Representative(BaseModel):
    coefficients: list[FiniteFloat]


class _Equation(BaseModel):
    """The part of the document that a prediction needs, beside the measure and the rows."""

    target: str
    classes: Annotated[list[str], Field(min_length=2)]
    recipe: _Recipe
    penalty: FiniteFloat
    intercepts: list[FiniteFloat]
    representatives: list[_Representative]

    def linear(self) -> Linear:
        logits = len(self.classes) if len(self.classes) > 2 else 1
        rows = [self.intercepts, *(entry.coefficients for entry in self.representatives)]
        if len(set(self.classes)) < len(self.classes) or any(len(row) != logits for row in rows):
            raise ValueError("its coefficients do not fit its classes")
        numbers = np.array(rows)
        return Linear(numbers[0], numbers[1:].T, self.penalty)


def predict_classes(source: TableSource, model: ModelSource, engine: Engine, notes: Notes) -> Batch:
    stored = FORMAT.open(model)
    with stored.reading():
        equation = _Equation.model_validate(stored.document)
        linear, classes = equation.linear(), arrow.from_texts(equation.classes)
    stored, source = stored.with_columns_of(source)
    fitted = _for_table(stored.fitted, source, equation.target)
    data = stored.read(fitted, source, notes)
    representatives = stored.prototypes(
        stored.document,
        data.compared,
        len(equation.representatives),
        averaged=equation.recipe.representatives == "kmeans-b",
    )
    machine = Machine(representatives, linear)
    probabilities = machine.probabilities(data.compared, engine, nothing_to_compare(data))
    by_class = zip(equation.classes, probabilities.T, strict=True)
    return {
        "id": data.ids.take(),
        "prediction": classes.take(arrow.from_numpy(probabilities.argmax(axis=1))),
        **{f"probability_{label}": column for label, column in by_class},
    }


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
