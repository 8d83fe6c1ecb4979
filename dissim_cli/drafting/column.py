"""Guessing one column's type: by how it is stored, then as numbers, dates or labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dissim_cli.arrays import Floats, count_codes
from dissim_cli.attributes.field import BUILT_IN_MARKERS
from dissim_cli.attributes.statistics import filled
from dissim_cli.drafting.affixes import as_numbers
from dissim_cli.drafting.binaries import declaring_blanks
from dissim_cli.drafting.dates import COMPACT_DATES, guess_compact_dates, guess_dates
from dissim_cli.drafting.guess import Guess, NumberFacts, Trial, ignored
from dissim_cli.drafting.labels import Tally, guess_labels
from dissim_cli.drafting.numbers import guess_numbers
from dissim_cli.drafting.roles import role_of
from dissim_cli.drafting.survey import is_decimal_in_doubt
from dissim_cli.drafting.texts import as_bits
from dissim_cli.errors import InputError
from dissim_cli.tables import arrow
from dissim_cli.tables.column import Column
from dissim_cli.tables.header import looks_numeric

EXACT_INTEGERS = 2**53
_ROWS_TRIED = 1000


class DecimalInDoubtError(Exception):
    """The table has to be judged again, with a decimal mark."""


def guess_column(trial: Trial, position: int, holds_numbers: bool) -> Guess:
    column = trial.table.column(position)
    if column.kind == "other":
        return ignored(f"dissim does not compare {column.type_name[:60]}")
    try:
        return _confirmed(trial, position, _guesses(trial, position, column, holds_numbers))
    except InputError:
        return ignored("its cells are neither text nor numbers")


def guess_like_columns(trial: Trial, positions: Sequence[int], tally: Tally) -> Guess | None:
    """For columns of a wide table that have the same labels. None if each needs a look."""
    if as_numbers(tally.counts) or any(guess_dates(tally.counts)):
        return None
    guess = guess_labels(tally)
    if guess.type == "nominal" and not guess.options:
        return guess
    return trial.first_confirmed([guess, declaring_blanks(guess)], positions)


def _confirmed(trial: Trial, position: int, guesses: Iterator[Guess]) -> Guess:
    for guess in guesses:
        if trial.confirms(guess, [position]):
            return guess
    return ignored(
        f"nearly {guess.type}; declare that, and the error names the odd cells",
        Guess("nominal", {"missing": [], "match": "exact"}),
    )


def _guesses(trial: Trial, position: int, column: Column, holds_numbers: bool) -> Iterator[Guess]:
    if stored := _by_stored_type(trial, position, column):
        yield stored
        return
    role = role_of(column.header)
    if column.kind == "text" and as_bits(_labels(column.head(_ROWS_TRIED)), role):
        yield from filter(None, [as_bits(_labels(column), role)])
    is_evidence = trial.is_register and role == "contact"
    if (holds_numbers and not is_evidence) or column.kind == "duration":
        if (cells := trial.numbers([position])) is not None:
            yield from _of_numbers(column, cells[0], NumberFacts(_markers(column, cells[0])))
    texts, codes = column.distinct()
    counted = zip(texts, count_codes(codes, len(texts)).tolist(), strict=True)
    tally = replace(Tally.of(counted, len(column)), role=role, in_register=trial.is_register)
    may_be_numbers = column.kind != "boolean" and not is_evidence
    if may_be_numbers and (facts := as_numbers([text for text in texts if text])):
        if (cells := trial.numbers([position], numeric := facts.as_type("numeric"))) is not None:
            yield from _of_numbers(column, cells[0], facts)
        elif trial.decimal is None and is_decimal_in_doubt(trial, [position], numeric):
            raise DecimalInDoubtError
    yield from guess_dates(tally.counts)
    yield guess_labels(tally)


def _labels(column: Column) -> list[str]:
    return [text for text in column.distinct()[0] if text and text not in BUILT_IN_MARKERS]


def _markers(column: Column, cells: Floats) -> list[str]:
    """Words such as NA have to be listed, should the numbers turn out to be codes."""
    if column.kind != "text" or not (missing := np.isnan(cells)).any():
        return []
    return list(filter(None, column.texts().filter(arrow.from_numpy(missing)).unique().to_pylist()))


def _by_stored_type(trial: Trial, position: int, column: Column) -> Guess | None:
    if column.kind == "list":
        return Guess("set", {"match": "cased"}, ["multiset would count repeated items"])
    if column.kind == "instant":
        return Guess("datetime")
    if levels := trial.table.declared_order(position):
        return Guess("ordinal", {"levels": levels})
    if column.type_name.startswith("time"):
        return Guess("circular", {"period": 24}, ["times of day; if they do not wrap: numeric"])
    return None


def _of_numbers(column: Column, cells: Floats, facts: NumberFacts) -> Iterator[Guess]:
    values = filled(cells)
    if len(values) and _lose_digits(column, values):
        return
    guess = guess_numbers(column, cells, facts)
    if guess.numbers and guess.numbers.whole and len(values) > 1 and guess.is_compared:
        if COMPACT_DATES[0] <= np.median(values) <= COMPACT_DATES[1]:
            labels = [text for text in column.distinct()[0] if text]
            if dates := guess_compact_dates(labels, role_of(column.header)):
                yield dates
    yield guess


def _lose_digits(column: Column, values: Floats) -> bool:
    """Whether they are whole numbers so long that different ones are the same float."""
    if np.abs(values).max() < EXACT_INTEGERS or column.type_name in ("double", "float"):
        return False
    texts = [text for text in column.distinct()[0] if looks_numeric(text)]
    are_digits = arrow.matches(arrow.from_texts(texts), r"-?\d+").all()
    return bool(are_digits and len(set(texts)) > len(np.unique(values)))
