"""Yes-or-no facts about cells, packed into words, so that one instruction counts many."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from dissim_cli.arrays import Array, Mask
from dissim_cli.compiled.panels import to_panels


class Packed(NamedTuple):
    """Word k's two facts are the panels' columns 2k and 2k + 1."""

    panels: Array
    weights: list[float]
    """Of each word, in ascending order. Its bits share one weight."""
    total_weight: float


class Packer:
    """Takes two facts about each of some columns.

    Short words suit a few columns, since a register then holds more pairs.
    """

    def __init__(self, rows: int, word: Any = np.uint64) -> None:
        self._rows, self._word = rows, np.dtype(word)
        self._bits = 8 * self._word.itemsize
        self._waiting: dict[float, list[tuple[Mask, Mask]]] = defaultdict(list)
        self._words: dict[float, list[Array]] = defaultdict(list)
        self._columns: dict[float, int] = defaultdict(int)

    def add(self, weight: float, first: Mask, second: Mask) -> None:
        if 1 < len(first) < self._bits:  # a few columns are slow to pack if stored row by row
            rowwise, first = first, np.ascontiguousarray(first)
            second = first if second is rowwise else np.ascontiguousarray(second)
        self._waiting[weight].append((first, second))
        waiting = self._columns[weight] % self._bits + len(first)
        self._columns[weight] += len(first)
        if waiting >= self._bits:
            self._pack(weight, waiting - waiting % self._bits)

    def packed(self) -> Packed:
        for weight in list(self._waiting):
            self._pack(weight)
        parts = [(weight, words) for weight in sorted(self._words) for words in self._words[weight]]
        return Packed(
            to_panels([words for _, words in parts], self._rows, self._word),
            [weight for weight, words in parts for _ in range(len(words) // 2)],
            sum(weight * count for weight, count in sorted(self._columns.items())),
        )

    def _pack(self, weight: float, count: int | None = None) -> None:
        """The first `count` of the waiting columns, by default all."""
        first, second = (
            parts[0] if len(parts) == 1 else np.concatenate(parts)
            for parts in zip(*self._waiting.pop(weight), strict=True)
        )
        count = count or len(first)
        words = np.empty((-(-count // self._bits), 2, self._rows), self._word)
        _to_words(first[:count], words[:, 0])
        _to_words(second[:count], words[:, 1])
        self._words[weight].append(words.reshape(2 * len(words), self._rows))
        if count < len(first):
            self._waiting[weight].append((first[count:], second[count:]))


def _to_words(facts: Mask, out: Array) -> None:
    octets = np.zeros((facts.shape[1], out.itemsize * len(out)), np.uint8)
    if facts.flags.f_contiguous or facts.strides[0] == 1:
        packed = np.packbits(facts, axis=0, bitorder="little")
    else:  # np.packbits is slow along an axis that is not contiguous
        packed = facts[::8].astype(np.uint8)
        for bit in range(1, min(8, len(facts))):
            part = facts[bit::8].view(np.uint8)
            packed[: len(part)] |= part * np.uint8(1 << bit)
    octets[:, : len(packed)] = packed.T
    out[:] = octets.view(out.dtype).T
