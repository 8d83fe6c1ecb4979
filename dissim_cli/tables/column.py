"""One column's cells, as whatever an attribute type asks for."""

import contextlib
from functools import cached_property
from itertools import compress
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dissim_cli.arrays import Floats, Ints, Mask, count_codes
from dissim_cli.errors import refusal
from dissim_cli.tables import arrow
from dissim_cli.tables.number_text import plain_numbers
from dissim_cli.tables.source import Source
from dissim_cli.text import printable

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


Kind = Literal["text", "number", "boolean", "instant", "duration", "list", "other"]


class Column:
    """Whatever their stored type, the cells can also be read as text."""

    def __init__(self, source: Source, header: str, array: Any) -> None:
        self.source = source
        self.header = header
        self._stored = array

    def __len__(self) -> int:
        return len(self._stored)

    @property
    def type_name(self) -> str:
        return printable(str(self._stored.type))

    @cached_property
    def kind(self) -> Kind:
        stored, types = self._stored.type, pa.types
        stored = stored.value_type if types.is_dictionary(stored) else stored
        if types.is_integer(stored) or types.is_floating(stored) or types.is_decimal(stored):
            return "number"
        if types.is_boolean(stored):
            return "boolean"
        if types.is_timestamp(stored) or types.is_date(stored):
            return "instant"
        if types.is_duration(stored) or types.is_time(stored):
            return "duration"
        if types.is_list(stored) or types.is_large_list(stored) or types.is_fixed_size_list(stored):
            return "other" if types.is_nested(stored.value_type) else "list"
        return "other" if types.is_nested(stored) else "text"

    def texts(self) -> Any:
        """The cells as an Arrow array of trimmed text, null where a typed file has no value."""
        return pc.utf8_trim_whitespace(self._as_text(self._plain()))

    def blanks(self) -> Mask:
        texts = self.texts()
        return arrow.is_among(texts, [""]) | arrow.to_mask(texts.is_null())

    def head(self, count: int, skip: int = 0) -> "Column":
        return Column(self.source, self.header, self._stored[skip : skip + count])

    def text_at(self, row: int) -> str:
        cell = self.head(1, skip=row)
        if self.kind == "list":
            return ", ".join(item or "" for item in cell.items()[0].texts().to_pylist())
        return cell.texts()[0].as_py() or ""

    def distinct(self) -> tuple[list[str], Ints]:
        """The different cells as text, and each row's place among them: -1 where it is null."""
        if isinstance(self._stored, pa.ChunkedArray) and self._stored.type == pa.string():
            if self._stored.num_chunks > 1 and 0 < self._stored.nbytes < arrow.NARROW_OFFSETS:
                return self._distinct_in_chunks()
        cells = arrow.whole(self._stored)
        if pa.types.is_boolean(cells.type):
            codes = arrow.to_numpy(cells.cast(pa.int32()), np.int32, null=-1)
            if codes.max(initial=0) == 1 and np.count_nonzero(codes) < len(codes):
                return ["false", "true"], codes
        if not (is_categorical := pa.types.is_dictionary(cells.type)):
            cells = self._plain()
            cells = (
                cells if pa.types.is_integer(cells.type) else self._as_text(cells)
            ).dictionary_encode()
        texts = Column(self.source, self.header, cells.dictionary).texts().to_pylist()
        codes = arrow.to_numpy(cells.indices.cast(pa.int32()), np.int32, null=-1)
        if is_categorical and not (used := count_codes(codes, len(texts)) > 0).all():
            texts, codes = list(compress(texts, used)), np.append(np.cumsum(used) - 1, -1)[codes]
        return [text or "" for text in texts], codes

    def _distinct_in_chunks(self) -> tuple[list[str], Ints]:
        """A tall file's column, which is not worth copying into one piece."""
        chunks = self._stored.dictionary_encode().chunks  # all share one dictionary
        codes = np.concatenate([arrow.to_numpy(chunk.indices, np.int32, -1) for chunk in chunks])
        return pc.utf8_trim_whitespace(chunks[-1].dictionary).to_pylist(), codes

    def floats(self) -> Floats:
        """Typed numbers and booleans, and durations in seconds. NaN where null."""
        cells = self._plain()
        if self.kind == "duration":
            return _ticks(cells) / _TICKS_PER_SECOND[cells.type.unit]
        if pa.types.is_decimal(cells.type) or pa.types.is_float32(self._stored.type):
            cells = cells.cast(pa.large_string())  # rounds as the same digits in a CSV would
        if not pa.types.is_float64(cells.type):
            cells = cells.cast(pa.float64(), safe=False)
        return arrow.to_numpy(cells, np.float64, null=np.nan)

    def printed_numbers(self) -> Floats | None:
        """Text in which every cell is empty, giving NaN, or a number as programs print them.

        Most columns are, and this reads them with no copy of the text. None for any other.
        """
        if self._stored.type not in (pa.string(), pa.large_string()):
            return None
        values, start = np.empty(len(self)), 0
        for texts in map(arrow.empty_as_null, arrow.pieces(self._stored)):
            try:
                numbers = plain_numbers(texts)
            except pa.ArrowInvalid:
                return None
            if np.count_nonzero(np.isnan(numbers)) > texts.null_count:
                return None  # the word NaN, which may not be a marker
            values[start : start + len(texts)] = numbers
            start += len(texts)
        return values

    def microseconds(self) -> Floats:
        """Typed instants since 1970 in UTC. NaN where null."""
        cells = self._plain()
        if pa.types.is_date(cells.type):
            cells = cells.cast(pa.timestamp("ms"))
        per_second = _TICKS_PER_SECOND[cells.type.unit]
        if per_second > 10**6:
            return _ticks(cells.cast(pa.timestamp("us", cells.type.tz), safe=False))
        return _ticks(cells) * (10**6 // per_second)

    def items(self) -> tuple["Column", Ints]:
        """The items of all the lists, and how many each row has: -1 where it is null."""
        lists = self._plain()
        lengths = pc.list_value_length(lists).cast(pa.int64())
        items = Column(self.source, self.header, pc.list_flatten(lists))
        return items, arrow.to_numpy(lengths, np.int64, null=-1)

    def _plain(self) -> Any:
        cells = arrow.whole(self._stored)
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        if pa.types.is_float16(cells.type):
            cells = cells.cast(pa.float32())
        return cells

    def _as_text(self, cells: Any) -> Any:
        if pa.types.is_floating(cells.type):
            cells = pc.if_else(pc.is_nan(cells), pa.nulls(len(cells), cells.type), cells)
            # Arrow would write a large whole number, such as a code or an ID, with an exponent.
            with contextlib.suppress(pa.ArrowInvalid):
                cells = cells.cast(pa.int64())
        try:
            if isinstance(cells.type, pa.BaseExtensionType):
                return arrow.from_texts(["" if c is None else str(c) for c in cells.to_pylist()])
            texts = cells.cast(pa.large_string())
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            raise refusal(
                f"cells of type {self.type_name} cannot be read as text or numbers.",
                "declare the column as `ignore`",
                where=self.source.where(column=self.header),
            ) from None
        if pa.types.is_decimal(cells.type):
            if arrow.any_contains(texts, "E"):  # Arrow writes a small decimal with an exponent
                exact = ["" if cell is None else f"{cell:f}" for cell in cells.to_pylist()]
                texts = pc.if_else(cells.is_valid(), arrow.from_texts(exact), texts)
            return pc.replace_substring_regex(texts, r"\.0+$", "")
        if pa.types.is_timestamp(cells.type):
            return pc.replace_substring_regex(texts, r"( 00:00:00)?(\.0+)?$", "")
        return texts


def _ticks(cells: Any) -> Floats:
    whole = cells.view(pa.int32() if cells.type.bit_width == 32 else pa.int64())
    return arrow.to_numpy(whole.cast(pa.float64(), safe=False), np.float64, null=np.nan)
