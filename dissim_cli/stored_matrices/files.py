"""Choosing the reader for a matrix's file, and finding the files that `compute` put beside it."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
from pyarrow import csv as arrow_csv

from dissim_cli.errors import InputError, refusal, require_extra
from dissim_cli.side_files import REFERENCE_IDS, ROW_IDS, SUMMARY, beside
from dissim_cli.stored_matrices.columns import PAIR_NAMES, VALUE_NAMES, from_columns, is_long
from dissim_cli.stored_matrices.delimited import find_delimiter, read_square, split_line
from dissim_cli.stored_matrices.phylip import read_phylip
from dissim_cli.stored_matrices.source import Contents
from dissim_cli.tables import contents as file_contents
from dissim_cli.tables.contents import damaged
from dissim_cli.tables.signatures import codec_of
from dissim_cli.text import plural, printable, size

_NPY, _PARQUET = b"\x93NUMPY", b"PAR1"
_LONGEST_LINE = 2**26
_DISARMED = re.compile(r"^'(?=[=+\-@\t\r])")

Opener = Callable[[], Any]
"""Gives a new binary stream of the file, from its start."""


def read_matrix_file(path: Path) -> Contents:
    name = printable(str(path))
    if str(path) != file_contents.STANDARD_INPUT:
        file_contents.require_existing(path)
    provenance, ids = _summary_beside(path), _ids_beside(path)
    if path.is_dir():
        found = _read_zarr(path, name)
        return replace(found, provenance=provenance | found.provenance)
    if provenance.get("against") or beside(path, REFERENCE_IDS).exists():
        raise two_tables(name)
    found = _read_raw(path, ids, name) if path.suffix == ".bin" else _read_by_contents(path, name)
    if found.ids is None and ids is None and provenance:
        raise _no_ids(path)
    return replace(found, ids=found.ids or ids, provenance=provenance)


def two_tables(name: str) -> InputError:
    message = "it compares two tables, so it is not square, with the same rows on both edges."
    return refusal(message, "compute the matrix of one table", where=name)


def _read_by_contents(path: Path, name: str) -> Contents:
    # A pipe can be read only once, so its bytes are kept.
    source: Any = str(path) if path.is_file() else pa.py_buffer(file_contents.read_bytes(path))
    with pa.input_stream(source, compression=None) as stream:
        start = stream.read(16)
    if start == _NPY or path.suffix == ".npy":
        try:
            mapped = (
                np.load(source, mmap_mode="r") if path.is_file() else np.load(io.BytesIO(source))
            )
        except (ValueError, EOFError, SyntaxError, TokenError) as error:
            raise damaged(name, "NumPy", error) from None
        return Contents(np.asarray(mapped))
    if start.startswith(_PARQUET) or path.suffix == ".parquet":
        return _read_parquet(source, name)
    try:
        return _read_any_text(source, codec := codec_of(start), name)
    except (pa.ArrowInvalid, csv.Error) as error:
        raise damaged(name, "text", error) from None
    except OSError as error:
        if codec and error.errno is None:
            raise damaged(name, codec, error) from None
        raise


def _read_any_text(source: Any, codec: str | None, name: str) -> Contents:
    """UTF-8 is read as a stream. The rare file in another encoding is first recoded whole."""
    with suppress(UnicodeDecodeError):
        return _read_text(lambda: pa.input_stream(source, compression=codec), name)
    with pa.input_stream(source, compression=None) as stream:
        data = stream.read()
    data = file_contents.decompress(data, codec, name) if codec else data
    try:
        recoded = file_contents.decode(data, name).encode()
    except InputError:
        raise refusal(
            "it is neither text nor a matrix in NumPy's format or Parquet.",
            "save it as CSV in UTF-8, or as .npy",
            where=name,
        ) from None
    return _read_text(lambda: pa.BufferReader(recoded), name)


def _read_text(open_stream: Opener, name: str) -> Contents:
    with io.TextIOWrapper(open_stream(), "utf-8-sig", newline="") as file:
        lines = _lines(file, name)
        if (first := next(lines, None)) is None:
            raise refusal("it is empty.", where=name)
        if re.fullmatch(r"\s*[1-9][0-9]{0,8}\s*", first[1]):
            return read_phylip(int(first[1]), lines, name)
        delimiter = find_delimiter(first[1])
        if is_long(header := split_line(first[1], delimiter)):
            found = _read_long(open_stream, delimiter if len(header) > 1 else ",", name)
        else:
            found = read_square(chain([first], lines), name)
    return replace(found, ids=_rearmed(found.ids), column_ids=_rearmed(found.column_ids))


def _lines(file: io.TextIOWrapper, name: str) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers. A line end in quotes does not count."""
    number = 0
    while text := file.readline(_LONGEST_LINE):
        number += 1
        start = number
        while text.count('"') % 2 and re.search('(^|[,;\t ])"', text) and len(text) < _LONGEST_LINE:
            if not (more := file.readline(_LONGEST_LINE)):
                break
            number, text = number + 1, text + more
        if len(text) >= _LONGEST_LINE:
            message = f"the line is longer than {size(_LONGEST_LINE)}, or a quote is never closed."
            raise refusal(message, where=f"{name}, line {start}")
        if "\0" in text:
            raise UnicodeDecodeError("utf-8", b"", 0, 0, "a null byte, as UTF-16 has")
        if not text.isspace():
            yield start, text.rstrip("\r\n")


