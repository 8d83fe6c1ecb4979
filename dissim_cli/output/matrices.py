"""What the writers of matrices share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from dissim_cli.arrays import Array, Floats, Ints
from dissim_cli.engine.bands import Band
from dissim_cli.engine.pairs import Pairs
from dissim_cli.engine.passes import Consumer, Engine, Part, Regions
from dissim_cli.engine.regions import Region, bands
from dissim_cli.errors import Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.measuring.tile_source import TileSource
from dissim_cli.output.records import write_ids
from dissim_cli.output.staging import Staging
from dissim_cli.wording import argument

_BAND_BYTES = 2**23


def require_layout(layout: str, matrix: TileSource) -> None:
    meaning = matrix.meaning
    if layout != "condensed":
        return
    if not matrix.same:
        reason = f"{argument('against')} compares two tables"
    elif not meaning.symmetric:
        reason = f"{meaning.measure} depends on the order of the two rows"
    elif not meaning.zero_diagonal:
        reason = f"{meaning.measure} has a diagonal of its own"
    else:
        return
    message = f"the condensed layout holds one triangle and no diagonal, but {reason}."
    raise refusal(message, argument("layout", "square"), argument("layout", "pairs"))


@frozen
class Storage:
    """How a region's values become the numbers that are written. It goes to the workers."""

    layout: str
    pairs: Pairs
    width: int
    dtype: str = "float64"
    digits: int | None = None

    def numbers(self, region: Region, values: Floats) -> Array:
        if self.layout == "pairs" and values.ndim == 2:
            values = values[self.pairs.mask(region.rows, region.columns)]
        return self.rounded(values)

    def rounded(self, values: Floats) -> Array:
        if self.digits is not None:
            values = to_significant(values, self.digits)
        with np.errstate(over="raise"):
            try:
                return values.astype(np.dtype(self.dtype).newbyteorder("<"), copy=False)
            except FloatingPointError:
                raise refusal(
                    "a value is too large for float32.", argument("dtype", "float64")
                ) from None

    def positions(self, region: Region) -> tuple[Ints, Ints]:
        return self.pairs.positions(region.rows, self.width)


def to_significant(values: Floats, digits: int) -> Floats:
    with np.errstate(all="ignore"):
        places = digits - 1 - np.floor(np.log10(np.abs(values)))
        # Powers of ten are exact only with a positive exponent, so large values are divided.
        power = 10.0 ** np.abs(places)
        rounded = np.rint(values * power) / power
        if (large := places < 0).any():
            rounded[large] = (np.rint(values / power) * power)[large]
    return np.where(np.isfinite(rounded), rounded, values)


@frozen
class MatrixOutput:
    """A matrix to be written."""

    path: Path
    matrix: TileSource
    storage: Storage
    row_ids: Any
    column_ids: Any
    raw_labels: bool
    provenance: dict[str, Any]
    fingerprint: str
    """The same for two runs only if they compute and write the same."""
    notes: Notes

    @property
    def value_count(self) -> int:
        rows, columns = self.matrix.shape
        return rows * columns if self.storage.layout == "square" else self.matrix.pair_count


class MatrixWriter(ABC):
    """A consumer that writes the matrix. A format is a module with one subclass named `Writer`."""

    layouts: ClassVar[tuple[str, ...]]
    """The default comes first."""
    is_text: ClassVar[bool] = False

    def __init__(self, output: MatrixOutput, staging: Staging) -> None:
        self.output = output

    def value_bytes(self, sample: Array) -> float:
        """About how much room one value takes, given some typical ones."""
        return float(sample.itemsize)

    @abstractmethod
    def regions(self, value_bytes: float, task_pairs: int) -> Regions: ...

    @property
    @abstractmethod
    def start(self) -> Callable[[Region], Part]: ...

    @abstractmethod
    def collect(self, encoded: Any) -> None: ...

    def bytes_written(self) -> int:
        """By an earlier run that this one resumes."""
        return 0

    def write(self, engine: Engine, regions: Regions, others: Sequence[Consumer]) -> None:
        """Make the pass over the pairs, which the other consumers share."""
        self.begin()
        try:
            engine.run(self.output.matrix, regions, [*others, self])
        finally:
            self.close()

    def begin(self) -> None:  # noqa: B027
        pass

    def close(self) -> None:  # noqa: B027
        pass

    def remark_on_undefined(self) -> str | None:
        """What the format's usual reader makes of NaN, if it objects."""
        return None


def _encode(
    storage: Storage, encode: Callable[[Region, Array], Any], region: Region, values: Floats
) -> Any:
    return encode(region, storage.numbers(region, values))


class StreamWriter(MatrixWriter):
    """Writes one file from start to end, a band of rows at a time."""

    def __init__(self, output: MatrixOutput, staging: Staging) -> None:
        super().__init__(output, staging)
        self.file = staging.open(output.path)

    def regions(self, value_bytes: float, task_pairs: int) -> Regions:
        matrix = self.output.matrix
        upper = matrix.mirrored and self.output.storage.layout != "square"
        return bands(matrix, upper, int(_BAND_BYTES / max(value_bytes, 8)))

    @abstractmethod
    def encoder(self) -> Callable[[Region, Array], Any]:
        """Runs on the workers, on each band's numbers. `collect` takes what it returns."""

    @property
    def start(self) -> Callable[[Region], Part]:
        storage = self.output.storage
        return partial(Band, storage.width, partial(_encode, storage, self.encoder()))

    def collect(self, encoded: Any) -> None:
        self.file.write(encoded)

    def write_ids_beside(self, staging: Staging) -> None:
        output = self.output
        ids = [output.row_ids] if output.matrix.same else [output.row_ids, output.column_ids]
        write_ids(staging, output.path, ids, output.raw_labels, output.notes)
