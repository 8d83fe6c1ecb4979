"""Names, addresses and other text, where two cells can be nearly equal."""

import unicodedata
from collections.abc import Iterator
from itertools import chain
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from dissim_cli.arrays import Ints
from dissim_cli.attributes.base import Profile, Scaling
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.labels import KnownLabels, Labelled, Labels
from dissim_cli.attributes.statistics import number_profiles
from dissim_cli.blocks.sets import Bags
from dissim_cli.blocks.texts import Strings, Tokens
from dissim_cli.tables import arrow
from dissim_cli.text import fold

MOST_EDITED_CHARACTERS = 10_000
"""Comparing two strings letter by letter takes time in the product of their lengths."""


class Text(Labelled[Labels, KnownLabels]):
    """How much of one text must change to give the other, or which words or trigrams differ."""

    name = "text"
    scale_type = KnownLabels

    compare: Literal["edit", "jaro_winkler", "words", "trigrams"] = "edit"
    match: Literal["exact"] | None = None

    def parse(self, field: Field) -> Labels:
        cells = self.read_labels(field)
        if self.match is None:
            plain = [" ".join(fold(label).split()) for label in cells.labels]
            plain = [unicodedata.normalize("NFC", text) for text in plain]  # as folding may part é
            places = {text: at for at, text in enumerate(dict.fromkeys(plain))}
            cells = Labels(list(places), cells.recoded([places[text] for text in plain]))
        if self.compare in ("edit", "jaro_winkler"):
            if (too_long := _lengths(cells) > MOST_EDITED_CHARACTERS).any():
                limit = f"{MOST_EDITED_CHARACTERS:,} characters"
                raise field.refuse_cells(
                    too_long,
                    f"is longer than the {limit} that `compare: {self.compare}` takes",
                    {"compare": "words"},
                    {"compare": "trigrams"},
                )
        return cells

    def fit(self, cells: Labels, field: Field, scaling: Scaling) -> KnownLabels:
        """The reference's words or trigrams. Strings that are compared whole need no scale."""
        if self.compare in ("edit", "jaro_winkler"):
            return KnownLabels([])
        return KnownLabels(sorted(set(chain.from_iterable(self._tokens(cells.used().labels)))))

    def encode(self, cells: Labels, field: Field, scale: KnownLabels) -> Strings | Tokens:
        observed = cells.codes[None] >= 0
        if self.compare in ("edit", "jaro_winkler"):
            return Strings(
                names=field.names,
                weight=self.weight,
                observed=observed,
                texts=np.array([*cells.labels, ""], object)[cells.codes[None]],
                compare=self.compare,
            )
        known, new = scale.codes, field.findings.new_labels

        def code(token: str) -> int:
            return known[token] if token in known else new.setdefault(token, len(known) + len(new))

        # The bag after the last text is empty, and serves the missing cells.
        bags = [*(sorted(set(map(code, tokens))) for tokens in self._tokens(cells.labels)), []]
        starts = np.cumsum([0, *map(len, bags)])
        items = np.fromiter(chain.from_iterable(bags), np.int64, starts[-1])
        return Tokens(
            names=field.names,
            weight=self.weight,
            observed=observed,
            bags=Bags(starts, items, np.ones(len(items))).take(cells.codes % len(bags)),
            states=len(known),
        )

    def profiles(self, cells: Labels) -> Iterator[Profile]:
        (length,) = number_profiles(np.where(cells.codes < 0, np.nan, _lengths(cells))[None])
        distinct = int(np.count_nonzero(cells.counts()))
        yield {"missing": length.pop("missing"), "distinct": distinct, "length": length}

    def _tokens(self, texts: list[str]) -> Iterator[list[str]]:
        """A text with no word, or too short for a trigram, is its own one token."""
        if self.compare == "trigrams":
            return ([text[at : at + 3] for at in range(max(len(text) - 2, 1))] for text in texts)
        # Python's \w would cut words at their combining marks, which many scripts are full of.
        joined = pc.replace_substring_regex(arrow.from_texts(texts), "['\u2019]", "")
        spaced = pc.replace_substring_regex(joined, r"[^\pL\pM\pN]+", " ").to_pylist()
        return (words.split() or [text] for words, text in zip(spaced, texts, strict=True))


def _lengths(cells: Labels) -> Ints:
    """Of each row's text, or -1 where it is missing."""
    return np.array([*map(len, cells.labels), -1])[cells.codes]
