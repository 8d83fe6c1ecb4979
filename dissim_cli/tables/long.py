"""Tables with one line for each cell. They are never laid out in full."""

import unicodedata
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from dissim_cli.arrays import Ints
from dissim_cli.errors import InputError, refusal
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow, limits
from dissim_cli.tables.column import Column
from dissim_cli.tables.listed import ListedCells
from dissim_cli.tables.shapes import LongOptions, ReshapedSource, WithIds, details_of
from dissim_cli.tables.sparse import SparseCells
from dissim_cli.tables.stores import ArrowCells, CellStore
from dissim_cli.tables.table import Table
from dissim_cli.text import fold, listing, plural, quote, to_yaml


@frozen(eq=False, kw_only=True)
class LongSource(ReshapedSource):
    options: LongOptions
    names: Sequence[str]
    places: SparseCells
    """Each listed cell's row in the file."""
    first_rows: Ints
    """Where the file first names each ID."""

    def where(self, row: int | None = None, column: str | None = None) -> str:
        if row is None or column not in self.names:
            return super().where(row, column)
        own = self.places.sparse([self.names.index(column)])
        if len(listed := own.values[own.rows == row]):
            return self.file.where(int(listed[0]), column)
        return f"{self.file.where(None, column)}, unlisted for the ID of {self.line_of(row)}"

    def line_of(self, row: int) -> str:
        return self.file.line_of(int(self.first_rows[row]))


def from_long(
    table: Table, id_at: int, column_at: int, value_at: int | None, options: LongOptions
) -> Table:
    """Rows and columns are in the order in which the file first names them."""
    with ThreadPoolExecutor(2) as pool:
        both = pool.map(_names, table.columns([id_at, column_at]), [options] * 2)
        (ids, rows, first_rows), (names, columns, _) = both
    keys, order = _sorted_cells(columns, rows, len(names), len(ids))
    again = order[1:][keys[1:] == keys[:-1]]
    if len(again) and options.repeats is None:
        row = int(again.min())
        first = int(np.argmax((rows == rows[row]) & (columns == columns[row])))
        raise _repeated(table, again, first, (ids[rows[row]], names[columns[row]]), options)
    starts = keys.searchsorted(np.arange(len(names) + 1) * len(ids))
    places = SparseCells(len(ids), starts, np.remainder(keys, len(ids), out=keys), order)
    listed = ListedCells(places, _values(table, value_at), options, len(again) > 0)
    source = LongSource(
        **details_of(table.source),
        decimal_marks=listed.file.decimal_marks,
        zero_is_absence=options.unlisted == "zero",
        options=options,
        names=names,
        places=places,
        first_rows=first_rows,
    )
    cells = WithIds(_plainest(listed, value_at is None), len(names), arrow.from_texts(ids))
    wide = _table(source, cells, table.headers[id_at])
    used = {id_at, column_at, value_at}
    if others := [name for at, name in enumerate(table.headers) if name and at not in used]:
        return wide.with_remark(f"left out {listing(others)}, which `long` does not name")
    return wide


def columns_lacking(table: Table, names: Iterable[str]) -> list[str]:
    """Those of the names that a long table lists no cell of. Other tables lack none."""
    if not isinstance(source := table.source, LongSource):
        return []
    return names_beyond(table.headers, names, source.options)


def names_beyond(known: Iterable[str], names: Iterable[str], options: LongOptions) -> list[str]:
    key = str if options.match == "exact" else fold
    own = {"", *map(key, known)}
    return list({key(name): name for name in names if key(name) not in own}.values())


def with_columns(table: Table, names: Iterable[str]) -> Table:
    """A long table has every column that it does not mention, with no cell listed."""
    if not (new := columns_lacking(table, names)):
        return table
    source, store = table.source, table.cells
    assert isinstance(source, LongSource) and isinstance(store, WithIds)
    places, cells = source.places.widened(len(new)), store.cells
    if isinstance(cells, SparseCells):
        cells = cells.widened(len(new))
    elif isinstance(cells, ListedCells):
        cells = replace(cells, places=places)
    source = replace(source, names=[*source.names, *new], places=places)
    return _table(source, WithIds(cells, len(source.names), store.ids), table.headers[-1])


def unlisted_table(like: Table, names: Sequence[str], rows: int) -> Table:
    """A long table with these columns, that lists no cell at all."""
    source, store = like.source, like.cells
    assert isinstance(source, LongSource) and isinstance(store, WithIds)
    nothing = np.empty(0, np.int64)
    places = SparseCells(rows, np.zeros(len(names) + 1, np.int64), nothing, nothing)
    cells: CellStore = replace(places, values=np.empty(0))
    if isinstance(store.cells, ListedCells):
        cells = replace(store.cells, places=places)
    source = replace(source, names=names, places=places, first_rows=np.zeros(rows, np.int64))
    ids = arrow.from_texts(list(map(str, range(rows))))
    return _table(source, WithIds(cells, len(names), ids), like.headers[-1])


