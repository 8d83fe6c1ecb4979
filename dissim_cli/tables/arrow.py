"""Between Arrow, NumPy and Python text.

`pa.array`, `pa.scalar` and `to_numpy` all import pandas, which takes longer than a small job.
These work on the buffers instead.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dissim_cli.arrays import Array, Ints, Mask

NARROW_OFFSETS = 2**31 - 1  # the bytes that an ordinary array of text can hold
_PIECE_ROWS = 2**16


def from_texts(texts: Sequence[str]) -> Any:
    joined = "".join(texts)
    parts = texts if joined.isascii() else [text.encode() for text in texts]
    lengths = np.fromiter(map(len, parts), np.int64, len(texts))
    return from_text_buffer(joined.encode(), np.cumsum(lengths))


def from_text_buffer(data: Any, ends: Ints) -> Any:
    offsets = np.concatenate([np.zeros(1, np.int64), ends])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(ends), buffers)


def from_numpy(values: Array) -> Any:
    if values.dtype == bool:
        data = np.packbits(values, bitorder="little")
    else:
        data = np.ascontiguousarray(values)
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(data)])


def to_numpy(array: Any, dtype: Any, null: float = 0) -> Array:
    """A read-only view of an array that is stored as `dtype`, or a copy if it has nulls."""
    if not len(array):
        return np.empty(0, dtype)
    values = np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]
    return np.where(to_mask(array.is_null()), null, values) if array.null_count else values


def to_mask(truths: Any) -> Mask:
    """Null counts as false."""
    if not len(truths):
        return np.zeros(0, bool)
    if truths.null_count:
        truths = pc.and_kleene(truths, truths.is_valid())
    bits = np.frombuffer(truths.buffers()[1], np.uint8, offset=truths.offset // 8)
    skipped = truths.offset % 8
    return np.unpackbits(bits, count=skipped + len(truths), bitorder="little")[skipped:].view(bool)


def blanks(count: int) -> Any:
    cells = from_text_buffer(b"", np.zeros(count, np.int64))
    return pa.chunked_array([cells.cast(pa.string())])


def pieces(array: Any) -> Iterator[Any]:
    """Short contiguous arrays, which copy nothing."""
    for chunk in array.chunks if isinstance(array, pa.ChunkedArray) else [array]:
        for start in range(0, len(chunk), _PIECE_ROWS):
            yield chunk[start : start + _PIECE_ROWS]


def whole(array: Any) -> Any:
    """One contiguous array, however many chunks it came in."""
    if not isinstance(array, pa.ChunkedArray):
        return array
    if array.num_chunks <= 1:
        return array.chunk(0) if array.num_chunks else pa.nulls(0, array.type)
    kind = array.type
    if pa.types.is_dictionary(kind):  # the chunks' labels together may outnumber narrow codes
        array = array.cast(pa.dictionary(pa.int32(), kind.value_type, kind.ordered))
    elif array.get_total_buffer_size() >= NARROW_OFFSETS:
        array = array.cast(_with_wide_offsets(kind))
    return pa.concat_arrays(array.chunks)


def _with_wide_offsets(kind: Any) -> Any:
    if pa.types.is_list(kind):
        return pa.large_list(_with_wide_offsets(kind.value_type))
    return {pa.string(): pa.large_string(), pa.binary(): pa.large_binary()}.get(kind, kind)


def is_among(texts: Any, choices: Sequence[str]) -> Mask:
    if pa.types.is_dictionary(texts.type):
        return _by_label(texts, lambda labels: is_among(labels, choices))
    choice_cells = from_texts(choices)
    if texts.type != choice_cells.type:  # or Arrow would cast the texts, which are far more
        choice_cells = choice_cells.cast(pa.string())
    return to_mask(whole(pc.is_in(texts, value_set=choice_cells)))


def equals(texts: Any, text: str) -> Mask:
    return to_mask(pc.equal(texts, from_texts([text]).cast(texts.type)[0]))


def empty_as_null(texts: Any) -> Any:
    """For one array, whose text is not copied."""
    starts = _offsets(texts)
    filled = starts[1:] > starts[:-1]
    if texts.null_count:
        filled &= to_mask(texts.is_valid())
    buffers = [from_numpy(filled).buffers()[1], pa.py_buffer(starts), texts.buffers()[2]]
    return pa.Array.from_buffers(texts.type, len(texts), buffers)


def is_blank(texts: Any) -> Mask:
    return is_among(pc.utf8_trim_whitespace(whole(texts)), [""])


def start_with_a_value(texts: Any) -> Mask:
    """A quick look at chunks of text: true only where the first byte is visible ASCII."""
    if pa.types.is_dictionary(texts.type):
        return _by_label(texts, lambda labels: start_with_a_value(pa.chunked_array([labels])))
    found = []
    for chunk in texts.chunks:
        starts, data = _offsets(chunk), chunk.buffers()[2]
        first = np.frombuffer(data if data.size else b" ", np.int8).take(starts[:-1], mode="clip")
        found.append((first > ord(" ")) & (starts[1:] > starts[:-1]))
    return np.concatenate(found)


def _offsets(texts: Any) -> Ints:
    """Where each text starts in the array's bytes, and where the last one ends."""
    kind = np.dtype(np.int64 if texts.type == pa.large_string() else np.int32)
    return np.frombuffer(texts.buffers()[1], kind, len(texts) + 1, kind.itemsize * texts.offset)


def _by_label(coded: Any, test: Callable[[Any], Mask]) -> Mask:
    """For a file's column that is stored as codes: each label is tested once in each chunk."""
    chunks = coded.chunks if isinstance(coded, pa.ChunkedArray) else [coded]
    return np.concatenate(
        [
            np.append(test(chunk.dictionary), False)[
                to_numpy(chunk.indices.cast(pa.int32()), np.int32, -1)
            ]
            for chunk in chunks
        ]
    )


def matches(texts: Any, expression: str) -> Mask:
    return to_mask(pc.match_substring_regex(texts, f"^(?:{expression})$"))


def any_contains(texts: Any, character: str) -> bool:
    """A quick look at the bytes of an array of text. A slice may answer for its whole array."""
    data = texts.buffers()[2]
    return data is not None and bool((np.frombuffer(data, np.uint8) == ord(character)).any())
