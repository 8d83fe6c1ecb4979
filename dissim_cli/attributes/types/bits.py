"""Fingerprints: strings of bits of one length, such as those of molecules or images."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from dissim_cli.arrays import Ints, Mask, Words
from dissim_cli.attributes.base import Attribute, Profile, Scaling
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.statistics import number_profiles
from dissim_cli.blocks.fingerprints import WORD, Fingerprints
from dissim_cli.errors import InputError
from dissim_cli.frozen import frozen
from dissim_cli.tables import arrow
from dissim_cli.text import fold, plural

_PATTERNS = {"binary": "[01]+", "hex": "(0[xX])?[0-9a-fA-F]+"}
_BITS_AT_ONCE = 2**24


@frozen
class BitStrings:
    words: Words
    """As `Fingerprints` holds them."""
    observed: Mask
    length: int
    """0 if every cell is missing."""

    def take(self, rows: Ints) -> "BitStrings":
        return BitStrings(self.words[:, rows], self.observed[rows], self.length)


@frozen
class BitLength:
    length: int


class Bits(Attribute[BitStrings, BitLength]):
    """The Jaccard distance between two strings of bits. Two with no bit set are skipped."""

    name = "bits"
    scale_type = BitLength

    encoding: Literal["binary", "hex"] = "binary"

    def parse(self, field: Field) -> BitStrings:
        if field.column.kind not in ("text", "number"):
            raise field.refuse_type()
        texts, codes = field.column.distinct()
        markers = {"", *map(fold, field.markers_in_force)}
        texts = ["" if fold(text) in markers else text for text in [*texts, ""]]
        observed = np.array(list(map(bool, texts)))[codes]
        bad = observed & ~arrow.matches(arrow.from_texts(texts), _PATTERNS[self.encoding])[codes]
        if bad.any():
            if self.encoding == "hex":
                raise field.refuse_values(bad, "is not hexadecimal")
            raise field.refuse_values(bad, "is not a string of 0 and 1", {"encoding": "hex"})
        if self.encoding == "hex":
            texts = [text.lower().removeprefix("0x") for text in texts]
        lengths = np.array(list(map(len, texts)))[codes] * self._bits_a_digit
        length = int(np.bincount(lengths[observed], minlength=1).argmax())
        if (odd := observed & (lengths != length)).any():
            raise _refuse_length(field, odd, int(lengths[odd][0]), f"most have {length:,}")
        return BitStrings(self._packed(texts, length)[:, codes], observed, length)

    def fit(self, cells: BitStrings, field: Field, scaling: Scaling) -> BitLength:
        return BitLength(cells.length)

    def encode(self, cells: BitStrings, field: Field, scale: BitLength) -> Fingerprints:
        words = cells.words
        if not (cells.length and scale.length):  # one side has no cell, so no bit is compared
            words = np.zeros((_word_count(scale.length), len(cells.observed)), np.uint64)
        elif cells.length != scale.length:
            expected = f"the reference's have {scale.length:,}"
            raise _refuse_length(field, cells.observed, cells.length, expected)
        return Fingerprints(
            names=field.names,
            weight=self.weight,
            observed=cells.observed[None],
            absent=(cells.observed & ~words.any(axis=0))[None],
            words=words[None],
            length=scale.length,
        )

    def profiles(self, cells: BitStrings) -> Iterator[Profile]:
        sizes = np.where(cells.observed, np.bitwise_count(cells.words).sum(axis=0), np.nan)
        (size,) = number_profiles(sizes[None])
        yield {"missing": size.pop("missing"), "bits": cells.length, "size": size}

    @property
    def _bits_a_digit(self) -> int:
        return 4 if self.encoding == "hex" else 1

    def _packed(self, texts: list[str], length: int) -> Words:
        """Words by texts. An empty text has no bit set."""
        count = _word_count(length)
        digits, step = count * WORD // self._bits_a_digit, max(_BITS_AT_ONCE // WORD // count, 1)
        parts = []
        for at in range(0, len(texts), step):
            joined = "".join(text.ljust(digits, "0") for text in texts[at : at + step])
            if self.encoding == "hex":
                bits = np.unpackbits(np.frombuffer(bytes.fromhex(joined), np.uint8))
            else:
                bits = np.frombuffer(joined.encode(), np.uint8) & np.uint8(1)
            parts.append(np.packbits(bits, bitorder="little").view(np.uint64))
        return np.concatenate(parts).reshape(len(texts), count).T


def _word_count(length: int) -> int:
    return max(-(-length // WORD), 1)


def _refuse_length(field: Field, bad: Mask, length: int, others: str) -> InputError:
    is_number = field.column.kind == "number"
    return field.refuse_cells(
        bad,
        f"has {plural(length, 'bit')}, and {others}",
        "store the column as text, since a number loses its leading zeros"
        if is_number
        else "give every cell the same length, with its leading zeros",
    )
