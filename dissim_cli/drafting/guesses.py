"""Guessing one column's type. The attribute's own parser confirms each guess."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats, count_codes
from dissim_cli.attributes.base import Scaling
from dissim_cli.attributes.dates import CLOCK_TIME, readings
from dissim_cli.attributes.field import BUILT_IN_MARKERS, Field
from dissim_cli.attributes.labels import loosen, normalise
from dissim_cli.attributes.statistics import filled
from dissim_cli.attributes.types import attribute_types
from dissim_cli.attributes.types.binary import binary_words
from dissim_cli.drafting.orders import as_cycle, as_scale
from dissim_cli.errors import InputError
from dissim_cli.tables.column import Column
from dissim_cli.tables.header import GAP_WORDS, looks_numeric
from dissim_cli.tables.table import Table
from dissim_cli.text import listing, number, plural, quote, to_yaml

_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid|key|identifier))|.*[a-z](ID|Id)")
_CODE_NAME = re.compile(r"(?i)(.*[\W_])?(code|zip|zipcode|postcode|type|class|category|group)")
_WITH_UNIT = re.compile(r"[^\w\s]{0,2} ?[\d.,:]+ ?([^\w\s]|[a-zA-Z]{1,3})?")
_SENTINEL = re.compile(r"-?9{2,}|-1|-[1-9]00+|-888+|-777+")
_FEW_CODES = 10
_RARE = 0.2


class TableColumn(Column):
    """A column with its place in its table, which the attributes' parsers need."""

    def __init__(self, table: Table, position: int) -> None:
        super().__init__(table.source, table.headers[position], *table.cells.columns([position]))
        self.table, self.position = table, position


@dataclass
class Guess:
    type: str
    options: dict[str, Any] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    could_be_id: bool = False

    def entry(self) -> Any:
        return {"type": self.type, **self.options} if self.options else self.type

    def parse(self, column: TableColumn, decimal: str | None) -> Any:
        """The column's cells under this guess, or None if they do not bear it out."""
        attribute = attribute_types()[self.type].model_validate(self.options)
        source = Field([""], attribute, column.table, [column.position], attribute.missing, decimal)
        try:
            cells = attribute.parse(source)
            attribute.fit(cells, source, Scaling("range", gower=True))
        except InputError:
            return None
        return cells[0] if self.type == "numeric" else cells


def ignored(reason: str, could_be_id: bool = False) -> Guess:
    return Guess("ignore", doubts=[reason], could_be_id=could_be_id)


def names_an_id(header: str) -> bool:
    return _ID_NAME.fullmatch(header) is not None


def guess_column(column: TableColumn, decimal: str | None) -> Guess:
    if column.kind == "other":
        return ignored(f"dissim does not compare {column.type_name[:60]}")
    try:
        guess = _first_guess(column, decimal)
    except InputError:
        return ignored("its cells are neither text nor numbers")
    if guess.type in ("ignore", "numeric") or guess.parse(column, decimal) is not None:
        return guess
    return ignored(f"nearly {guess.type}; declare that, and `dissim describe` names the odd cells")


