"""Reading labels: when two spellings are one label, and when a label means a missing cell."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import compress, pairwise
from typing import Annotated, ClassVar, Generic, Literal

import numpy as np
import pydantic

from dissim_cli.arrays import Ints, count_codes
from dissim_cli.attributes.base import Attribute, Cells, Profile, Scale
from dissim_cli.attributes.field import BUILT_IN_MARKERS, Field
from dissim_cli.frozen import frozen
from dissim_cli.tables.header import SHEET_ERRORS
from dissim_cli.text import fold, listing, plural, quote

_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))(?:\.0+|,00?)")
_MOST_COUNTS = 50


def normalise(text: str, keeps_numbers: bool = False) -> str:
    """`keeps_numbers` tells 250.0 from 250, as a code may need."""
    text = unicodedata.normalize("NFC", text.strip())
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text in ("True", "TRUE", "False", "FALSE"):  # as pandas, R and spreadsheets write one value
        return text.lower()
    whole = not keeps_numbers and text.endswith("0") and _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def loosen(label: str) -> str:
    return fold(label).removesuffix(".").rstrip() or label


def _distinct_levels(levels: tuple[str, ...], info: pydantic.ValidationInfo) -> tuple[str, ...]:
    is_exact = (info.data or {}).get("match") == "exact"
    levels = tuple(normalise(level, is_exact) for level in levels)
    if repeated := [level for level, count in Counter(levels).items() if count > 1]:
        raise ValueError(f"the level {quote(repeated[0])} stands twice")
    if not levels or "" in levels:
        raise ValueError("expected a list of levels, none of them empty")
    return levels


Levels = Annotated[tuple[str, ...], pydantic.AfterValidator(_distinct_levels)]


@frozen
class Labels:
    labels: list[str]
    codes: Ints
    """Each cell's place in `labels`, or -1 where it is missing. The rows are the last axis."""

    def take(self, rows: Ints) -> "Labels":
        return Labels(self.labels, self.codes[..., rows])

    def counts(self) -> Ints:
        return count_codes(self.codes.ravel(), len(self.labels))

    def used(self) -> "Labels":
        """Without the labels that no cell has."""
        occurs = self.counts() > 0
        return Labels(list(compress(self.labels, occurs)), self.recoded(np.cumsum(occurs) - 1))

    def split(self, count: int) -> list["Labels"]:
        """For `count` columns that lie end to end: each, with just the labels that it uses."""
        codes = self.codes.reshape(count, -1)
        order = codes.argsort()
        ordered = np.take_along_axis(codes, order, axis=1)
        is_new = np.diff(ordered, prepend=-1) > 0  # missing cells are not counted, so stay -1
        own = np.empty(codes.shape, np.int32)
        np.put_along_axis(own, order, is_new.cumsum(axis=1) - 1, axis=1)
        labels = [self.labels[code] for code in ordered[is_new].tolist()]
        spans = pairwise([0, *is_new.sum(axis=1).cumsum().tolist()])
        return [Labels(labels[a:b], row) for (a, b), row in zip(spans, own, strict=True)]

    def recoded(self, new_codes: Sequence[float] | Ints) -> Ints:
        if list(new_codes) == list(range(len(new_codes))):
            return self.codes
        return np.array([*new_codes, -1], np.int32).take(self.codes)

    def profile(self, ordered: bool = False) -> Profile:
        return self.profile_of(self.counts(), len(self.codes), ordered)

    def profile_of(self, counts: Ints, rows: int, ordered: bool = False) -> Profile:
        """Of any column that has these labels so often."""
        commonest, times = (-counts).argsort(kind="stable")[:_MOST_COUNTS].tolist(), counts.tolist()
        return {
            "missing": rows - sum(times),
            "distinct": len(times) - times.count(0),
            "mode": self.labels[commonest[0]] if any(times) else None,
            "counts": {
                self.labels[at]: times[at]
                for at in (sorted(commonest) if ordered else commonest)
                if ordered or times[at]
            },
        }


@frozen
class KnownLabels:
    labels: list[str]

    @cached_property
    def codes(self) -> dict[str, int]:
        return {label: at for at, label in enumerate(self.labels)}


