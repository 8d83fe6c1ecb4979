"""Yes-or-no facts about cells, packed 64 to a word, so that one instruction counts them."""

from typing import NamedTuple

import numpy as np

from dissim_cli.arrays import Floats, Mask, Words
from dissim_cli.compiled.patches import to_panels

_WORD = 64


class Packed(NamedTuple):
    """Word k's two facts are the panels' columns 2k and 2k + 1. Its bits share one weight."""

    panels: Words
    weights: Floats
    total_weight: float


class Packer:
    """Takes two facts about each of some columns. Columns of one weight share words."""

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._waiting: dict[float, list[tuple[Mask, Mask]]] = {}
        self._words: list[Words] = []
        self._weights: list[float] = []
        self._total = 0.0

    def add(self, weight: float, first: Mask, second: Mask) -> None:
        waiting = self._waiting.setdefault(weight, [])
        waiting.append((first, second))
        count = sum(len(facts) for facts, _ in waiting)
        if count >= _WORD:
            self._pack(weight, count - count % _WORD)

    def packed(self) -> Packed:
        for weight in list(self._waiting):
            self._pack(weight)
        panels = to_panels(self._words, self._rows, np.uint64)
        return Packed(panels, np.array(self._weights, np.float64), self._total)

    def _pack(self, weight: float, count: int | None = None) -> None:
        """The first `count` of the waiting columns, by default all."""
        first, second = (
            parts[0] if len(parts) == 1 else np.concatenate(parts)
            for parts in zip(*self._waiting.pop(weight), strict=True)
        )
        count = count or len(first)
        words = np.zeros((-(-count // _WORD), 2, self._rows), np.uint64)
        _to_words(first[:count], words[:, 0])
        _to_words(second[:count], words[:, 1])
        self._words.append(words.reshape(2 * len(words), self._rows))
        self._weights += [weight] * len(words)
        self._total += weight * count
        if count < len(first):
            self._waiting[weight] = [(first[count:], second[count:])]


def _to_words(facts: Mask, out: Words) -> None:
    octets = np.zeros((facts.shape[1], 8 * len(out)), np.uint8)
    if facts.flags.f_contiguous or facts.strides[0] == 1:
        packed = np.packbits(facts, axis=0, bitorder="little")
    else:  # np.packbits is slow along an axis that is not contiguous
        packed = facts[::8].astype(np.uint8)
        for bit in range(1, min(8, len(facts))):
            part = facts[bit::8].view(np.uint8)
            packed[: len(part)] |= part * np.uint8(1 << bit)
    octets[:, : len(packed)] = packed.T
    out[:] = octets.view(np.uint64).T
