"""`delta fit`: from a table and a target to a model, with its scores and explanations."""

from dataclasses import replace
from typing import Any

import numpy as np

from dissim_cli.analysis.delta import MEASURES, evaluation
from dissim_cli.analysis.delta.lasso import stratified_folds
from dissim_cli.analysis.delta.machine import Recipe, Trained, nothing_to_compare, train
from dissim_cli.analysis.delta.model import model_document
from dissim_cli.analysis.distances import FiniteDistances
from dissim_cli.analysis.indicators import CODABLE, Coding
from dissim_cli.arrays import Ints
from dissim_cli.attributes.labels import Labels
from dissim_cli.attributes.states import BinaryCells
from dissim_cli.attributes.types.binary import Binary
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes, refusal
from dissim_cli.jobs.dataset import read_dataset
from dissim_cli.jobs.ids import Ids
from dissim_cli.jobs.job import Inputs, Job, configure
from dissim_cli.jobs.rows import ComparedRows
from dissim_cli.jobs.thin import solid_rows
from dissim_cli.jobs.uncompared import as_uncompared_labels
from dissim_cli.schema.model import Schema
from dissim_cli.tables import arrow
from dissim_cli.text import fold, listing, plural, quote, spelling_among
from dissim_cli.wording import argument

MOST_ROWS_AS_EXEMPLARS = 2000
LEAST_CLASS_ROWS, MOST_CLASSES = 5, 50
FOLDS = 5
MOST_CROSS_VALIDATED_ROWS = 5000
"""A larger table is scored on one of the folds, which is enough rows."""