def _first_guess(column: TableColumn, decimal: str | None) -> Guess:
    if column.kind == "list":
        return Guess("set", {"match": "exact"}, ["multiset would count repeated items"])
    if column.kind == "instant":
        return Guess("datetime")
    if levels := column.table.declared_order(column.position):
        return Guess("ordinal", {"levels": levels})
    if column.type_name.startswith("time"):
        return Guess("circular", {"period": 24}, ["times of day; if they do not wrap: numeric"])
    first = "0" if column.kind != "text" else column.text_at(0)
    may_be_numbers = column.kind != "boolean" and (
        re.search(r"\d", first) or first.casefold() in GAP_WORDS
    )
    if may_be_numbers and (values := Guess("numeric").parse(column, decimal)) is not None:
        return _of_numbers(column, values, Guess("numeric"))
    texts, codes = column.distinct()
    counts: Counter[str] = Counter()
    for text, count in zip(texts, count_codes(codes, len(texts)), strict=True):
        if count and text:
            counts[normalise(text)] += int(count)
    words = [label for label in counts if not looks_numeric(label.replace(" ", ""))]
    gaps_only = all(word.casefold() in GAP_WORDS for word in words)
    if len(words) < len(counts) and (gaps_only or len(words) <= min(3, len(counts) // 20)):
        doubt = f"{listing(words)} read as missing; mend the cells if that is wrong"
        guess = Guess("numeric", {"missing": words}, [doubt])
        if (values := guess.parse(column, decimal)) is not None:
            return _of_numbers(column, values, guess)
    return _of_dates(column, counts) or _of_labels(column, counts)


def _of_numbers(column: TableColumn, cells: Floats, guess: Guess) -> Guess:
    values = np.sort(filled(cells))
    if not len(values):
        return ignored("empty")
    distinct = values[np.append(True, values[1:] != values[:-1])]
    whole = bool((distinct == np.rint(distinct)).all())
    if len(distinct) <= 2 and set(distinct.tolist()) <= {0, 1}:
        binary = _of_two(column, Counter({"1": int(values.sum()), "0": int((1 - values).sum())}))
        binary.options = guess.options | binary.options
        return binary
    if len(column.table.headers) == 1:
        return guess
    if len(distinct) == 1 < len(values):
        return ignored(f"always {number(distinct[0])}; as numeric it would only dilute the rest")
    if whole and column.kind != "duration":
        unique = len(distinct) == len(cells)
        if names_an_id(column.header):
            return ignored("an identifier, it seems; else nominal", unique)
        if unique and len(cells) > 3 and cells[0] in (0, 1) and (np.diff(cells) == 1).all():
            return ignored("row numbers, it seems; else numeric", could_be_id=True)
        padded = column.kind == "text" and any(
            re.match(r"0\d", text) for text in column.head(1000).distinct()[0]
        )
        if (padded and values[-1] > 60) or _CODE_NAME.fullmatch(column.header):
            return _with_gaps(
                column, Guess("nominal", doubts=["codes, it seems; else numeric"]), guess
            )
        if len(distinct) == 2 and len(values) > 10:
            doubt = f"only {number(distinct[0])} and {number(distinct[1])}; else numeric"
            return _with_gaps(column, Guess("symmetric_binary", doubts=[doubt]), guess)
        if len(distinct) <= min(_FEW_CODES, len(values) // 2) and distinct[0] >= 0:
            span = f"{number(distinct[0])} to {number(distinct[-1])}"
            guess.doubts.append(f"whole numbers {span}; if they are codes: nominal, or ordinal")
        elif column.header.casefold() == "hour" and distinct[0] >= 0 and distinct[-1] <= 24:
            return Guess(
                "circular", guess.options | {"period": 24}, ["if it does not wrap: numeric"]
            )
    return _minding_sentinels(column, guess, values, distinct)


def _markers_in(column: TableColumn) -> list[str]:
    return sorted(set(BUILT_IN_MARKERS).intersection(column.distinct()[0]))


def _with_gaps(column: TableColumn, labels: Guess, numbers: Guess) -> Guess:
    """What was missing among numbers stays so among labels."""
    if missing := numbers.options.get("missing") or _markers_in(column):
        labels.options["missing"] = missing
    return labels


def _minding_sentinels(
    column: TableColumn, guess: Guess, values: Floats, distinct: Floats
) -> Guess:
    for end, rest in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])):
        if len(rest) < 2 or not _SENTINEL.fullmatch(text := number(end)):
            continue
        gap = min(abs(end - rest[0]), abs(end - rest[-1]))
        far, lone_negative = gap > rest[-1] - rest[0], end < 0 <= rest[0]
        count = plural(int((values == end).sum()), "cell")
        if end < -1 and (far or lone_negative):
            known = guess.options.get("missing") or _markers_in(column)
            guess.options["missing"] = [*known, text]
            guess.doubts.append(f"{text} ({count}) looks like a sentinel; if it is real, remove it")
        elif far or lone_negative:
            guess.doubts.append(f"if {text} ({count}) means missing, add missing: [{text}]")
    return guess


def _of_dates(column: TableColumn, counts: Counter[str]) -> Guess | None:
    gaps = [label for label in counts if label.casefold() in GAP_WORDS]
    dates = [label for label in counts if label not in gaps]
    if not dates or not all(re.search(r"\d.*\d.*\d", label) for label in dates[:50]):
        return None
    options = {"missing": gaps} if set(gaps) - set(BUILT_IN_MARKERS) else {}
    if all(CLOCK_TIME.fullmatch(label) for label in dates):
        return Guess("circular", {"period": 24} | options, ["times of day, it seems; else ignore"])
    if (guess := Guess("datetime", options)).parse(column, None) is not None:
        return guess
    formats = [
        of(dates[0]) for found, of in readings(dates[:200]).values() if not np.isnan(found).any()
    ]
    if len(set(formats)) < 2:
        return None
    doubt = f"the order is ambiguous; else format: {to_yaml(formats[1])}"
    return Guess("datetime", {"format": formats[0]} | options, [doubt])


