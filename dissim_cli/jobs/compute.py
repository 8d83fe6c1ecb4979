"""The main job: the matrix and its summary, to files."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from dissim_cli.engine.pairs import Pairs
from dissim_cli.engine.passes import Consumer, Engine, Regions
from dissim_cli.engine.regions import blocks
from dissim_cli.engine.undefined import Policy
from dissim_cli.errors import Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.job import Inputs, Job, prepare
from dissim_cli.jobs.summary import Summarising, Undefined
from dissim_cli.measuring.tile_source import TileSource
from dissim_cli.output.documents import write_json
from dissim_cli.output.formats import matrix_writer
from dissim_cli.output.matrices import MatrixOutput, MatrixWriter, Storage, require_layout
from dissim_cli.output.staging import Staging, is_stream, require_room
from dissim_cli.side_files import SUMMARY, beside
from dissim_cli.text import size
from dissim_cli.wording import argument, command


@frozen
class Outputs:
    matrix: Path | None
    summary: Path | None = None
    """By default it goes beside the matrix."""
    no_summary: bool = False
    format: str | None = None
    layout: str | None = None
    dtype: str = "float64"
    digits: int | None = None
    raw_labels: bool = False
    undefined: Policy = "nan"

    def summary_path(self) -> Path | None:
        if self.no_summary and self.summary:
            raise refusal(f"{argument('summary')} and {argument('no_summary')} exclude each other.")
        if self.matrix is None and self.summary is None:
            raise refusal(
                "there is nothing to write.",
                argument("output", "matrix.csv"),
                argument("summary", "summary.json"),
            )
        if self.summary or self.no_summary or self.matrix is None or is_stream(self.matrix):
            return self.summary
        return beside(self.matrix, SUMMARY)


@frozen
class Computed:
    job: Job
    layout: str | None
    summary: dict[str, Any] | None
    summary_path: Path | None


def compute(inputs: Inputs, outputs: Outputs, engine: Engine, notes: Notes) -> Computed:
    summary_path = outputs.summary_path()
    writer_type = matrix_writer(outputs.matrix, outputs.format) if outputs.matrix else None
    for path in (outputs.matrix, summary_path):  # before the work of reading
        if path and not is_stream(path):
            Staging(inputs.sources).claim(path)
    job = prepare(inputs, notes)
    undefined = Undefined(job, outputs.undefined)
    matrix = undefined.matrix
    summarising = Summarising(job, undefined) if summary_path else None
    consumers: list[Consumer] = list(summarising.consumers) if summarising else [undefined]

    with Staging(inputs.sources) as staging:
        writer = None
        regions: Regions = blocks(matrix, matrix.mirrored, engine.executor.task_pairs)
        if writer_type and outputs.matrix:
            writer = writer_type(
                _describe_output(job, matrix, outputs, outputs.matrix, writer_type), staging
            )
            regions = writer.regions(_require_room(writer), engine.executor.task_pairs)
        summary_file = staging.open(summary_path) if summary_path else None
        if writer:
            writer.write(engine, regions, consumers)
        else:
            engine.run(matrix, regions, consumers)
        undefined.note(writer.remark_on_undefined() if writer else None)
        summary = summarising.streamed_document(engine) if summarising else None
        if summary_file and summary:
            write_json(summary_file, summary)
    return Computed(job, writer.output.storage.layout if writer else None, summary, summary_path)


def _describe_output(
    job: Job, matrix: TileSource, outputs: Outputs, path: Path, writer: type[MatrixWriter]
) -> MatrixOutput:
    possible = [layout for layout in writer.layouts if matrix.same or layout != "condensed"]
    layout = outputs.layout or possible[0]
    if layout not in writer.layouts:
        fixes = [argument("layout", layout) for layout in possible]
        raise refusal(
            f"this format has no {layout} layout.",
            *fixes,
            argument("output", "OUT.csv"),
            where=str(path),
        )
    require_layout(layout, matrix)
    storage = Storage(layout, Pairs.of(matrix), matrix.shape[1], outputs.dtype, outputs.digits)
    provenance = job.provenance()
    settings = storage, outputs.undefined, outputs.summary_path() is None, job.schema.document.root
    fingerprint = hashlib.sha256(ascii((provenance, settings)).encode()).hexdigest()
    row_ids, column_ids = (ids.texts for ids in job.ids)
    return MatrixOutput(
        path,
        matrix,
        storage,
        row_ids,
        column_ids,
        outputs.raw_labels,
        provenance,
        fingerprint,
        job.notes,
    )


def _require_room(writer: MatrixWriter) -> float:
    """Refuse an output that cannot fit the disk. Returns the room that one value takes."""
    output, matrix = writer.output, writer.output.matrix
    rows, columns = (
        range(min(count, most)) for count, most in zip(matrix.shape, (8, 512), strict=True)
    )
    sample = np.array(matrix.tile(rows, columns).values).ravel()
    value_bytes = writer.value_bytes(output.storage.rounded(sample))
    least = f"{argument('dtype', 'float32')} {argument('output', 'OUT.npy')}"
    least += f" {argument('layout', 'condensed')}" * matrix.mirrored
    require_room(
        output.path,
        value_bytes * output.value_count - writer.bytes_written(),
        f"{least}   ({size(4 * matrix.pair_count)})",
        f"{argument('summary', 'FILE')} with no {argument('output')}, for the statistics alone",
        f"{command('neighbors')}, for each row's nearest rows",
    )
    return value_bytes
