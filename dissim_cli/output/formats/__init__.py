"""One module for each format of a matrix, named as its extension. A new one is found unlisted.

Each has a class `Writer`, and the format's specification as its docstring.
"""

import pkgutil
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from dissim_cli.errors import refusal
from dissim_cli.output.staging import STANDARD_OUTPUT, is_stream
from dissim_cli.text import printable, quote

if TYPE_CHECKING:
    from dissim_cli.output.matrices import MatrixWriter

MATRIX_FORMATS = tuple(sorted(module.name for module in pkgutil.iter_modules(__path__)))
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
        raise refusal(
            f"{what} none of {', '.join(known)}.",
            f"end its name in .{known[0]}" + f", or add --format {known[0]}" * has_option,
            where="" if given else printable(str(path)),
        )
    if name in _BINARY_TABLES:
        refuse_standard_output(path, name)
    return name


def matrix_writer(path: Path, given: str | None) -> type["MatrixWriter"]:
    name = choose_format(path, given, MATRIX_FORMATS)
    writer: type[MatrixWriter] = import_module(f"{__name__}.{name}").Writer
    if not writer.is_text:
        refuse_standard_output(path, name)
    return writer


def refuse_standard_output(path: Path, name: str) -> None:
    if path == STANDARD_OUTPUT:
        raise refusal(f"{name} is not text, so it needs a file.", f"-o result.{name}")