def _of_labels(column: TableColumn, counts: Counter[str]) -> Guess:
    options: dict[str, Any] = {}
    doubts = []
    markers = [label for label in counts if label in BUILT_IN_MARKERS]
    others = [label for label in counts if label not in markers]
    if markers == ["NA"] and len(others) > 2 and all(re.fullmatch("[A-Z]{2}", o) for o in others):
        options["missing"] = []
        doubts.append('"NA" read as a code like the rest; if it is a gap: missing: [NA]')
    elif markers:
        options["missing"] = markers
        doubts.append(f"{listing(markers)} read as missing; if it is a label: missing: []")
        counts = Counter({label: counts[label] for label in others})
    if vague := [label for label in counts if label.casefold() in GAP_WORDS - {"none"}]:
        rest = [label for label in counts if label not in vague]
        if 2 < len(rest) <= 30 and (levels := as_scale(rest)):
            doubt = f"{listing(vague)} read as missing, and the rest as ordered; else nominal"
            return Guess("ordinal", {"levels": levels, "missing": markers + vague}, [doubt])
        doubts.append(f"if {quote(vague[0])} is a gap: missing: {to_yaml(markers + vague)}")
    spellings = {loosen(label): label for label, _ in reversed(counts.most_common())}
    if len(spellings) < len(counts):
        options["match"] = "loose"
        twin = next(label for label in counts if spellings[loosen(label)] != label)
        doubts.append(f"{quote(twin)} read as {quote(spellings[loosen(twin)])}; else match: exact")
        merged: Counter[str] = Counter()
        for label, count in counts.items():
            merged[spellings[loosen(label)]] += count
        counts = merged
    guess = _by_labels(column, counts)
    if guess.type != "ignore":
        guess.options, guess.doubts = guess.options | options, guess.doubts + doubts
    return guess


def _by_labels(column: TableColumn, counts: Counter[str]) -> Guess:
    labels, cells = list(counts), counts.total()
    if not labels:
        return ignored("empty")
    unique = len(labels) == len(column)
    if binary_words(labels):
        return _of_two(column, counts)
    if len(labels) == 1 < len(column):
        if column.blanks().any() and len(labels[0]) <= 3:
            doubt = "a tick, it seems, with a blank for no; else nominal"
            return Guess("asymmetric_binary", {"present": labels[0], "absent": ""}, [doubt])
        return ignored(f"always {quote(labels[0])}; as nominal it would only dilute the rest")
    if names_an_id(column.header) and len(labels) > len(column) / 2:
        return ignored("an identifier, it seems; else nominal", unique)
    if len(labels) == 2 < cells:
        return Guess("symmetric_binary")
    if 2 < len(labels) <= 30 and (levels := as_cycle(labels)):
        return Guess("circular", {"levels": levels}, ["if it does not wrap round: ordinal"])
    if 2 < len(labels) <= 30 and (levels := as_scale(labels)):
        return Guess("ordinal", {"levels": levels}, ["check the order, and add any unused level"])
    sample = labels[:2000]
    for separator in "|;,":
        items = [item.strip() for label in sample for item in label.split(separator)]
        is_terse = sum(len(item.split()) for item in items) <= 2 * len(items)
        if is_terse and len(items) >= 1.4 * len(sample) and len(set(items)) < 0.6 * len(items):
            if all(items.count(item) > 1 for item in items[:2]) or len(set(items)) < len(sample):
                return Guess(
                    "set", {"separator": separator}, ["lists of items, it seems; else nominal"]
                )
    if len(labels) > _FEW_CODES and all(_WITH_UNIT.fullmatch(label) for label in sample):
        return ignored(f"to compare values such as {quote(labels[0])}, make them plain numbers")
    is_prose = sum(len(label.split()) for label in sample) >= 5 * len(sample)
    if is_prose and (len(labels) > cells / 10 or labels[0].endswith(".")):
        return ignored("free text, it seems; else nominal")
    if len(labels) > max(cells / 2, 20):
        return ignored(
            f"{len(labels):,} different values, so names or free text; else nominal", unique
        )
    return Guess("nominal", could_be_id=unique and len(labels) > 2)


def _of_two(column: TableColumn, counts: Counter[str]) -> Guess:
    """For a column of binary words."""
    counts = +counts
    yes = (binary_words(counts) or ("", ""))[0]
    share = (
        sum(count for label, count in counts.items() if label.casefold() == yes) / counts.total()
    )
    if share == 1 and column.blanks().any():
        doubt = "blanks read as absent; if they are gaps: symmetric_binary"
        return Guess("asymmetric_binary", {"absent": ""}, [doubt])
    if 0 < share < _RARE:
        doubt = f"{share:.0%} present, so shared absence is skipped; else symmetric_binary"
        return Guess("asymmetric_binary", doubts=[doubt])
    return Guess("symmetric_binary", doubts=["if a shared absence says nothing: asymmetric_binary"])
