"""From a path to bytes, and from bytes to text."""

import math
import sys
from functools import cache
from pathlib import Path

import charset_normalizer
import pyarrow as pa

from dissim_cli.errors import InputError, refusal
from dissim_cli.tables import limits
from dissim_cli.text import printable, size, suggestion

STANDARD_INPUT = "-"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def require_existing(path: Path) -> None:
    if not path.exists():
        beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        message = "there is no such file." + suggestion(path.name, beside[:10_000])
        raise refusal(message, where=printable(str(path)))


def read_bytes(path: Path) -> bytes:
    return _standard_input() if str(path) == STANDARD_INPUT else path.read_bytes()


@cache
def _standard_input() -> bytes:
    return sys.stdin.buffer.read()


def decompress(data: bytes, codec: str, name: str) -> bytes:
    try:
        # Measure first and keep nothing, so that a runaway file is refused in little memory.
        stream, expanded = pa.CompressedInputStream(pa.BufferReader(data), codec), 0
        while block := stream.read_buffer(2**22):
            expanded += block.size
            require_fair_expansion(len(data), expanded, name)
        return bytes(pa.CompressedInputStream(pa.BufferReader(data), codec).read(expanded))
    except (OSError, pa.ArrowInvalid) as error:
        raise damaged(name, codec, error) from None


def require_fair_expansion(packed: int, expanded: int, name: str) -> None:
    allowed = max(limits.EXPANSION_ALLOWANCE_BYTES, packed * limits.EXPANSION_RATIO)
    limit = min(allowed, limits.DECOMPRESSED_BYTES)
    if expanded > limit:
        raise refusal(
            f"it expands past {size(limit)}, the limit for a compressed file of {size(packed)}.",
            "unpack it to a plain CSV file first",
            where=printable(name),
        )


def damaged(name: str, kind: str, error: Exception) -> InputError:
    reason = printable(str(error).strip()[:200])
    return refusal(f"it is not a whole, readable {kind} file ({reason}).", where=printable(name))


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    try:
        text = data.decode(encoding).removeprefix("\ufeff") if encoding else _recognise(data)
    except ValueError:
        text = None
    if text is None or "\0" in text:
        raise refusal(
            f"it is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}.",
            "save it as UTF-8, or name a table's encoding in the schema: csv: {encoding: NAME}",
            where=printable(name),
        )
    return text


def _recognise(data: bytes) -> str | None:
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # The library ranks by how like prose the result is, and so takes UTF-8 "±" for "Â±".
    ranked = sorted(matches, key=lambda match: _ENCODINGS.index(match.encoding))
    return str(ranked[0]) if ranked else None
