"""The rows that a command works on: a table under a schema, or else a stored matrix.

A command that can do with either takes `RowInputs`, and gets `ComparedRows` from `open_rows`.
"""

from collections.abc import Sequence
from dataclasses import field, replace
from pathlib import Path
from typing import Any

import numpy as np

from dissim_cli.arrays import Ints, Mask
from dissim_cli.blocks.table import equal_complete_rows, group_numbers
from dissim_cli.errors import Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.annotations import Annotations, Metadata
from dissim_cli.jobs.dataset import note_remarks
from dissim_cli.jobs.ids import Ids
from dissim_cli.jobs.job import VERSIONS, Inputs, Job, prepare
from dissim_cli.jobs.thin import note_thin, require_share
from dissim_cli.jobs.uncompared import without_weight
from dissim_cli.measuring.thin import observed_weights, thin_rows
from dissim_cli.measuring.tile_source import TileSource
from dissim_cli.schema.headers import Headers
from dissim_cli.schema.model import Schema, SchemaSource
from dissim_cli.schema.reading import read_table
from dissim_cli.search.request import least_weight
from dissim_cli.side_files import SUFFIXES
from dissim_cli.tables import arrow
from dissim_cli.tables.opening import TableSource, is_path, open_table, require_one_standard_input
from dissim_cli.tables.read_options import ReadOptions
from dissim_cli.tables.table import Table
from dissim_cli.text import plural
from dissim_cli.wording import argument, command


@frozen(eq=False)
class RowInputs:
    """Either `table` or `matrix` is given."""

    table: Inputs | None
    matrix: Any = None
    metadata: TableSource | None = None
    similarity: bool = False
    sqrt: bool = False

    @classmethod
    def choose(
        cls,
        data: TableSource | None,
        schema: SchemaSource | Schema | None,
        matrix: Any = None,
        metadata: TableSource | None = None,
        **options: Any,
    ) -> "RowInputs":
        """`options` are those of `Inputs`."""
        similarity, sqrt = options.get("similarity", False), options.get("sqrt", False)
        if matrix is not None:
            given = {"schema": schema} | options
            for name in ("schema", "against", "measure", "presence"):
                if given.get(name) is not None and given[name] is not False:
                    reason = f"{argument('matrix')} is already computed"
                    raise refusal(f"{reason}, so it excludes {argument(name)}.")
            if data is not None:
                raise refusal(
                    f"give a table or {argument('matrix')}, not both.",
                    f"{argument('metadata', 'TABLE')}   (for columns that describe its rows)",
                )
            return cls(None, matrix, metadata, similarity, sqrt)
        if data is None:
            raise refusal(
                "there are no rows to work on.",
                "give a table and its schema",
                argument("matrix", "FILE"),
            )
        if schema is None:
            raise refusal(
                "a table needs a schema.",
                f"{argument('schema', 'SCHEMA')}   ({command('init', 'DATA')} drafts one)",
                f"{argument('matrix', 'FILE')}   (if the file is a matrix)",
            )
        return cls(Inputs(data, schema, **options), None, metadata, similarity, sqrt)

    @property
    def sources(self) -> Sequence[object]:
        """What no output may replace."""
        if self.table:
            return *self.table.sources, self.metadata
        sides = [f"{self.matrix}{suffix}" for suffix in SUFFIXES] if is_path(self.matrix) else []
        return self.matrix, *sides, self.metadata


