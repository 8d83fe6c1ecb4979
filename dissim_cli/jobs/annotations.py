"""Columns that a command names to group, colour or carry along, from the table or its metadata."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.attributes.base import Attribute
from dissim_cli.attributes.field import BUILT_IN_MARKERS, Field
from dissim_cli.attributes.labels import Labels
from dissim_cli.attributes.states import BinaryCells
from dissim_cli.attributes.types.nominal import Nominal
from dissim_cli.attributes.types.numeric import Numeric
from dissim_cli.attributes.types.ordinal import Grades, Ordinal
from dissim_cli.errors import InputError, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.dataset import Dataset
from dissim_cli.jobs.ids import Ids, read_ids
from dissim_cli.schema.headers import Headers
from dissim_cli.tables import arrow
from dissim_cli.tables.column import Column
from dissim_cli.tables.table import Table
from dissim_cli.text import natural_key, plural, quote, spelling_among
from dissim_cli.wording import argument


@frozen(eq=False)
class Metadata:
    """A second table, and its row for each of the rows that are compared."""

    table: Table
    rows: Ints

    @classmethod
    def join(cls, table: Table, ids: Ids) -> "Metadata":
        known = _metadata_ids(table, ids)
        rows = ids.rows_in(known)
        if (lacking := np.flatnonzero(rows < 0)).size:
            more = f", nor for {plural(len(lacking) - 1, 'other')}" * (len(lacking) > 1)
            fix = f"its first column must hold every row's ID; it starts with {known.quoted(0)}"
            fixes = [
                fix,
                *["name the table's ID column in the schema: id: NAME"] * ids.are_row_numbers,
            ]
            message = f"it has no row for the ID {ids.quoted(int(lacking[0]))}{more}."
            raise refusal(message, *fixes, where=table.source.where())
        return cls(table, rows)


def _metadata_ids(table: Table, wanted: Ids) -> Ids:
    """Its first column, unless it is a frame whose index is there to name the rows."""
    if table.index is not None:
        has_own_index = table.row_names is not None or not _counts_from_zero(table.index)
        if has_own_index or (_counts_from_zero(wanted.index) and not _may_number_rows(table)):
            return Ids(table.rows, index=table.index)
    try:
        return read_ids(table.column(table.row_names or 0))
    except InputError as error:
        raise _with_fix(
            error, "give the metadata one row for each ID, in its first column"
        ) from None


def _counts_from_zero(index: Any) -> bool:
    return index is not None and list(index) == list(range(len(index)))


def _may_number_rows(table: Table) -> bool:
    texts = table.column(0).texts()
    return bool(arrow.matches(texts, r"\d+").all()) and len(texts.unique()) == table.rows


def _with_fix(error: InputError, fix: str) -> InputError:
    """In place of fixes that are entries of a schema, which metadata does not have."""
    return InputError(*(replace(problem, fixes=(fix,)) for problem in error.unworded))


@frozen(eq=False)
class Annotations:
    """One table's. A name is looked for in the metadata first. `asked_by` is the option that
    named it, for messages."""

    dataset: Dataset | None
    metadata: Metadata | None
    markers: tuple[str, ...] | None = None
    """What the schema says is missing, if it says."""
    decimal: str | None = None
    """Likewise the decimal mark of its table, which the metadata need not share."""

    def in_metadata(self, name: str) -> bool:
        return self.metadata is not None and Headers(self.metadata.table).has(name)

    def texts(self, name: str, asked_by: str) -> Any:
        """The cells as they stand, as an Arrow array."""
        table, at, rows = self._find(name, asked_by)
        texts = table.column(at).texts()
        return texts if rows is None else texts.take(arrow.from_numpy(rows))

    def kept(self, names: Sequence[str], taken: Collection[str]) -> dict[str, Any]:
        """The columns that `keep` carries into an output, whose own columns are `taken`."""
        if clash := set(taken).intersection(names):
            raise refusal(
                f"{argument('keep')} cannot carry {quote(min(clash))}: the output has that column."
            )
        return {name: self.texts(name, argument("keep")) for name in names}

    def labels(self, name: str, asked_by: str, exact: bool = False) -> Labels:
        """Unless `exact`, labels of no declared type that differ only by case are an error."""
        cells = self.cells(name)
        if isinstance(cells, BinaryCells):
            cells = cells.parts[0].two_labels()
        elif isinstance(cells, Grades):
            cells = cells.levels
        elif not isinstance(cells, Labels):
            cells = self._parsed(Nominal(match="exact" if exact else None), name, asked_by)
        return _in_numeric_order(
            Labels(cells.labels, cells.codes.ravel()).used(), self.attribute(name)
        )

    def numbers(self, name: str, asked_by: str) -> Floats | None:
        """NaN where missing. None unless the column is declared numeric, or else holds numbers."""
        self._find(name, asked_by)
        if (attribute := self.attribute(name)) is not None:
            return np.ravel(self.cells(name)) if isinstance(attribute, Numeric) else None
        if self._column(name, asked_by).kind not in ("number", "text"):
            return None
        try:
            return np.ravel(self._parsed(Numeric(), name, asked_by))
        except InputError:
            return None

    def attribute(self, name: str) -> Attribute[Any, Any] | None:
        """The column's entry in the schema, if it has one."""
        known = self._attribute_name(name)
        return self.dataset.attribute(known) if self.dataset and known else None

    def _attribute_name(self, name: str) -> str | None:
        if self.dataset is None or self.in_metadata(name):
            return None
        return spelling_among(name, self.dataset.names)

    def cells(self, name: str) -> Any:
        """As the column's entry in the schema parses them, or None if it has none."""
        known = self._attribute_name(name)
        return self.dataset.parse(known) if self.dataset and known else None

    def _parsed(self, attribute: Attribute[Any, Any], name: str, asked_by: str) -> Any:
        table, at, rows = self._find(name, asked_by)
        markers = BUILT_IN_MARKERS if self.markers is None else self.markers
        decimal = self.decimal if rows is None else None
        field = Field([table.headers[at]], attribute, table, [at], markers, decimal)
        try:
            cells = attribute.parse(field)
        except InputError as error:
            raise error if rows is None else _with_fix(error, "mend the cell") from None
        if rows is None:
            return cells
        return cells.take(rows) if isinstance(cells, Labels) else np.asarray(cells)[..., rows]

    def _column(self, name: str, asked_by: str) -> Column:
        table, at, _ = self._find(name, asked_by)
        return table.column(at)

    def _find(self, name: str, asked_by: str) -> tuple[Table, int, Ints | None]:
        """The table that has the column, its position there, and any rows to pick."""
        dataset, metadata = self.dataset, self.metadata
        if dataset and not self.in_metadata(name):
            if metadata is None or Headers(dataset.table).has(name):
                return dataset.table, Headers(dataset.table).require(name, asked_by), None
        if metadata is None:
            raise refusal(
                f"{asked_by} names {quote(name)}, but a matrix has no columns besides its IDs.",
                f"{argument('metadata', 'TABLE')}   (with the IDs in its first column)",
            )
        return metadata.table, Headers(metadata.table).require(name, asked_by), metadata.rows


def _in_numeric_order(cells: Labels, attribute: Attribute[Any, Any] | None) -> Labels:
    """So that 10 comes after 9, unless the schema gives the order."""
    if isinstance(attribute, Ordinal) or getattr(attribute, "levels", None):
        return cells
    order = sorted(range(len(cells.labels)), key=lambda at: natural_key(cells.labels[at]))
    return Labels([cells.labels[at] for at in order], cells.recoded(np.argsort(order)))
