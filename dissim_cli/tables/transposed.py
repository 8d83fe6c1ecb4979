"""Tables whose samples are the file's columns, as in genomics."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from dissim_cli.errors import refusal
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow, limits
from dissim_cli.tables.footer import names_a_summary, sums_up
from dissim_cli.tables.ndarrays import ArrayCells
from dissim_cli.tables.shapes import ReshapedSource, WithIds, details_of
from dissim_cli.tables.stores import CellStore
from dissim_cli.tables.table import Table
from dissim_cli.tables.text_stores import FlatCells
from dissim_cli.text import quote, to_yaml

_ROWS_ADDED = 200


@frozen(eq=False, kw_only=True)
class TransposedSource(ReshapedSource):
    samples: Sequence[str]
    attributes: Sequence[str]
    ignored: Sequence[str]

    def where(self, row: int | None = None, column: str | None = None) -> str:
        sample = None if row is None else self.samples[row]
        if column is None or column not in self.attributes:  # the IDs are the file's header
            return self.file.where(None, sample)
        return f"{self.file.where(self.attributes.index(column), sample)} ({quote(column)})"

    def fix_to_drop(self, row: int) -> str:
        return _ignoring([*self.ignored, self.samples[row]]) + "   (if that column is no sample)"

    def line_of(self, row: int) -> str:
        return f"column {quote(self.samples[row])}"


def transposed(table: Table, ignored: Sequence[int]) -> Table:
    """The table's IDs, or else its first column that is not ignored, name the attributes."""
    if table.rows > limits.COLUMNS:
        message = f"its rows would make more than {limits.COLUMNS:,} columns, the limit."
        raise refusal(message, where=table.source.where())
    names_at, attributes = _attribute_names(table, ignored)
    left_out = {names_at, *ignored}
    positions = [at for at in range(len(table.headers)) if at not in left_out]
    if not positions:
        raise refusal("there are no columns of samples to transpose.", where=table.source.where())
    samples = [table.headers[at] for at in positions]
    _require_names(table, positions, attributes)
    _refuse_column_of_totals(table, positions, ignored)

    cells: CellStore
    if not table.source.is_text and (numbers := table.cells.numbers(positions)) is not None:
        cells = ArrayCells(numbers.T)
    else:
        cells = _as_rows(_stacked(table, positions), len(positions))
    fractions, count = table.fractions, len(attributes)
    if fractions:
        typed = _as_rows(fractions.stacked(positions), len(positions))
        fractions = WithIds(typed, count, arrow.blanks(len(positions)))
    source = TransposedSource(
        **details_of(table.source),
        decimal_marks=table.decimal_marks,
        samples=samples,
        attributes=attributes,
        ignored=[table.headers[at] for at in ignored],
    )
    corner = "" if names_at is None else table.headers[names_at]
    return Table(
        source,
        [*attributes, "" if corner in attributes else corner],
        len(positions),
        WithIds(cells, count, arrow.from_texts(samples)),
        row_names=count,
        fractions=fractions,
    )


def _attribute_names(table: Table, ignored: Sequence[int]) -> tuple[int | None, list[str]]:
    """And the column that holds them, unless they are the index of a frame or an array."""
    first = min(set(range(len(table.headers))).difference(ignored), default=0)
    at, index = table.row_names, table.index
    if at is None and index is not None:
        is_numbered = isinstance(index, range) or index.dtype.kind in "iu"
        if not (is_numbered and table.column(first).kind == "text"):
            return None, [str(name).strip() for name in index]
    at = first if at is None else at
    return at, [name or "" for name in table.column(at).texts().to_pylist()]


def _require_names(table: Table, positions: list[int], attributes: list[str]) -> None:
    source = table.source
    if "" in attributes:
        message = "the row has no name, which `transpose` needs."
        raise refusal(message, "name it, or remove it", where=source.where(attributes.index("")))
    if repeat := _first_repeat(attributes):
        first, again = repeat
        message = f"{quote(attributes[first])} is repeated; it is also on {source.line_of(first)}."
        raise refusal(message, "rename one of them", where=source.where(again))
    samples = [table.headers[at] for at in positions]
    if "" in samples:
        message = (
            f"column {positions[samples.index('')] + 1} has no header, so its sample has no ID."
        )
        raise refusal(message, 'transpose: {ignore: [""]}', where=source.where_header())
    if repeat := _first_repeat(samples):
        first, again = (positions[at] + 1 for at in repeat)
        message = (
            f"the sample {quote(samples[repeat[0]])} is repeated, in columns {first} and {again}."
        )
        raise refusal(message, "rename one of them", where=source.where_header())


def _first_repeat(names: list[str]) -> tuple[int, int] | None:
    seen: dict[str, int] = {}
    repeats = ((seen[name], at) for at, name in enumerate(names) if seen.setdefault(name, at) != at)
    return next(repeats, None)


def _refuse_column_of_totals(table: Table, positions: list[int], ignored: Sequence[int]) -> None:
    """It would pass for one more sample."""
    label, rows = table.headers[positions[-1]], min(table.rows, _ROWS_ADDED)
    if len(positions) < 3 or not names_a_summary(label):
        return
    tops = [column.head(rows).texts() for column in table.columns(positions)]
    if sums_up(_as_rows(pa.concat_arrays(tops), len(positions)).stacked(range(rows)), rows, label):
        names = [*(table.headers[at] for at in ignored), label]
        raise refusal(
            "this column sums up the others, and would be one more sample.",
            _ignoring(names),
            "rename it   (if it is a sample)",
            where=table.source.where(column=label),
        )


def _ignoring(names: list[str]) -> str:
    return f"transpose: {to_yaml({'ignore': names})}"


def _stacked(table: Table, positions: list[int]) -> Any:
    """As text, if the columns' types differ."""
    batches = [table.cells.stacked(positions[batch]) for batch in table.batches(len(positions))]
    kinds = {None if batch is None else batch.type for batch in batches}
    if len(kinds) > 1 or None in kinds:
        batches = [column.texts() for column in table.columns(positions)]
    return arrow.whole(pa.chunked_array(batches))


def _as_rows(cells: Any, count: int) -> FlatCells:
    """Columns that lie end to end are the rows of the transposed table."""
    width = len(cells) // count
    return FlatCells(cells, np.arange(count) * width, np.full(count, width), np.arange(width))
