"""Counting the pairs that have no value, and giving them one if the user asks."""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from dissim_cli.engine.grid import Region
from dissim_cli.engine.pairs import Pairs
from dissim_cli.engine.passes import Tile
from dissim_cli.errors import refusal
from dissim_cli.measures.comparison import Comparison
from dissim_cli.text import quote

Policy: TypeAlias = Literal["nan", "error"] | float
Pair = tuple[int, int]


def undefined_policy(text: str) -> Policy:
    if text.lower() in ("nan", "error"):
        return "nan" if text.lower() == "nan" else "error"
    with contextlib.suppress(ValueError):
        return float(text)
    raise refusal(f"--undefined is nan, error or a number, not {quote(text)}.")


class _Tally:
    def __init__(self, pairs: Pairs, substitute: float | None, region: Region) -> None:
        self._pairs, self._substitute = pairs, substitute
        self._count, self._firsts = 0, list[Pair]()

    def add(self, tile: Tile) -> None:
        if not tile.may_be_undefined:
            return
        undefined = np.isnan(tile.values)
        if self._substitute is not None:
            np.copyto(tile.values, self._substitute, where=undefined)
        if not self._pairs.covers(tile.rows, tile.columns):
            undefined &= self._pairs.mask(tile.rows, tile.columns)
        if count := int(np.count_nonzero(undefined)):
            row, column = divmod(int(undefined.argmax()), len(tile.columns))
            self._count += count
            self._firsts.append((tile.rows[row], tile.columns[column]))

    def finish(self) -> tuple[int, Pair | None]:
        return self._count, min(self._firsts, default=None)


class UndefinedPairs:
    """Goes first among a pass's consumers, so that the others see what it substitutes."""

    def __init__(
        self, comparison: Comparison, policy: Policy, error: Callable[[Pair], Exception]
    ) -> None:
        self.start = partial(
            _Tally, Pairs.of(comparison), None if isinstance(policy, str) else policy
        )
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
