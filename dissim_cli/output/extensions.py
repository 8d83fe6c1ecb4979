"""Which format an output gets, from its extension or from the user's choice."""

from collections.abc import Sequence
from pathlib import Path

from dissim_cli.errors import refusal
from dissim_cli.output.staging import STANDARD_OUTPUT, is_stream
from dissim_cli.text import printable, quote
from dissim_cli.wording import argument

TABLE_FORMATS = ("csv", "tsv", "parquet")
NEIGHBOR_FORMATS = (*TABLE_FORMATS, "npz")
_BINARY_TABLES = ("parquet", "npz")


def choose_format(
    path: Path, given: str | None, known: Sequence[str], has_option: bool = True
) -> str:
    """The format that the user gave, or else the one that the extension names."""
    extension = path.suffix.lower().removeprefix(".")
    name = given or extension or ("csv" if is_stream(path) else "")
    if name not in known:
        what = f"the format {quote(name)} is" if given else "its extension is"
        option = f", or add {argument('format', known[0])}" if has_option else ""
        raise refusal(
            f"{what} none of {', '.join(known)}.",
            f"end its name in .{known[0]}{option}",
            where="" if given else printable(str(path)),
        )
    if name in _BINARY_TABLES:
        refuse_standard_output(path, name)
    return name


def refuse_standard_output(path: Path, name: str) -> None:
    if path == STANDARD_OUTPUT:
        fix = argument("output", f"result.{name}")
        raise refusal(f"{name} is not text, so it needs a file.", fix)
