"""Yes-or-no facts about cells, packed 64 to a word, so that one instruction counts them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from dissim_cli.arrays import Floats, Mask, Words
from dissim_cli.attributes.features import Feature, Flags, Indicators
from dissim_cli.compiled.patches import to_panels

_SHIFTS = np.arange(8, dtype=np.uint8)[:, None]


class Bit(NamedTuple):
    """Two facts about one binary column, for every row."""

    weight: float
    first: Mask
    second: Mask


class Packed(NamedTuple):
    """Word k's two facts are the panels' columns 2k and 2k + 1. Its bits share one weight."""

    panels: Words
    weights: Floats
    total_weight: float


def pack(bits: Iterable[Bit], rows: int) -> Packed:
    words, weights, total = [], [], 0.0
    waiting: dict[float, list[Bit]] = defaultdict(list)

    def close_word(weight: float) -> None:
        nonlocal total
        _, firsts, seconds = zip(*waiting.pop(weight), strict=True)
        words.extend([_to_word(firsts), _to_word(seconds)])
        weights.append(weight)
        total += weight * len(firsts)

    for bit in bits:
        waiting[bit.weight].append(bit)
        if len(waiting[bit.weight]) == 64:
            close_word(bit.weight)
    for weight in list(waiting):
        close_word(weight)
    panels = to_panels(words, rows, np.uint64)
    return Packed(panels, np.array(weights, np.float64), total)


def _to_word(facts: tuple[Mask, ...]) -> Words:
    # Many times faster than np.packbits, which is slow across the first axis.
    stacked = np.array(facts).view(np.uint8)
    word = np.zeros((stacked.shape[1], 8), np.uint8)
    for at in range(0, len(facts), 8):
        eight = stacked[at : at + 8]
        word[:, at // 8] = np.bitwise_or.reduce(eight * (1 << _SHIFTS[: len(eight)]))
    return word.view(np.uint64).ravel()


def binaries(
    feature: Feature, is_reference: bool, gaps_mismatch: bool = False
) -> Iterator[tuple[Mask, Mask]]:
    """Where each of a feature's binary columns is present, and where it is seen."""
    if isinstance(feature, Flags):
        yield from zip(np.atleast_2d(feature.present), np.atleast_2d(feature.seen), strict=True)
    elif isinstance(feature, Indicators):
        for state in range(feature.states):
            yield feature.codes == state, feature.seen
        # One more state stands for the labels that the reference lacks. It counts only for the
        # rows that have such a label, so that no other row's values depend on the batch.
        new = feature.codes >= feature.states
        if feature.absent is not None:
            new &= ~feature.absent
        if gaps_mismatch:
            yield new, np.ones_like(new)
        else:
            yield new, feature.seen if is_reference else new


def flag_bits(
    features: list[Feature], is_reference: bool, gaps_mismatch: bool = False, factor: float = 1
) -> Iterator[Bit]:
    """Where each binary column is present and where it is absent, at `factor` times its weight."""
    for feature in features:
        for present, seen in binaries(feature, is_reference, gaps_mismatch):
            yield Bit(feature.weight * factor, present, seen & ~present)
