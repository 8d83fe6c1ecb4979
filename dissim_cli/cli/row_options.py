"""Options of the commands that take a table or, in its place, a stored matrix."""

from pathlib import Path
from typing import Annotated, Any, get_args

from dissim_cli.cli import options as shared
from dissim_cli.cli.options import comparing

_DATA: Any = get_args(shared.Data)[1]
_SCHEMA: Any = get_args(shared.SchemaFile)[1]

OptionalData = Annotated[Path | None, _DATA]
OptionalSchema = Annotated[Path | None, _SCHEMA]
StoredMatrix = Annotated[
    Path | None,
    comparing(
        "--matrix",
        metavar="FILE",
        readable=False,
        help="In place of DATA and its schema: what `compute` wrote, or square CSV, TSV or PHYLIP.",
    ),
]
Metadata = Annotated[
    Path | None,
    comparing(
        "--metadata",
        metavar="TABLE",
        readable=False,
        help="More columns for the options that name one, joined by the IDs in its first column.",
    ),
]
MinCompared = Annotated[
    float | None,
    comparing(
        metavar="SHARE",
        help="A row with less than this share of the weight present is thin; 0 for none.",
        show_default="half of the median row's",
    ),
]
