"""Neighbours as a sparse graph, which `scipy.sparse.load_npz` reads and scikit-learn takes as
`precomputed`: CSR, each row sorted by distance, with zeros kept."""

import zipfile
from typing import BinaryIO

import numpy as np
from numpy.lib.format import write_array

from dissim_cli.arrays import Floats, Ints
from dissim_cli.errors import refusal
from dissim_cli.measuring.tile_source import TileSource
from dissim_cli.search.request import Found
from dissim_cli.wording import argument


def require_graph(matrix: TileSource) -> None:
    meaning = matrix.meaning
    if matrix.same and not meaning.zero_diagonal:
        message = f"a graph puts each row at 0 from itself, and {meaning.measure} does not."
        raise refusal(message, argument("output", "OUT.csv"))


def to_graph(found: Found, matrix: TileSource) -> tuple[Floats, Ints, Ints]:
    """CSR's data, indices and index pointers."""
    count = matrix.shape[0]
    starts = found.rows.searchsorted(np.arange(count + 1))
    columns, values = found.neighbors, found.values
    if matrix.same:  # scikit-learn expects a row to be its own first neighbour
        columns = np.insert(columns, starts[:-1], np.arange(count))
        values = np.insert(values, starts[:-1], 0)
        starts += np.arange(count + 1)
    index = np.int32 if max(len(values), *matrix.shape) < 2**31 else np.int64
    return values, columns.astype(index), starts.astype(index)


def write_graph(file: BinaryIO, found: Found, matrix: TileSource) -> None:
    arrays = {
        "format": np.array(b"csr"),
        "shape": np.array(matrix.shape),
        **dict(zip(("data", "indices", "indptr"), to_graph(found, matrix), strict=True)),
    }
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            # A ZipInfo has a fixed date, so that a repeat run gives the same bytes.
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as entry:
                write_array(entry, array, allow_pickle=False)
