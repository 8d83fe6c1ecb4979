"""One module for each format of a matrix, named as its extension. A new one is found unlisted.

Each has a class `Writer`, and the format's specification as its docstring.
"""

import pkgutil
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from dissim_cli.output.extensions import choose_format, refuse_standard_output

if TYPE_CHECKING:
    from dissim_cli.output.matrices import MatrixWriter

MATRIX_FORMATS = tuple(sorted(module.name for module in pkgutil.iter_modules(__path__)))


def matrix_writer(path: Path, given: str | None) -> type["MatrixWriter"]:
    name = choose_format(path, given, MATRIX_FORMATS)
    writer: type[MatrixWriter] = import_module(f"{__name__}.{name}").Writer
    if not writer.is_text:
        refuse_standard_output(path, name)
    return writer