def _table(source: LongSource, cells: WithIds, id_header: str) -> Table:
    if cells.width > limits.COLUMNS:
        message = f"it names more than {limits.COLUMNS:,} columns, the limit."
        raise refusal(message, where=source.where())
    headers = [*source.names, "" if id_header in source.names else id_header]
    return Table(source, headers, len(cells.ids), cells, row_names=cells.width)


def _names(column: Column, options: LongOptions) -> tuple[list[str], Ints, Ints]:
    """The distinct cells, each line's place among them, and the first line of each."""
    texts, codes = column.distinct()
    texts = [unicodedata.normalize("NFC", text) for text in texts]
    if "" in texts or codes.min() < 0:
        blank = np.array([not text for text in texts] + [True])[codes]
        raise refusal(
            "the cell is empty, so the line's value has no place in the table.",
            "fill it in, or remove the line",
            where=column.source.where(int(blank.argmax()), column.header),
        )
    firsts = np.full(len(texts), len(codes), np.int32)
    np.minimum.at(firsts, codes, np.arange(len(codes), dtype=np.int32))
    keys = texts if options.match == "exact" else list(map(fold, texts))
    earliest: dict[str, int] = {}
    for at in np.argsort(firsts).tolist():
        if texts[like := earliest.setdefault(keys[at], at)] != texts[at] and not options.match:
            raise refusal(
                f"{quote(texts[at])} and {quote(texts[like])} differ only by case, or in the "
                "form of a letter or a space.",
                _with(options, match="loose") + "   (if they are one name)",
                _with(options, match="exact") + "   (if they are two)",
                where=column.source.where(int(firsts[at]), column.header),
            )
    kept = list(earliest.values())
    if kept != list(range(len(texts))):
        places = {key: place for place, key in enumerate(earliest)}
        codes = np.array([places[key] for key in keys], np.int32)[codes]
    return [texts[at] for at in kept], codes, firsts[kept]


def _sorted_cells(columns: Ints, rows: Ints, width: int, height: int) -> tuple[Ints, Ints]:
    """Each line's place among the columns laid end to end, sorted, and the lines in that order."""
    keys = np.multiply(columns, height, dtype=np.int64)
    keys += rows
    bits = len(keys).bit_length()
    if (width * height) << bits >= 2**63:
        order = np.argsort(keys, kind="stable")
        return keys[order], order
    # Sorting numbers that carry their line in their low bits is many times as fast as argsort.
    order = np.arange(len(keys))
    keys <<= bits
    keys |= order
    keys.sort()
    np.bitwise_and(keys, (1 << bits) - 1, out=order)
    keys >>= bits
    return keys, order


def _repeated(
    table: Table, again: Ints, first: int, cell: tuple[str, str], options: LongOptions
) -> InputError:
    line = table.source.line_of(first)
    more = f" ({plural(len(again) - 1, 'more line')} too)" * (len(again) > 1)
    uses = ("to add them", "to average them") if options.value else ("to count them", "as one")
    return refusal(
        f"{quote(cell[1])} of {quote(cell[0])} is also listed on {line}{more}.",
        f"{_with(options, repeats='sum')}   ({uses[0]})",
        f"{_with(options, repeats='mean')}   ({uses[1]})",
        where=table.source.where(int(again.min())),
    )


def _with(options: LongOptions, **changes: str) -> str:
    return f"long: {to_yaml(options.model_dump(exclude_defaults=True) | changes)}"


def _values(table: Table, at: int | None) -> Table:
    """The column of values alone. With none, each line stands for 1."""
    if at is None:
        ones = arrow.from_numpy(np.ones(table.rows, np.int8))
        source = replace(table.source, decimal_marks=frozenset())
        return Table(source, [""], table.rows, ArrowCells([ones]))

    def alone(store: CellStore) -> CellStore:
        return ArrowCells([arrow.whole(store.columns([at])[0])])

    source = replace(table.source, decimal_marks=table.decimal_marks)
    fractions = table.fractions and alone(table.fractions)
    return Table(source, [table.headers[at]], table.rows, alone(table.cells), fractions=fractions)


def _plainest(listed: ListedCells, are_presences: bool) -> CellStore:
    """Presences need no type to say what they mean, so they are numbers from the start."""
    if not listed.fills_zeros:
        return listed
    if are_presences:
        return listed.with_numbers(np.ones(listed.file.rows))
    column = listed.file.column(0)
    if listed.has_repeats or column.kind not in ("text", "number"):
        return listed
    if all(arrow.is_among(part.texts(), ["0", "1"]).all() for part in (column.head(100), column)):
        present = arrow.is_among(column.texts(), ["1"])
        return listed.with_numbers(present[listed.places.values].astype(np.float64))
    return listed