class Labelled(Attribute[Cells, Scale], Generic[Cells, Scale]):
    takes_any_label: ClassVar[bool] = True

    recode: dict[str, str] = pydantic.Field(default={})
    match: Literal["exact", "cased", "loose"] | None = None

    def normalise(self, text: str) -> str:
        return normalise(text, keeps_numbers=self.match == "exact" and self.takes_any_label)

    def read_labels(
        self,
        field: Field,
        declared: Sequence[str] = (),
        levels: Sequence[str] | None = None,
        markers: Literal["missing", "doubtful"] = "doubtful",
    ) -> Labels:
        """`declared` are labels that the schema names. With `levels`, no others may occur.

        `markers` says what NA and the like are where the schema does not declare `missing`.
        """
        if field.column.kind in ("list", "other"):
            raise field.refuse_type()
        field.refuse_repeats()
        texts, codes = field.column.distinct()
        raw = Labels(texts, codes)
        if "" in declared and codes.min() < 0:  # a null is a blank, which here is a label
            raw = Labels([*texts, ""], np.where(codes < 0, len(texts), codes))
        labels = self.settle(raw, [*(levels or ()), *declared], field.markers or ())
        if field.markers is None:
            labels = self._settle_markers(labels, field, [*(levels or ()), *declared], markers)
        self._refuse_failed_formulae(labels, field, [*(levels or ()), *declared])
        if levels is not None:
            return self._on_levels(labels, field, [*levels, *(d for d in declared if not d)])
        return labels

    def settle(self, raw: Labels, declared: Sequence[str], markers: Sequence[str]) -> Labels:
        """Merge spellings, recode, and turn blanks and markers into missing cells."""
        recode = {self.normalise(old): self.normalise(new) for old, new in self.recode.items()}
        named = set(declared)
        missing = {"", *map(normalise, markers)} - named
        to_old = self._matcher(recode)
        to_known = self._matcher([*declared, *missing, *recode.values()])
        spellings: dict[str, str] = {}
        settled: list[str | None] = []
        for text in raw.labels:
            label = self.normalise(text)
            if self.match == "exact" and normalise(text) in missing and label not in named:
                label = label if label in recode else normalise(text)  # -9.0 is still the marker -9
            if recode and label:
                label = recode.get(to_old.get(label), label)
            label = to_known.get(label)
            if self.match == "loose" and label not in missing:
                label = spellings.setdefault(loosen(label), label)
            settled.append(None if label in missing else label)
        kept = sorted({label for label in settled if label is not None})
        places: dict[str | None, int] = {label: at for at, label in enumerate(kept)}
        return Labels(kept, raw.recoded([places.get(label, -1) for label in settled]))

    def refuse_lookalikes(
        self, cells: Labels, field: Field, declared: Iterable[str] = (), rows: Ints | None = None
    ) -> None:
        """Stop at `Red` beside `red.`: they may be one label or two.

        `declared` labels are known to be distinct. `rows` maps cells to rows where they differ.
        """
        if self.match is not None:
            return
        trusted = set(declared)
        first = {loosen(label): label for label in trusted}
        for at, label in enumerate(cells.labels):
            if label not in trusted and (other := first.setdefault(loosen(label), label)) != label:
                cell = int(np.argmax(cells.codes == at))
                raise field.refuse(
                    f"{quote(label)} and {quote(other)} differ only by case, letter width or a "
                    "final full stop.",
                    {"match": "loose"},
                    *[{"match": "exact"}] * self.takes_any_label,
                    row=cell if rows is None else int(rows[cell]),
                )

    def codes_among(
        self, cells: Labels, field: Field, scale: KnownLabels, rows: Ints | None = None
    ) -> Ints:
        """Number the cells as the reference does. Labels that it lacks come after its own."""
        known = scale.labels
        if all(label in scale.codes for label in cells.labels):
            return cells.recoded([scale.codes[label] for label in cells.labels])
        self.refuse_lookalikes(cells, field, known, rows)
        key = loosen if self.match == "loose" else str
        places = {key(label): at for at, label in enumerate(known)}
        new = [at for at, label in enumerate(cells.labels) if key(label) not in places]
        if new:
            count = plural(int(cells.counts()[new].sum()), "cell")
            unseen = listing([cells.labels[at] for at in new])
            field.note(f"{count} with labels that the reference lacks: {unseen}")
        for at in new:
            field.findings.new_labels.setdefault(
                key(cells.labels[at]), len(known) + len(field.findings.new_labels)
            )
        places |= field.findings.new_labels
        return cells.recoded([places[key(label)] for label in cells.labels])

    def _matcher(self, known: Iterable[str]) -> "_Matcher":
        keys: dict[str | None, Callable[[str], str]] = {
            "exact": str,
            "cased": str,
            "loose": loosen,
            None: fold,
        }
        return _Matcher(known, keys[self.match])

    def _refuse_failed_formulae(self, cells: Labels, field: Field, declared: Sequence[str]) -> None:
        if found := sorted(SHEET_ERRORS.intersection(cells.labels).difference(declared)):
            raise field.refuse_cells(
                cells.codes == cells.labels.index(found[0]),
                "is a spreadsheet's error, and no value",
                field.as_missing(*found),
                "mend the formula",
            )

    def _settle_markers(
        self, cells: Labels, field: Field, declared: Sequence[str], markers: str
    ) -> Labels:
        named = {*declared, *map(self.normalise, self.recode.values())}
        found = sorted(set(BUILT_IN_MARKERS).intersection(cells.labels) - named)
        if not found:
            return cells
        if markers == "missing":
            kept = [label for label in cells.labels if label not in found]
            places = {label: at for at, label in enumerate(kept)}
            return Labels(kept, cells.recoded([places.get(label, -1) for label in cells.labels]))
        raise field.refuse_cells(
            cells.codes == cells.labels.index(found[0]),
            "may be a missing value or a real label",
            {"missing": found},
            {"missing": []},
        )

    def _on_levels(self, cells: Labels, field: Field, levels: list[str]) -> Labels:
        places = {level: at for at, level in enumerate(levels)}
        if strays := [label for label in cells.labels if label not in places]:
            bad = cells.recoded([label not in places for label in cells.labels]) > 0
            first = cells.labels[cells.codes[np.argmax(bad)]]
            raise field.refuse_cells(
                bad,
                f"is not among the levels {listing(levels)}",
                {"levels": [*filter(None, levels), *(stray[:200] for stray in strays[:20])]},
                field.as_missing(first),
            )
        return Labels(levels, cells.recoded([places[label] for label in cells.labels]))


class _Matcher:
    """Finds the known label that a spelling stands for. Two that share a key match only exactly."""

    def __init__(self, known: Iterable[str], key: Callable[[str], str]) -> None:
        self._known = set(known)
        self._key = key
        self._by_key: dict[str, str | None] = {}
        for label in self._known:
            spelling = key(label)
            self._by_key[spelling] = None if spelling in self._by_key else label

    def get(self, label: str) -> str:
        if label in self._known or not self._known:
            return label
        known = self._by_key.get(self._key(label))
        return label if known is None else known
