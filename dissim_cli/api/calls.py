"""What surrounds every public function: its inputs, its engine, and its result as a frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any

import pyarrow as pa
from pydantic import Field

from dissim_cli.drafting.inference import infer_schema
from dissim_cli.engine.passes import Engine, Threads
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs
from dissim_cli.output.records import Batch
from dissim_cli.schema.model import SchemaSource
from dissim_cli.tables.opening import TableSource

if TYPE_CHECKING:
    import pandas as pd

Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Substitute = Annotated[float, Field(ge=0)]


def inputs_of(
    notes: Notes,
    table: TableSource,
    schema: SchemaSource | None,
    against: TableSource | None = None,
    measure: str | None = None,
    **options: Any,
) -> Inputs:
    """With no schema, the types of the reference's columns decide."""
    if schema is not None:
        return Inputs(table, schema, against, measure, **options)
    presence = options.get("presence", False)
    if against is None:
        opened, inferred = infer_schema(table, measure, presence, notes)
        return Inputs(opened, inferred, None, measure, **options)
    opened, inferred = infer_schema(against, measure, presence, notes)
    return Inputs(table, inferred, opened, measure, **options)


@contextmanager
def engine_of(threads: int | None, scheduler: str | None = None) -> Iterator[Engine]:
    if scheduler is None:
        yield Engine(Threads(threads))
        return
    from dissim_cli.engine.dask_executor import connect

    with connect(scheduler) as cluster:
        yield Engine(cluster)


def to_frame(batch: Batch, notes: Notes, summary: dict[str, Any] | None = None) -> "pd.DataFrame":
    """The notes, and any summary, go into the frame's `attrs`."""
    import pandas as pd

    columns = (c.to_pandas().array if isinstance(c, pa.Array) else c for c in batch.values())
    frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
    frame.columns = _header(*batch).copy(deep=True)
    frame.attrs["notes"] = list(notes)
    if summary is not None:
        frame.attrs["summary"] = summary | {"notes": list(notes)}
    return frame


@lru_cache(maxsize=64)
def _header(*names: str) -> "pd.Index[str]":
    """pandas takes as long to make this as the rest of a short frame."""
    import pandas as pd

    return pd.Index(names)
