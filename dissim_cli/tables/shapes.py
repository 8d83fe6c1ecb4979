"""What long and transposed tables share: their options, and a column of IDs beside their cells."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from dissim_cli.arrays import Array
from dissim_cli.frozen import frozen
from dissim_cli.options import Options, Texts
from dissim_cli.tables.source import Source
from dissim_cli.tables.stores import CellStore


class TransposeOptions(Options):
    """For a file whose columns are the samples."""

    ignore: Texts = ()


class LongOptions(Options):
    """For a file with one line for each cell."""

    column: str
    value: str | None = None
    unlisted: Literal["zero", "missing"] = "zero"
    repeats: Literal["sum", "mean"] | None = None
    match: Literal["exact", "loose"] | None = None


@frozen(eq=False, kw_only=True)
class ReshapedSource(Source):
    """Messages name the place in the file, though its rows are not the table's."""

    file: Source

    @property
    def is_text(self) -> bool:
        return self.file.is_text

    def where_header(self) -> str:
        return self.file.where()


def details_of(file: Source) -> dict[str, Any]:
    """What a reshaped table keeps of its file's source."""
    kept = ("name", "sha256", "delimiter", "sheet", "remarks")
    return {key: getattr(file, key) for key in kept} | {"file": file}


@frozen(eq=False)
class WithIds(CellStore):
    """The IDs are one more column, after the `width` columns of the cells."""

    cells: CellStore
    width: int
    ids: Any

    def columns(self, positions: Sequence[int]) -> list[Any]:
        own = [at for at in positions if at < self.width]
        arrays = iter(self.cells.columns(own) if own else ())
        return [next(arrays) if at < self.width else self.ids for at in positions]

    def stacked(self, positions: Sequence[int]) -> Any | None:
        return None if self.width in positions else self.cells.stacked(positions)

    def numbers(self, positions: Sequence[int]) -> Array | None:
        return None if self.width in positions else self.cells.numbers(positions)

    def holds_numbers(self, positions: Sequence[int]) -> bool:
        return self.width not in positions and self.cells.holds_numbers(positions)

    def holding(self, positions: Sequence[int]) -> CellStore:
        return self if self.width in positions else self.cells

    def snapshot(self, width: int) -> CellStore:
        return replace(self, cells=self.cells.snapshot(self.width))