class Fitting:
    def __init__(
        self, inputs: Inputs, target: str, recipe: Recipe, engine: Engine, notes: Notes
    ) -> None:
        self._recipe, self._notes = recipe, notes
        self._progress, self._engine = engine.progress, Engine(engine.executor)
        self._schema, self.target = _with_target(_with_measure(inputs), target)
        self._data = data = read_dataset(inputs.data, self._schema, notes)
        self._config = configure(self._schema, notes)

        cells, field = data.parse(self.target), data.field(self.target)
        labels = cells.parts[0].two_labels() if isinstance(cells, BinaryCells) else cells
        self._target = labels = Labels(labels.labels, labels.codes.ravel())
        self._rows = np.flatnonzero(labels.codes >= 0)
        if unlabelled := data.rows - len(self._rows):
            notes.add(f"left out {plural(unlabelled, 'row')} with no {quote(self.target)}")
        self.labels: list[str] = labels.labels
        self._classes: Ints = labels.codes.astype(np.int64)
        if not 2 <= len(self.labels) <= MOST_CLASSES:
            message = (
                f"a target needs 2 to {MOST_CLASSES} classes, and this has {len(self.labels):,}."
            )
            raise field.refuse(message)
        if rare := [self.labels[at] for at in np.flatnonzero(labels.counts() < LEAST_CLASS_ROWS)]:
            message = f"each class needs {LEAST_CLASS_ROWS} rows or more, unlike {listing(rare)}."
            raise field.refuse(message, field.as_missing(*rare))
        if recipe.representatives == "all" and len(self._rows) > MOST_ROWS_AS_EXEMPLARS:
            message = f"every row can be an exemplar for at most {MOST_ROWS_AS_EXEMPLARS:,} rows."
            raise refusal(message, argument("representatives", "pam"))

    def run(self) -> dict[str, Any]:
        rows = self._rows
        folds = stratified_folds(self._classes[rows], FOLDS, self._recipe.seed)
        folds = folds if len(rows) <= MOST_CROSS_VALIDATED_ROWS else folds[:1]
        with self._progress("fitting", len(folds) + 1) as advance:
            job = self._job(rows, self._notes)
            self._note_limits(job.left)
            trained = self._train(job, rows)
            held_out = []
            for fitted, tested in folds:
                advance(1)
                held_out.append(self._hold_out(rows[fitted], rows[tested]))
        classes, delta, logistic, rises = (
            np.concatenate(part) for part in zip(*held_out, strict=True)
        )
        if any(len(members) == 1 for members in trained.members):
            what = "centres of one row" if self._recipe.uses_k_means else "its exemplars"
            self._notes.add(
                f"the model holds {what}, which are training rows; share it as you would those"
            )
        findings = {
            "scores": {
                "held_out_rows": len(classes),
                "folds": len(folds),
                "delta_machine": evaluation.scores(delta, classes)
                | {"active": len(trained.members)},
                "logistic_regression": evaluation.scores(logistic, classes),
            },
            "importance": evaluation.importance(job.left.names, rises.T),
            "partial_dependence": {
                name: self._dependence(trained, job.left, at)
                for at, name in enumerate(job.left.names)
            },
        }
        model = model_document(
            job, self._data, self.target, self._target, trained, rows, self._recipe
        )
        return model | findings | {"notes": list(self._notes)}

    def _job(self, rows: Ints, notes: Notes) -> Job:
        """Scaled by these rows alone."""
        part = self._data
        if len(rows) < part.rows:
            ids = Ids(len(rows), part.ids.texts.take(arrow.from_numpy(rows)))
            part = replace(part.part(rows), ids=ids)
        return Job.within(part, self._schema, self._config, notes)

    def _train(self, job: Job, rows: Ints) -> Trained:
        refuse = nothing_to_compare(self._data, rows)

        def settle(row: int, column: int) -> float:
            sparser = min(
                row, column, key=lambda at: sum(b.observed[:, at].sum() for b in job.left.blocks)
            )
            raise refuse(sparser)

        thin = ComparedRows.of(job).thin(self._recipe.min_compared, "are no representatives")
        return train(
            FiniteDistances.over(job.matrix, self._engine, settle),
            self._classes[rows],
            solid_rows(thin, 1),
            self._recipe,
            refuse,
        )

    def _hold_out(self, fitted: Ints, tested: Ints) -> tuple[Any, ...]:
        job, part, classes = (
            self._job(fitted, Notes()),
            self._data.part(tested),
            self._classes[tested],
        )
        machine = self._train(job, fitted).machine
        table = job.fitted.encode(part, Notes()).compared
        return (
            classes,
            machine.probabilities(table, self._engine, nothing_to_compare(self._data, tested)),
            evaluation.logistic_probabilities(job.left, self._classes[fitted], table, self._config),
            evaluation.deviance_rises(machine, table, classes, self._engine, self._recipe.seed).T,
        )

    def _dependence(self, trained: Trained, table: EncodedTable, at: int) -> dict[str, Any]:
        holders, means = evaluation.partial_dependence(
            trained.machine, table, at, self._engine, self._recipe.seed
        )
        name, rows = table.names[at], self._rows[holders]
        is_number = self._data.attribute(name).name == "numeric"
        values = (
            self._data.parse(name)[0, rows].tolist()
            if is_number
            else [self._data.cell(name, row) for row in rows.tolist()]
        )
        return {
            "values": values,
            "probabilities": dict(zip(self.labels, means.T.tolist(), strict=False)),
        }

    def _note_limits(self, table: EncodedTable) -> None:
        uncodable = [block.name for block in table.blocks if not isinstance(block, CODABLE)]
        if self._recipe.uses_k_means:
            if uncodable:
                raise refusal(
                    f"K-means has no centre for {listing(uncodable)}.",
                    argument("representatives", "pam"),
                )
            Coding.of(table, self._config).note_limits(table, self._notes)
        elif uncodable:
            self._notes.add(f"the logistic regression beside it cannot use {listing(uncodable)}")


def _with_measure(inputs: Inputs) -> Schema:
    schema = inputs.load_schema()
    if inputs.measure is None and not schema.names_its_measure:
        schema = schema.with_measure(MEASURES[0])
    if schema.measure not in MEASURES:
        fixes = (argument("measure", name) for name in MEASURES)
        raise refusal(f"the delta-machine does not work under {schema.measure}.", *fixes)
    return schema


def _with_target(schema: Schema, target: str) -> tuple[Schema, str]:
    """The target is read as labels and never compared, whatever the schema says of it."""
    name = spelling_among(target, schema.columns) or target
    if fold(name) == fold(schema.settings.id or ""):
        raise refusal(f"the target {quote(name)} is the ID.")
    return as_uncompared_labels(schema, name, Binary), name