@frozen(eq=False)
class ComparedRows:
    matrix: TileSource
    ids: tuple[Ids, Ids]
    """Of the matrix's rows and of its columns."""
    annotations: tuple[Annotations, Annotations]
    """Likewise."""
    job: Job | None
    """None for a stored matrix."""
    where: str
    notes: Notes
    stored_provenance: dict[str, Any] = field(default_factory=dict)
    stored_thin: Mask = field(default_factory=lambda: np.zeros(0, bool))
    """A stored matrix's thin rows, as its summary lists them."""

    @classmethod
    def of(cls, job: Job, metadata: Table | None = None) -> "ComparedRows":
        tables = [job.data] if job.right is None else [job.data, job.reference]
        if metadata and len(tables) > 1 and all(table.ids.are_row_numbers for table in tables):
            raise refusal(
                f"both tables only number their rows, so {argument('metadata')} cannot "
                "tell them apart.",
                "name the ID column in the schema: id: NAME",
            )
        spelling = job.schema.settings.missing, job.schema.csv.decimal
        annotations = [
            Annotations(table, _joined(metadata, table.ids), *spelling) for table in tables
        ]
        where = job.data.table.source.where()
        return cls(
            job.matrix,
            job.ids,
            (annotations[0], annotations[-1]),
            job,
            where,
            job.notes,
        )

    @property
    def provenance(self) -> dict[str, Any]:
        return self.job.provenance() if self.job else self.stored_provenance

    def thin(self, min_compared: float | None, consequence: str = "shape nothing") -> Mask:
        """The reference's rows with too little present to shape a result. A note counts them, and
        says that such rows `consequence`."""
        self.require_share(min_compared)
        if min_compared is None:
            thin = self.stored_thin if self.job is None else thin_rows(self.job.reference.compared)
            note_thin(self.ids[1], thin, not self.matrix.same, consequence, self.notes)
            return thin
        if self.job is None:
            return np.zeros(self.matrix.shape[1], bool)
        table = self.job.reference.compared
        thin = observed_weights(table) < least_weight(min_compared, table.weights)
        if thin.any():
            first = self.ids[1].quoted(int(thin.argmax()))
            self.notes.add(
                f"{plural(int(thin.sum()), 'row')} with less present than "
                f"{argument('min_compared')}; the first is {first}. Such rows {consequence}"
            )
        return thin

    def require_share(self, min_compared: float | None) -> None:
        require_share(min_compared)
        if min_compared and self.job is None:
            raise refusal(f"{argument('min_compared')} needs the table, and not just its matrix.")

    def groups(self, names: Sequence[str], asked_by: str) -> list[Ints]:
        """For the one table or for both, a number that rows share if they are equal on these
        columns. It is -1 for a row with a missing cell there."""
        sides = self.annotations[: 2 - self.matrix.same]
        keys: list[Sequence[Ints]] = []
        for name in names:
            if self.job and not sides[0].in_metadata(name):
                tables = (self.job.data, self.job.reference)[: len(sides)]
                known = [self.job.data.attribute_named(name, asked_by)]
                keys.append(equal_complete_rows(*(t.attributes.select(known) for t in tables)))
                continue
            places: dict[str, int] = {}
            keys.append(
                [
                    cells.recoded([places.setdefault(label, len(places)) for label in cells.labels])
                    for cells in (side.labels(name, asked_by) for side in sides)
                ]
            )
        return [
            np.where(np.min(codes, axis=0) < 0, -1, numbers)
            for numbers, codes in zip(group_numbers(keys), zip(*keys, strict=True), strict=True)
        ]


def open_rows(
    inputs: RowInputs,
    notes: Notes,
    named: Sequence[str | None] = (),
    also_read: Sequence[str] = (),
    uncompared: Sequence[str] = (),
) -> ComparedRows:
    """The three lists hold the columns that options name, each in the table or the metadata.

    Those in `also_read` become attributes if the schema leaves them out, and those in `uncompared`
    get a weight of 0 whatever it says.
    """
    require_one_standard_input(inputs.sources)
    metadata = None
    if inputs.metadata is not None:
        names = [name for name in (*named, *also_read, *uncompared) if name]
        metadata = open_table(inputs.metadata, ReadOptions(names))
        note_remarks(notes, metadata)
    if inputs.table is None:
        return _stored_rows(inputs, metadata, notes)
    own = [name for name in also_read if not (metadata and Headers(metadata).has(name))]
    table = replace(inputs.table, also_read=own)
    if uncompared:
        schema = table.load_schema()
        opened = read_table(table.data, schema)
        for name in filter(Headers(opened).has, uncompared):
            schema = without_weight(schema, name, notes)
        table = replace(table, data=opened, schema=schema)
    return ComparedRows.of(prepare(table, notes), metadata)


def _joined(metadata: Table | None, ids: Ids) -> Metadata | None:
    return None if metadata is None else Metadata.join(metadata, ids)


def _stored_rows(inputs: RowInputs, metadata: Table | None, notes: Notes) -> ComparedRows:
    from dissim_cli.stored_matrices.opening import open_matrix
    from dissim_cli.stored_matrices.source import Roots

    stored = open_matrix(inputs.matrix, inputs.similarity)
    matrix: TileSource = Roots(stored.matrix) if inputs.sqrt else stored.matrix
    if inputs.sqrt and matrix.meaning.similarity:
        message = (
            f"{argument('sqrt')} takes the root of a dissimilarity, but it holds similarities."
        )
        raise refusal(message, where=stored.name)
    cells = arrow.from_texts(stored.ids) if stored.index is None else None
    ids = Ids(len(stored.ids), cells, stored.index)
    annotations = Annotations(None, _joined(metadata, ids))
    options = stored.provenance.get("options")
    options = options if isinstance(options, dict) else {}
    provenance = {
        **VERSIONS,
        "measure": stored.provenance.get("measure"),
        "options": options
        | {
            "similarity": matrix.meaning.similarity,
            "sqrt": inputs.sqrt or bool(options.get("sqrt")),
            "matrix": True,
        },
        "input": {"file": Path(stored.name).name, "sha256": None, "rows": ids.count},
        "against": None,
    }
    return ComparedRows(
        matrix,
        (ids, ids),
        (annotations, annotations),
        None,
        stored.name,
        notes,
        provenance,
        stored.thin_rows(),
    )
