"""From tables, a schema and options to a matrix that is ready to be computed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from dissim_cli.attributes.conventions import ParseConventions
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.errors import Notes, Problems, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.dataset import Dataset, read_dataset
from dissim_cli.jobs.fitted import EncodedDataset, FittedMeasure, fit_measure
from dissim_cli.jobs.ids import Ids
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.schema.model import Schema, SchemaSource, load_schema
from dissim_cli.schema.reading import read_table
from dissim_cli.tables import arrow
from dissim_cli.tables.long import columns_lacking, with_columns
from dissim_cli.tables.opening import TableSource, require_one_standard_input
from dissim_cli.tables.table import Table
from dissim_cli.version import __version__
from dissim_cli.wording import argument

VERSIONS = {"format_version": 1, "dissim_version": __version__}
"""What every JSON document starts with."""


@frozen(eq=False)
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

    def __post_init__(self) -> None:
        require_one_standard_input(self.sources)

    @property
    def sources(self) -> Sequence[object]:
        return self.data, self.schema, self.against

    def load_schema(self) -> Schema:
        schema = self.schema if isinstance(self.schema, Schema) else load_schema(self.schema)
        schema = schema.with_measure(self.measure)
        if self.also_read:
            schema = replace(schema, also_read=tuple(self.also_read))
        return schema.as_presence() if self.presence and not schema.presence else schema


@frozen(eq=False)
class Job:
    """A table, and the reference that it is compared with."""

    fitted: FittedMeasure
    data: EncodedDataset
    reference: EncodedDataset
    """The same as `data` where there is no second table."""
    notes: Notes

    @classmethod
    def within(
        cls,
        data: Dataset,
        schema: Schema,
        config: MeasureConfig,
        notes: Notes,
        between: str = "rows",
    ) -> "Job":
        """One table's rows among themselves, on its own scales."""
        fitted, encoded = fit_measure(data, schema, config, notes, between)
        return cls(fitted, encoded, encoded, notes)

    def with_data(self, source: TableSource) -> "Job":
        """Another table against this job's reference."""
        job, table = self.meeting(source)
        return replace(job, data=job.fitted.read(table, self.notes))

    def meeting(self, source: TableSource) -> tuple["Job", Table]:
        """This job and another table. Long tables are widened to the union of their columns."""
        table = with_columns(read_table(source, self.schema), self.reference.table.headers)
        return self._with_columns_of(table), table

    def _with_columns_of(self, table: Table) -> "Job":
        if not columns_lacking(self.reference.table, table.headers):
            return self
        wider = read_dataset(
            with_columns(self.reference.table, table.headers), self.schema, Notes()
        )
        job = self._refitted(wider, self.schema)
        if self.right is None:
            return job
        data = job.fitted.read(with_columns(self.data.table, table.headers), Notes())
        return replace(job, data=data)

    def _refitted(self, reference: Dataset, schema: Schema) -> "Job":
        """On another reading of the reference, whose notes have been given already."""
        job = Job.within(reference, schema, self.config, Notes())
        fitted = replace(job.fitted, conventions=self.fitted.conventions)
        return replace(job, fitted=fitted, notes=self.notes)

    def also_reading(self, names: Sequence[str]) -> "Job":
        """A reference's job, fitted anew if the schema leaves out some of these columns."""
        if not names or set(names) <= set(self.reference.names):
            return self
        schema = replace(self.schema, also_read=tuple(names))
        return self._refitted(read_dataset(self.reference.table, schema, Notes()), schema)

    @property
    def schema(self) -> Schema:
        return self.fitted.schema

    @property
    def config(self) -> MeasureConfig:
        return self.fitted.config

    @property
    def left(self) -> EncodedTable:
        return self.data.compared

    @property
    def right(self) -> EncodedTable | None:
        return None if self.data is self.reference else self.reference.compared

    @cached_property
    def matrix(self) -> PairwiseMatrix:
        return PairwiseMatrix(self.config, self.left, self.right)

    @cached_property
    def ids(self) -> tuple[Ids, Ids]:
        """Of the matrix's rows and of its columns."""
        if self.fitted.between == "rows":
            return self.data.ids, self.reference.ids
        names = [name for b in self.data.attributes.blocks if b.weight for name in b.names]
        return (Ids(len(names), arrow.from_texts(names)),) * 2

    def provenance(self) -> dict[str, Any]:
        config, settings = self.config, self.schema.settings
        options: dict[str, Any] = {name: config.option(name) for name in config.measure.options}
        if config.is_gower:
            options = {"balance": settings.balance, "gaps": settings.gaps}
        if self.fitted.normalizer:
            options["normalize"] = settings.normalize
        options |= {"similarity": config.similarity, "sqrt": config.sqrt}
        options |= {"presence": self.schema.presence, "between": self.fitted.between}
        return {
            **VERSIONS,
            "measure": config.name,
            "options": options,
            "input": self.data.provenance(),
            "against": None if self.right is None else self.reference.provenance(),
        }


def prepare(inputs: Inputs, notes: Notes) -> Job:
    if inputs.between == "columns" and inputs.against is not None:
        raise refusal(
            f"{argument('between', 'columns')} compares one table's columns, "
            f"so it excludes {argument('against')}."
        )
    schema = inputs.load_schema()
    config = configure(schema, notes, inputs.similarity, inputs.sqrt)
    if inputs.against is None:
        data = read_dataset(inputs.data, schema, notes)
        return Job.within(data, schema, config, notes, inputs.between)

    source, against = inputs.data, inputs.against
    if schema.long:  # the two are compared on the union of their columns
        source = read_table(source, schema)
        against = with_columns(read_table(against, schema), source.headers)
        source = with_columns(source, against.headers)
    problems, conventions, runs = Problems(), ParseConventions(), None
    with problems.gather():
        job = Job.within(read_dataset(against, schema, notes), schema, config, notes)
        conventions, runs = job.fitted.conventions, job.fitted.runs
    with problems.gather():  # whatever became of the reference, so that one run reports on both
        data = read_dataset(source, schema, notes, conventions, runs)
    problems.raise_any()
    return replace(job, data=job.fitted.encode(data, notes))


def keep_reference(inputs: Inputs, notes: Notes) -> Job:
    """A table's own job, to serve many queries: it has its own copy of the cells, and it settles
    how a query writes numbers and dates where that, like a single row, cannot show it."""
    schema = inputs.load_schema()
    table = read_table(inputs.data, schema).snapshot()
    job = prepare(replace(inputs, data=table, schema=schema), notes)
    conventions = replace(job.fitted.conventions, settles_doubt=True)
    return replace(job, fitted=replace(job.fitted, conventions=conventions))


def configure(
    schema: Schema, notes: Notes, similarity: bool = False, sqrt: bool = False
) -> MeasureConfig:
    config = MeasureConfig(schema.measure, schema.measure_options, similarity, sqrt)
    if config.is_gower:
        return replace(config, missing_mismatches=schema.settings.gaps == "mismatch")
    if schema.settings.balance or schema.settings.gaps != "skip":
        notes.add(f"`balance` and `gaps` shape Gower only, so {config.name} does without them")
    return config
