"""The pairs that have no value: what to do about them, and how many there are."""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from dissim_cli.engine.pairs import Pairs
from dissim_cli.engine.regions import Region
from dissim_cli.errors import refusal
from dissim_cli.measuring.tile_source import Substituted, Tile, TileSource
from dissim_cli.text import quote
from dissim_cli.wording import argument

Policy: TypeAlias = Literal["nan", "error"] | float
Pair = tuple[int, int]


def undefined_policy(text: str) -> Policy:
    if text.lower() in ("nan", "error"):
        return "nan" if text.lower() == "nan" else "error"
    with contextlib.suppress(ValueError):
        return float(text)
    raise refusal(f"{argument('undefined')} is nan, error or a number, not {quote(text)}.")


def with_policy(matrix: TileSource, policy: Policy) -> TileSource:
    return matrix if isinstance(policy, str) else Substituted(matrix, policy)


class _Tally:
    def __init__(self, pairs: Pairs, region: Region) -> None:
        self._pairs = pairs
        self._count, self._firsts = 0, list[Pair]()

    def add(self, tile: Tile) -> None:
        if (undefined := tile.undefined) is None:
            return
        if not self._pairs.covers(tile.rows, tile.columns):
            undefined = undefined & self._pairs.mask(tile.rows, tile.columns)
        if count := int(np.count_nonzero(undefined)):
            row, column = divmod(int(undefined.argmax()), len(tile.columns))
            self._count += count
            self._firsts.append((tile.rows[row], tile.columns[column]))

    def finish(self) -> tuple[int, Pair | None]:
        return self._count, min(self._firsts, default=None)


class UndefinedPairs:
    """A consumer that counts them, or stops at the first."""

    def __init__(
        self, matrix: TileSource, policy: Policy, error: Callable[[Pair], Exception]
    ) -> None:
        self.start = partial(_Tally, Pairs.of(matrix))
        self.count = 0
        self.first: Pair | None = None
        self._error = error if policy == "error" else None

    def collect(self, result: tuple[int, Pair | None]) -> None:
        count, first = result
        if first is not None:
            if self._error:
                raise self._error(first)
            self.count += count
            self.first = min(first, self.first or first)
