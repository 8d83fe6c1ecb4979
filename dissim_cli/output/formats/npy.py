"""NumPy's format: a short header, then raw floats. IDs go in OUT.ids.csv."""

import numpy as np
from numpy.lib.format import write_array_header_1_0

from dissim_cli.output.formats import bin as raw


class Writer(raw.Writer):
    layouts = ("square", "condensed")

    def begin(self) -> None:
        output = self.output
        shape = output.matrix.shape if output.storage.layout == "square" else (output.value_count,)
        kind = np.dtype(output.storage.dtype).newbyteorder("<").str
        write_array_header_1_0(self.file, {"descr": kind, "fortran_order": False, "shape": shape})

    def remark_on_undefined(self) -> str | None:
        return "SciPy's linkage rejects NaN" if self.output.storage.layout == "condensed" else None
