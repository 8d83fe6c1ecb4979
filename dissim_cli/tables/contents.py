"""From a path to its contents."""

import sys
from functools import cache
from pathlib import Path

import pyarrow as pa

from dissim_cli.errors import InputError, refusal
from dissim_cli.tables import limits
from dissim_cli.tables.decoding import to_utf8
from dissim_cli.tables.early_reading import STANDARD_INPUT as STANDARD_INPUT
from dissim_cli.text import printable, size, suggestion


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


def damaged(name: str, kind: str, error: BaseException) -> InputError:
    reason = printable(str(error).strip()[:200])
    return refusal(f"it is not a whole, readable {kind} file ({reason}).", where=printable(name))


def decode(data: bytes, name: str) -> str:
    return to_utf8(data, name, None)[0].decode()
