"""Cells that hold several labels: baskets, tags, bags of words."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pydantic

from dissim_cli.arrays import Ints, Mask
from dissim_cli.attributes.base import Profile, Scaling
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.labels import KnownLabels, Labelled, Labels
from dissim_cli.attributes.statistics import number_profiles
from dissim_cli.blocks.sets import Bags, Multisets, Sets
from dissim_cli.frozen import frozen
from dissim_cli.options import Texts
from dissim_cli.tables import arrow
from dissim_cli.tables.column import Column
from dissim_cli.tables.header import SHEET_ERRORS
from dissim_cli.text import fold

_BRACKETED = r"(?s)\[.*\]|\{.*\}|"


@frozen
class Baskets:
    items: Labels
    rows: Ints
    """The row of each item."""
    observed: Mask

    def take(self, rows: Ints) -> "Baskets":
        starts = self.rows.searchsorted(np.arange(len(self.observed) + 1))
        bags = Bags(starts, self.items.codes, np.ones(len(self.rows))).take(rows)
        return Baskets(Labels(self.items.labels, bags.items), bags.rows, self.observed[rows])


class Set(Labelled[Baskets, KnownLabels]):
    """The Jaccard distance between two sets. Two empty ones are skipped."""

    name = "set"
    scale_type = KnownLabels
    counted: ClassVar[bool] = False

    separator: Annotated[str, pydantic.Field(min_length=1)] = ","
    absent: Texts = ()

    def parse(self, field: Field) -> Baskets:
        lists = field.column if field.column.kind == "list" else self._split(field)
        items, lengths = lists.items()
        texts, codes = items.distinct()
        absences = [self.normalise(label) for label in self.absent]
        if field.table.source.zero_is_absence:
            absences.append("0")
        labels = self.settle(Labels(texts, codes), [], [*absences, *(field.markers or ())])
        filled = labels.codes >= 0
        rows = np.repeat(np.arange(len(lengths)), np.maximum(lengths, 0))[filled]
        labels = Labels(labels.labels, labels.codes[filled])
        self.refuse_lookalikes(labels, field, rows=rows)
        from_lists = lists is field.column
        return Baskets(labels, rows, (lengths >= 0) | (from_lists and self.blank_is_absence))

    def _split(self, field: Field) -> Column:
        observed = self._observed(field)
        rows = np.where(observed & ~field.column.blanks(), np.arange(len(observed)), len(observed))
        texts = arrow.whole(pa.chunked_array([field.column.texts(), arrow.from_texts([""])]))
        texts = texts.take(arrow.from_numpy(rows))
        if arrow.matches(texts, _BRACKETED).all():  # as pandas and databases write lists
            texts = pc.replace_substring_regex(pc.utf8_slice_codeunits(texts, 1, -1), "['\"]", "")
        lists = pc.split_pattern(texts, self.separator)
        lists = pc.if_else(arrow.from_numpy(observed), lists, pa.nulls(len(lists), lists.type))
        return Column(field.table.source, field.column.header, lists)

    def _observed(self, field: Field) -> Mask:
        """Whole cells are read as labels, only to learn which of them are missing."""
        stand_in = f"a{self.separator}b"
        words = *field.markers_in_force, *self.recode, *SHEET_ERRORS
        is_plain = not any(fold(self.separator) in fold(word) for word in words)
        if field.column.kind == "text" and is_plain:
            # A cell of several items is none of those words, so one stand-in serves for all.
            field.refuse_repeats()
            texts = field.column.texts()
            has_several = pc.match_substring(texts, self.separator)
            field = field.with_cells(
                pc.if_else(has_several, arrow.from_texts([stand_in])[0], texts)
            )
        return self.read_labels(field, [self.normalise(label) for label in self.absent]).codes >= 0

    def fit(self, cells: Baskets, field: Field, scaling: Scaling) -> KnownLabels:
        return KnownLabels(cells.items.labels)

    def encode(self, cells: Baskets, field: Field, scale: KnownLabels) -> Sets:
        codes = self.codes_among(cells.items, field, scale, cells.rows)
        stride = int(codes.max(initial=0)) + 1
        entries, counts = np.unique(cells.rows * stride + codes, return_counts=True)
        starts = (entries // stride).searchsorted(np.arange(len(cells.observed) + 1))
        times = counts.astype(np.float64) if self.counted else np.ones(len(entries))
        return (Multisets if self.counted else Sets)(
            names=field.names,
            weight=self.weight,
            observed=cells.observed[None],
            absent=cells.observed[None] & (np.diff(starts) == 0),
            bags=Bags(starts, entries % stride, times),
            states=len(scale.labels),
        )

    def profiles(self, cells: Baskets) -> Iterator[Profile]:
        rows, items = cells.rows, cells.items
        if not self.counted:
            once = np.unique(rows * len(items.labels) + items.codes, return_index=True)[1]
            rows, items = rows[once], Labels(items.labels, items.codes[once])
        sizes = np.where(cells.observed, np.bincount(rows, minlength=len(cells.observed)), np.nan)
        (size,) = number_profiles(sizes[None])
        yield items.profile() | {"missing": size.pop("missing"), "size": size}


class Multiset(Set):
    """The Jaccard distance by counts. Two empty ones are skipped."""

    name = "multiset"
    counted = True
