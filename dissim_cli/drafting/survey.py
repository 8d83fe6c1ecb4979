"""One pass over a table, in blocks of columns: which hold numbers, and what those are like."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dissim_cli.arrays import Floats, Ints, Mask, count_codes
from dissim_cli.attributes.parallel import run_all
from dissim_cli.attributes.statistics import extremes
from dissim_cli.attributes.types.binary import binary_words
from dissim_cli.drafting.guess import Guess, NumberFacts, Trial
from dissim_cli.tables import arrow
from dissim_cli.tables.column import Column
from dissim_cli.tables.header import MISSING_WORDS
from dissim_cli.tables.number_text import are_numbers

_ROWS_TRIED = 4
_NUMERALS = "0123456789.,+-eE '\u2019\u00a0\u202f\u2009\u2212"


class Survey:
    """Each array has an item for every column of the table. No column's cells are kept."""

    def __init__(
        self, trial: Trial, positions: Sequence[int], sentinels: dict[float, int] | None = None
    ) -> None:
        self.trial, self.sentinels, width = trial, sentinels or {}, len(trial.table.headers)
        self.holds_numbers, self.whole = np.zeros((2, width), bool)
        self.lows, self.highs = np.full((2, width), np.nan)
        self.filled, self.zeros, self.blanks = np.zeros((3, width), np.int64)
        self.words: set[str] = set()
        """What stands for a missing cell among the numbers."""
        self.is_decimal_in_doubt = False
        batches = [list(positions[batch]) for batch in trial.table.batches(len(positions))]
        run_all([partial(self._take_batch, b) for b in batches], trial.table.rows * len(batches[0]))

    @property
    def binary(self) -> Mask:
        return np.asarray(self.whole & (self.lows >= 0) & (self.highs <= 1))

    def facts(self, columns: Mask) -> NumberFacts:
        """Of some columns taken together."""
        return NumberFacts(
            words=sorted(self.words),
            sentinels=self.sentinels,
            whole=bool(self.whole[columns].all()),
            has_negatives=bool((self.lows[columns] < 0).any()),
            has_zeros=bool(self.zeros[columns].any()),
            has_blanks=bool(self.blanks[columns].any()),
            is_binary=bool((self.binary | (self.filled == 0))[columns].all()),
        )

    def _take_batch(self, positions: list[int]) -> None:
        for part, cells in _stacks(self.trial, positions):
            self._take(np.array(part), cells)

    def _take(self, positions: Ints, cells: Column | None) -> None:
        words: list[str] = []
        if cells is not None and cells.kind == "text":
            numeric, words = self._sort_out(positions, cells.texts())
            positions = positions[numeric]
        elif cells is not None and cells.kind != "number":
            return
        if len(positions):
            self._read(positions, words, is_typed=cells is None or cells.kind == "number")

    def _sort_out(self, positions: Ints, texts: Any) -> tuple[Mask, list[str]]:
        """Which columns have only numerals and words for missing, and what those words are."""
        rows = self.trial.table.rows
        tried = np.arange(len(positions))[:, None] * rows + np.arange(min(rows, _ROWS_TRIED))
        tops = texts.take(arrow.from_numpy(tried.ravel()))
        fits = are_numbers(tops, ".")
        if not fits.all():
            fits |= are_numbers(tops, ",") | _are_missing(tops)
        numeric: Mask = np.asarray(fits.reshape(tried.shape).all(axis=1))
        if not numeric.any():
            return numeric, []
        lengths = _lengths(texts).reshape(-1, rows)
        self.blanks[positions] = (lengths == 0).sum(axis=1)
        rests = _lengths(pc.ascii_ltrim(texts, _NUMERALS)).reshape(-1, rows)
        odd = np.flatnonzero((rests > 0) & numeric[:, None])
        odd = np.union1d(odd, np.flatnonzero(arrow.is_among(texts, ["-", "--", "."])))
        cells = texts.take(arrow.from_numpy(odd))
        numeric[odd[~_are_missing(cells)] // rows] = False
        return numeric, cells.filter(arrow.from_numpy(numeric[odd // rows])).unique().to_pylist()

    def _read(self, positions: Ints, words: list[str], is_typed: bool) -> None:
        chosen, guess = positions.tolist(), NumberFacts(words, self.sentinels).as_type("numeric")
        if (values := self.trial.numbers(chosen, guess)) is not None:
            self.words.update(words)
            self._record(positions, values, is_typed)
        elif self.is_decimal_in_doubt:
            return  # the survey is made again, with a mark
        elif len(positions) > 1:
            for at in range(len(positions)):
                self._read(positions[at : at + 1], words, is_typed)
        elif self.trial.decimal is None and is_decimal_in_doubt(self.trial, chosen, guess):
            self.is_decimal_in_doubt = True

    def _record(self, positions: Ints, values: Floats, is_typed: bool) -> None:
        missing, (lows, highs) = np.isnan(values), extremes(values)
        with np.errstate(over="ignore"):
            self.holds_numbers[positions] = ~np.isinf(highs - lows)
        self.lows[positions], self.highs[positions] = lows, highs
        self.whole[positions] = ((values == np.rint(values)) | missing).all(axis=1)
        self.filled[positions] = values.shape[1] - missing.sum(axis=1)
        self.zeros[positions] = (values == 0).sum(axis=1)
        if is_typed:
            self.blanks[positions] = values.shape[1] - self.filled[positions]


def is_decimal_in_doubt(trial: Trial, positions: Sequence[int], guess: Guess) -> bool:
    """Given cells that cannot be read as they are: whether either mark would read them."""
    return all(Trial(trial.table, mark).numbers(positions, guess) is not None for mark in ".,")


def like_labels(trial: Trial, positions: Sequence[int]) -> list[tuple[list[int], Counter[str]]]:
    """Columns of text or booleans in groups that have the same labels, with each label's count."""
    members: dict[Hashable, list[int]] = defaultdict(list)
    counts: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for batch in trial.table.batches(len(positions)):
        for part, stack in _stacks(trial, list(positions[batch])):
            cells = stack or trial.table.stacked(part)
            if cells is None or cells.kind not in ("text", "boolean") or len(part) == 1:
                continue
            try:
                texts, codes = cells.distinct()
            except ValueError:  # bytes that are no text, which are judged one by one
                continue
            texts, codes = [*texts, ""], np.sort(codes.reshape(len(part), -1) % (len(texts) + 1))
            for found, columns in _by_distinct_codes(codes).items():
                used = np.frombuffer(found, codes.dtype)
                labels = [texts[code] for code in used.tolist()]
                key = binary_words(filter(None, labels)) or frozenset(labels)
                members[key] += [part[column] for column in columns]
                times = count_codes(used.searchsorted(codes[columns].ravel()), len(used))
                for label, count in zip(labels, times.tolist(), strict=True):
                    counts[key][label] += count
    return [(members[key], counts[key]) for key in members]


def _by_distinct_codes(ordered: Ints) -> dict[bytes, list[int]]:
    is_new = np.diff(ordered, prepend=-1) != 0
    data, ends = ordered[is_new].tobytes(), np.cumsum(is_new.sum(axis=1)) * ordered.itemsize
    groups = defaultdict(list)
    for column, (start, end) in enumerate(zip([0, *ends.tolist()], ends.tolist(), strict=False)):
        groups[data[start:end]].append(column)
    return groups


def _stacks(trial: Trial, positions: list[int]) -> Iterator[tuple[list[int], Column | None]]:
    """Columns of one stored type, end to end. None stands for numbers that NumPy holds."""
    table = trial.table
    stored = table.cells.numbers(positions)
    if stored is not None and stored.dtype != bool:
        yield positions, None
    elif (cells := table.stacked(positions)) is not None:
        yield positions, cells
    else:
        by_type = defaultdict(list)
        for at, column in zip(positions, table.columns(positions), strict=True):
            by_type[column.type_name].append((at, column))
        for kind, alike in by_type.items():
            part, first = [at for at, _ in alike], alike[0][1]
            if "ordered=0" in kind and "string" in kind and len(part) > 1:  # Categoricals
                texts = pa.concat_arrays([column.texts() for _, column in alike])
                yield part, Column(table.source, first.header, texts)
            elif len(part) > 1 and (cells := table.stacked(part)) is not None:
                yield part, cells
            else:
                yield from (([at], column) for at, column in alike)


def _lengths(texts: Any) -> Ints:
    return arrow.to_numpy(pc.binary_length(texts), np.int64)


def _are_missing(texts: Any) -> Mask:
    lowered = pc.ascii_lower(texts)
    return arrow.is_among(lowered, sorted(MISSING_WORDS)) | arrow.to_mask(texts.is_null())
