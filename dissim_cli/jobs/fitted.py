"""All that is learnt from the reference, and applied alike to every table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field, replace
from functools import partial
from typing import Any

from dissim_cli.attributes.base import Profile, Scaling
from dissim_cli.attributes.conventions import ParseConventions
from dissim_cli.attributes.field import Findings
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.labels import Flags
from dissim_cli.blocks.sparse import SparseBlock
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.errors import Notes, Problems, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.dataset import Dataset, ParsedRun, note_findings, read_dataset
from dissim_cli.jobs.doubts import refuse_doubtful_zeros
from dissim_cli.jobs.label_memo import LabelMemo
from dissim_cli.jobs.like_errors import raise_merged
from dissim_cli.jobs.normalizing import Normalizer, fit_normalizer
from dissim_cli.jobs.suitability import require_suitable
from dissim_cli.measuring.balance import balanced_weight
from dissim_cli.measuring.between import transpose
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.families import fitted_config
from dissim_cli.schema.binding import Run
from dissim_cli.schema.model import Schema
from dissim_cli.tables.opening import TableSource

NewLabels = dict[str, dict[str, int]]
"""By attribute, the codes given to labels that the reference lacks."""


@frozen(eq=False)
class EncodedDataset(Dataset):
    attributes: EncodedTable
    """Every attribute, whatever its weight."""
    compared: EncodedTable
    """What the measure takes: the attributes that have a weight."""
    new_labels: NewLabels


@frozen(eq=False)
class FittedMeasure:
    """It never changes, and holds none of the reference's rows."""

    schema: Schema
    config: MeasureConfig
    runs: Sequence[Run]
    scales: Sequence[Any]
    """One for each run."""
    conventions: ParseConventions
    weights: Mapping[str, float] = field(default_factory=dict)
    """Those that `balance` has changed."""
    between: str = "rows"
    normalizer: Normalizer | None = None
    _memo: LabelMemo = field(default_factory=LabelMemo, init=False, repr=False)

    def read(
        self, source: TableSource, notes: Notes, beside: EncodedDataset | None = None
    ) -> EncodedDataset:
        dataset = read_dataset(source, self.schema, notes, self.conventions, self.runs, self._memo)
        return self.encode(dataset, notes, beside)

    def encode(
        self,
        dataset: Dataset,
        notes: Notes,
        beside: EncodedDataset | None = None,
        is_reference: bool = False,
    ) -> EncodedDataset:
        """A table that will be compared with another new table must be encoded `beside` it."""
        if self.config.measure.non_negative or self.schema.presence or self.normalizer:
            refuse_doubtful_zeros(dataset.table, dataset.runs)
        known = beside.new_labels if beside else {}
        attributes, compared, findings, problems = [], [], {}, Problems()
        runs = self.normalizer.apply(dataset.runs) if self.normalizer else dataset.runs
        memo = self._memo if dataset.rows == 1 and not is_reference else LabelMemo()
        for run, scale in zip(runs, self.scales, strict=True):
            name = run.field.name
            found = findings[name] = Findings(new_labels=dict(known.get(name, ())))
            with problems.gather():
                work = partial(self._encode_run, run, scale, found, is_reference)
                block, as_measured = memo.result("encode", run.field, found, work)
                attributes.append(block)
                compared += as_measured
        note_findings(notes, dataset.table, findings.values())
        raise_merged(problems, self.schema)
        measured = self._weighted(compared)
        return EncodedDataset(
            dataset.table,
            dataset.ids,
            dataset.runs,
            self._weighted(attributes),
            transpose(measured, self.config)
            if self.between == "columns" and compared
            else measured,
            {name: found.new_labels for name, found in findings.items()},
        )

    def column_scales(self) -> Iterator[tuple[str, Any]]:
        for run, scale in zip(self.runs, self.scales, strict=True):
            yield from zip(run.names, run.attribute.column_scales(scale), strict=True)

    def profiles(self, data: EncodedDataset) -> Iterator[tuple[str, Profile]]:
        """Each attribute's profile, with the weight and the scale that were used."""
        attributes = (run.attribute for run in self.runs for _ in run.names)
        weights = (block.weight for block in data.attributes.blocks for _ in block.names)
        parts = zip(data.profiles(), self.column_scales(), attributes, weights, strict=True)
        for (name, profile), (_, scale), attribute, weight in parts:
            yield name, profile | {"weight": weight, "scale": None} | attribute.scale_profile(scale)

    def _encode_run(
        self, run: ParsedRun, scale: Any, findings: Findings, is_reference: bool
    ) -> tuple[Block, list[Block]]:
        """Its block and, unless that has no weight, the same as the measure takes it."""
        source = replace(run.field, findings=findings, is_reference=is_reference)
        block = run.attribute.encode(run.cells, source, scale)
        if not block.is_complete:
            source.note("every cell is missing", block.empty_columns())
        if not block.weight:
            return block, []
        require_suitable(measured := self._as_measured(block), source, self.config)
        return block, [measured]

    def _as_measured(self, block: Block) -> Block:
        is_numbers = self.schema.presence and self.config.measure.family == "vectors"
        if is_numbers and isinstance(block, Flags):
            return block.as_numbers()
        return block

    def _weighted(self, blocks: list[Block]) -> EncodedTable:
        if not self.weights:
            return EncodedTable(blocks)
        columns = EncodedTable(blocks).columns()
        return EncodedTable(replace(c, weight=self.weights.get(c.name, c.weight)) for c in columns)


def fit_scales(
    reference: Dataset, schema: Schema, config: MeasureConfig, notes: Notes, between: str = "rows"
) -> tuple[FittedMeasure, EncodedDataset]:
    """The attributes' scales and weights, and the reference under them."""
    scaling = Scaling(schema.settings.scale or config.measure.default_scale, config.is_gower)
    scales, findings, problems = [], [], Problems()
    normalizer = fit_normalizer(reference.runs, schema)
    parsed = normalizer.apply(reference.runs) if normalizer else reference.runs
    for attribute, source, cells in parsed:
        findings.append(Findings())
        with problems.gather():
            scales.append(attribute.fit(cells, replace(source, findings=findings[-1]), scaling))
    note_findings(notes, reference.table, findings)
    raise_merged(problems, schema)
    runs = [
        Run(run.attribute, [*run.field.names], [*run.field.positions]) for run in reference.runs
    ]
    conventions = reference.conventions()
    fitted = FittedMeasure(schema, config, runs, scales, conventions, {}, between, normalizer)
    encoded = fitted.encode(reference, notes, is_reference=True)
    if not (schema.settings.balance and config.is_gower):
        return fitted, encoded
    for block in encoded.attributes.blocks:  # each column will be a dense block of its own
        if isinstance(block, SparseBlock):
            block.cells.require_expandable()
    weights = {column.name: balanced_weight(column) for column in encoded.compared.columns()}
    fitted = replace(fitted, weights=weights)
    return fitted, fitted.encode(reference, notes, is_reference=True)


def fit_measure(
    reference: Dataset, schema: Schema, config: MeasureConfig, notes: Notes, between: str = "rows"
) -> tuple[FittedMeasure, EncodedDataset]:
    """As `fit_scales`, with what the measure itself learns, such as a covariance."""
    fitted, encoded = fit_scales(reference, schema, config, notes, between)
    if not encoded.compared.blocks:
        raise refusal("there is nothing to compare: every column is ignored or has weight 0.")
    return replace(fitted, config=fitted_config(config, encoded.compared)), encoded
