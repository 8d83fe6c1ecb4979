"""From a file or an array to a checked source of tiles, with its IDs."""

import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from dissim_cli.arrays import Mask
from dissim_cli.errors import InputError, refusal
from dissim_cli.frozen import frozen
from dissim_cli.measuring.catalogue import BY_NAME
from dissim_cli.measuring.tile_source import Meaning
from dissim_cli.stored_matrices.checking import (
    IF_IT_IS_DATA,
    CellCheck,
    column_order,
    require_shape,
)
from dissim_cli.stored_matrices.files import read_matrix_file
from dissim_cli.stored_matrices.source import Contents, MatrixSource, StoredMatrix, row_count
from dissim_cli.tables.contents import damaged
from dissim_cli.tables.opening import is_path
from dissim_cli.text import printable
from dissim_cli.wording import argument


@frozen(eq=False)
class Stored:
    name: str
    matrix: StoredMatrix
    ids: list[str]
    index: Any
    """In Python, the IDs in their own type. None for a file."""
    provenance: dict[str, Any]

    def thin_rows(self) -> Mask:
        """Those that the summary lists. The values alone do not show them."""
        entry = self.provenance.get("thin_rows")
        listed = entry.get("ids") if isinstance(entry, dict) else None
        thin = set(map(str, listed)) if isinstance(listed, list) else set()
        return np.array([label in thin for label in self.ids])


def open_matrix(source: MatrixSource, similarity: bool = False, called: str = "matrix") -> Stored:
    """`similarity` says that the values are similarities, where nothing else does."""
    if is_path(source):
        name, found = printable(os.fspath(source)), read_matrix_file(Path(source))
    else:
        name = f"the {called}"
        found = source if isinstance(source, Contents) else _from_python(source, name)
    values, ids, index = found.values, found.ids, found.index
    require_shape(values, ids, found.column_ids, name)
    if ids is None:  # as with tables, a file's rows count from 1 and an array's from 0
        counted = range(row_count(values))
        index = None if is_path(source) else counted
        ids = [str(row + (index is None)) for row in counted]
    if found.column_ids and found.column_ids != ids:
        values = values[:, column_order(ids, found.column_ids, name)]
    meaning = _meaning(found, similarity, name)
    try:
        complete = CellCheck(values, ids, meaning, name).run()
    except (ValueError, RuntimeError) as error:
        if isinstance(error, InputError) or isinstance(values, np.ndarray):
            raise
        raise damaged(name, "Zarr", error) from None
    return Stored(name, StoredMatrix(values, meaning, complete), ids, index, found.provenance)


def _meaning(found: Contents, similarity: bool, name: str) -> Meaning:
    options = found.provenance.get("options")
    stated = found.similarity or (isinstance(options, dict) and bool(options.get("similarity")))
    measure = BY_NAME.get(str(found.provenance.get("measure")))
    if measure is None:
        similarity = similarity or stated
        return Meaning("the stored matrix", similarity, zero_diagonal=not similarity)
    if similarity and not stated:
        message = "it holds dissimilarities, as its summary says."
        raise refusal(message, f"leave out {argument('similarity')}", where=name)
    return Meaning(measure.name, stated, zero_diagonal=measure.zero_diagonal)


def _from_python(source: Any, name: str) -> Contents:
    if hasattr(source, "ids") and hasattr(source, "data"):  # scikit-bio's DistanceMatrix
        return Contents(np.asarray(source.data), list(map(str, source.ids)))
    is_frame = "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame)
    try:
        values = source.to_numpy(float, na_value=np.nan) if is_frame else np.asarray(source)
    except (ValueError, TypeError):
        raise refusal("it does not hold only numbers.", IF_IT_IS_DATA, where=name) from None
    if values.ndim == 0:
        kind = type(source).__name__
        raise refusal(f"a matrix is a path, an array, a DataFrame or a Matrix, not a {kind}.")
    if is_frame:
        rows, columns = source.axes
        # pandas numbers an edge that was given no labels.
        labelled = [edge for edge in (rows, columns) if list(edge) != list(range(len(edge)))]
        if len(labelled) == 1 and set(rows) != set(columns):
            rows = columns = labelled[0]
        return Contents(values, list(map(str, rows)), list(map(str, columns)), index=rows)
    return Contents(values)
