"""Raw little-endian floats with no header, as R's `readBin` takes them. IDs go in OUT.ids.csv."""

from collections.abc import Callable

from dissim_cli.arrays import Array
from dissim_cli.engine.regions import Region
from dissim_cli.output.matrices import MatrixOutput, StreamWriter
from dissim_cli.output.staging import Staging


class Writer(StreamWriter):
    layouts = ("condensed", "square")

    def __init__(self, output: MatrixOutput, staging: Staging) -> None:
        super().__init__(output, staging)
        self.write_ids_beside(staging)

    def encoder(self) -> Callable[[Region, Array], Array]:
        return _flat


def _flat(region: Region, numbers: Array) -> Array:
    return numbers.ravel()