def _read_long(open_stream: Opener, delimiter: str, name: str) -> Contents:
    types = dict.fromkeys(PAIR_NAMES, pa.dictionary(pa.int32(), pa.string()))
    with open_stream() as stream:
        table = arrow_csv.read_csv(
            stream,
            parse_options=arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            convert_options=arrow_csv.ConvertOptions(
                column_types=types | dict.fromkeys(VALUE_NAMES, pa.float64())
            ),
        )
        # Nothing else would show that the last number has lost some digits.
        if stream.seekable() and stream.read_at(1, stream.size() - 1) not in b"\r\n":
            raise refusal("its last line has no line end, so it may be cut short.", where=name)
    return from_columns(table, name)


def _read_parquet(source: Any, name: str) -> Contents:
    import pyarrow.parquet as pq

    try:
        with pa.input_stream(source, compression=None) as stream:
            file = pq.ParquetFile(stream)
            # As codes, since every pair's IDs spelt out would take far more than the matrix.
            if file.schema_arrow.names[:2] == PAIR_NAMES:
                file = pq.ParquetFile(stream, read_dictionary=PAIR_NAMES)
            table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise damaged(name, "Parquet", error) from None
    return from_columns(table, name)


def _read_raw(path: Path, ids: list[str] | None, name: str) -> Contents:
    """The file has no header, but for a given number of rows its size tells layout and type."""
    if ids is None:
        raise _no_ids(path)
    rows, found = len(ids), path.stat().st_size
    for shape in ((rows * (rows - 1) // 2,), (rows, rows)):
        for kind in (np.dtype("<f8"), np.dtype("<f4")):
            if found == np.prod(shape) * kind.itemsize:
                return Contents(
                    np.asarray(np.memmap(path, kind, "r", shape=shape)) if found else np.empty(0)
                )
    message = (
        f"it has {found:,} bytes, which no matrix of {plural(rows, 'row')} has. Is it cut short?"
    )
    raise refusal(message, where=name)


def _read_zarr(path: Path, name: str) -> Contents:
    if not any((path / marker).exists() for marker in ("zarr.json", ".zarray")):
        raise refusal("it is a folder, and no Zarr array.", where=name)
    require_extra("distributed", "A Zarr matrix")
    import zarr

    try:
        array = zarr.open_array(path, mode="r")
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(name, "Zarr", error) from None
    attributes: dict[str, Any] = dict(array.attrs)
    if "reference_ids" in attributes:
        raise two_tables(name)
    if "dissim_version" not in attributes:
        return Contents(array[:] if array.ndim == 1 else array)
    if lost := array.nchunks - array.nchunks_initialized:  # they would read as undefined pairs
        raise refusal(f"it lacks {plural(lost, 'chunk')}.", "compute it again", where=name)
    return Contents(array, attributes.pop("ids", None), provenance=attributes)


def _summary_beside(path: Path) -> dict[str, Any]:
    if not (file := beside(path, SUMMARY)).is_file():
        return {}
    try:
        summary = orjson.loads(file.read_bytes())
    except orjson.JSONDecodeError as error:
        raise damaged(str(file), "JSON", error) from None
    return summary if isinstance(summary, dict) and "dissim_version" in summary else {}


def _ids_beside(path: Path) -> list[str] | None:
    if not (file := beside(path, ROW_IDS)).is_file():
        return None
    text = file_contents.decode(file.read_bytes(), str(file))
    try:
        return _rearmed([cells[0] for cells in csv.reader(io.StringIO(text, "")) if cells][1:])
    except csv.Error as error:
        raise damaged(str(file), "CSV", error) from None


def _no_ids(path: Path) -> InputError:
    lost = printable(beside(path, ROW_IDS).name)
    message = f"its IDs should be beside it in {lost}, and there is no such file."
    return refusal(message, "keep the two files together", where=printable(str(path)))


def _rearmed(ids: list[str] | None) -> list[str] | None:
    """Without the apostrophes that keep a spreadsheet from running IDs as formulae."""
    return ids and [_DISARMED.sub("", label) for label in ids]
