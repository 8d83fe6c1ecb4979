"""From tables, a schema and options to a matrix that is ready to run."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from dissim_cli.attributes.conventions import ParseConventions
from dissim_cli.attributes.features import Feature
from dissim_cli.errors import Notes, Problems, refusal
from dissim_cli.jobs.dataset import Dataset, as_presence, read_dataset, refuse_doubtful_zeros
from dissim_cli.jobs.encoding import Encoding, Features, compared
from dissim_cli.jobs.ids import Ids
from dissim_cli.measuring.between import transpose
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.schema.model import Schema, SchemaSource, load_schema
from dissim_cli.tables import arrow
from dissim_cli.tables.opening import TableSource
from dissim_cli.version import __version__

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Inputs:
    """What every command that compares rows is told."""

    data: TableSource
    schema: SchemaSource | Schema
    against: TableSource | None = None
    measure: str | None = None
    similarity: bool = False
    sqrt: bool = False
    presence: bool = False
    between: str = "rows"
    also_read: Sequence[str] = ()
    """Columns to read as labels of weight 0, unless the schema gives them a type."""

    @property
    def sources(self) -> Sequence[object]:
        return self.data, self.schema, self.against

    def load_schema(self) -> Schema:
        schema = self.schema if isinstance(self.schema, Schema) else load_schema(self.schema)
        schema = replace(schema.with_measure(self.measure), also_read=tuple(self.also_read))
        return as_presence(schema) if self.presence else schema


@dataclass
class Job:
    inputs: Inputs
    schema: Schema
    config: MeasureConfig
    encoding: Encoding
    data: Dataset
    reference: Dataset
    """The same as `data` where there is no second table."""
    data_features: Features
    reference_features: Features
    left: list[Feature]
    right: list[Feature] | None
    notes: Notes

    @cached_property
    def matrix(self) -> PairwiseMatrix:
        return PairwiseMatrix(self.config, self.left, self.right)

    @cached_property
    def ids(self) -> tuple[Ids, Ids]:
        """Of the matrix's rows and of its columns."""
        if self.inputs.between == "rows":
            return self.data.ids, self.reference.ids
        names = [name for name, feature in self.data_features.items() if feature.weight]
        return (Ids(len(names), arrow.from_texts(names)),) * 2

    def pair_ids(self, row: int, column: int) -> tuple[str, str]:
        return self.ids[0][row], self.ids[1][column]

    def provenance(self) -> dict[str, Any]:
        method, settings = self.config, self.schema.settings
        options = {name: method.option(name) for name in method.measure.options}
        if method.is_gower:
            options = {"balance": settings.balance, "gaps": settings.gaps}  # type: ignore[dict-item]
        return {
            "format_version": FORMAT_VERSION,
            "dissim_version": __version__,
            "measure": method.name,
            "options": options
            | {
                key: getattr(self.inputs, key)
                for key in ("similarity", "sqrt", "presence", "between")
            },
            "input": self.data.provenance(),
            "against": None if self.right is None else self.reference.provenance(),
        }

    def encode_another(self, source: TableSource) -> list[Feature]:
        """One more table on the reference's scales."""
        dataset = read_dataset(source, self.schema, self.notes, self.reference.conventions())
        return compared(self.encoding.encode(dataset), dataset, self.config, self.inputs.presence)


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """A wide table makes enough small objects to set off a sweep of the caller's whole heap."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_no_garbage_collection()
def prepare(inputs: Inputs, notes: Notes) -> Job:
    if inputs.between not in ("rows", "columns"):
        raise refusal("`between` is rows or columns.")
    if inputs.between == "columns" and inputs.against is not None:
        raise refusal("--between columns compares one table's columns, so it excludes --against.")
    if sum(isinstance(source, str | Path) and str(source) == "-" for source in inputs.sources) > 1:
        raise refusal("only one table can come from standard input.")
    schema = inputs.load_schema()
    method = method_of(schema, inputs, notes)

    problems, habits = Problems(), None
    if inputs.against is not None:
        habits = ParseConventions()
        with problems.gather():
            reference = read_dataset(inputs.against, schema, notes)
            habits = reference.conventions()
    with problems.gather():
        data = read_dataset(inputs.data, schema, notes, habits)
    problems.raise_any()
    return fit_job(inputs, schema, method, data, data if habits is None else reference, notes)


def method_of(schema: Schema, inputs: Inputs, notes: Notes) -> MeasureConfig:
    method = MeasureConfig(schema.measure, schema.measure_options, inputs.similarity, inputs.sqrt)
    if method.is_gower:
        return replace(method, gaps_mismatch=schema.settings.gaps == "mismatch")
    if schema.settings.balance or schema.settings.gaps != "skip":
        notes.add(f"`balance` and `gaps` shape Gower only, so {method.name} does without them")
    return method


def fit_job(
    inputs: Inputs,
    schema: Schema,
    method: MeasureConfig,
    data: Dataset,
    reference: Dataset,
    notes: Notes,
) -> Job:
    if method.measure.non_negative or inputs.presence:
        for dataset in [data] if data is reference else [data, reference]:
            refuse_doubtful_zeros(dataset)
    encoding, reference_features = Encoding.fit(reference, schema, method)
    fitted_on = compared(reference_features, reference, method, inputs.presence)
    if inputs.between == "columns":
        fitted_on = transpose(fitted_on, method)
    method = method.loops.fit(method, fitted_on)

    data_features, left, right = reference_features, fitted_on, None
    if data is not reference:
        data_features = encoding.encode(data)
        left, right = compared(data_features, data, method, inputs.presence), fitted_on
    return Job(
        inputs,
        schema,
        method,
        encoding,
        data,
        reference,
        data_features,
        reference_features,
        left,
        right,
        notes,
    )
