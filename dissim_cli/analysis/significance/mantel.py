"""`mantel`: whether two matrices of the same rows go together."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dissim_cli.analysis.significance.correlation import MOST_ROWS, correlate, standardised
from dissim_cli.analysis.significance.permutations import require_permutations
from dissim_cli.analysis.significance.record import Record
from dissim_cli.arrays import Floats, Ints
from dissim_cli.engine.bands import in_memory
from dissim_cli.engine.machine import require_memory
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes, Problems, refusal, require_extra
from dissim_cli.jobs.job import VERSIONS
from dissim_cli.stored_matrices.checking import condensed_pair
from dissim_cli.stored_matrices.opening import Stored, open_matrix
from dissim_cli.stored_matrices.source import MatrixSource
from dissim_cli.text import listing, plural, quote
from dissim_cli.wording import argument, command

_BYTES_PER_PAIR = {"pearson": 24, "spearman": 72}


@dataclass(frozen=True)
class Mantel(Record):
    r: float
    p: float
    """One-sided: the chance of a correlation this high, or higher, between unrelated matrices."""
    method: str
    rows: int
    permutations: int
    seed: int
    notes: list[str]

    def document(self) -> dict[str, Any]:
        return VERSIONS | super().document()


def mantel(
    first: MatrixSource,
    second: MatrixSource,
    method: str,
    permutations: int,
    seed: int,
    engine: Engine,
    notes: Notes,
) -> Mantel:
    require_permutations(permutations)
    if ranked := method == "spearman":
        require_extra("analysis", argument("method", method))
    a, b = open_matrix(first, called="first matrix"), open_matrix(second, called="second matrix")
    order, rows = _pair_rows(a, b), len(a.ids)
    if not 3 <= rows <= MOST_ROWS:
        raise refusal(f"the test takes 3 to {MOST_ROWS:,} rows, and these have {rows:,}.")
    require_memory(_BYTES_PER_PAIR[method] * a.matrix.pair_count, f"the test of {rows:,} rows")
    values = [
        standardised(_triangle(stored, picks, engine), ranked)
        for stored, picks in ((a, np.arange(rows)), (b, order))
    ]
    if a.matrix.sign != b.matrix.sign:
        similar = a if a.matrix.meaning.similarity else b
        notes.add(
            f"{similar.name} holds similarities, so its sign is turned: r above 0 is agreement"
        )
        values[1] *= -1
    r, p = correlate(values[0], values[1], rows, permutations, seed, engine)
    return Mantel(r, p, method, rows, permutations, seed, list(notes))


def _pair_rows(a: Stored, b: Stored) -> Ints:
    """For each row of the first, the row of the second that has its ID."""
    problems = Problems()
    for one, other in ((a, b), (b, a)):
        known = set(other.ids)
        if lacking := [label for label in one.ids if label not in known]:
            problems.add(
                f"it lacks {plural(len(lacking), 'ID')} of {one.name}: {listing(lacking, 5)}.",
                "give two matrices of the same rows, under the same IDs",
                where=other.name,
            )
    problems.raise_any()
    places = {label: at for at, label in enumerate(b.ids)}
    return np.array([places[label] for label in a.ids])


def _triangle(stored: Stored, rows: Ints, engine: Engine) -> Floats:
    values = in_memory(stored.matrix.among(rows), Engine(engine.executor), condensed=True)
    if not (finite := np.isfinite(values)).all():
        pair = (
            quote(stored.ids[rows[at]]) for at in condensed_pair(int(finite.argmin()), len(rows))
        )
        raise refusal(
            f"the value between {' and '.join(pair)} is undefined or infinite.",
            f"run {command('compute')} with {argument('undefined', 'VALUE')}, or drop those rows",
            where=stored.name,
        )
    if values.min() == values.max():
        raise refusal(
            "every pair has the same value, so there is no correlation.", where=stored.name
        )
    return values
