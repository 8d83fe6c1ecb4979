"""The delta-machine."""

from typing import TYPE_CHECKING, Annotated, Any

import orjson
from pydantic import Field

from dissim_cli.analysis.delta import MEASURES, Representatives
from dissim_cli.analysis.delta.fitting import Fitting
from dissim_cli.analysis.delta.machine import Recipe
from dissim_cli.analysis.delta.model import predict_classes
from dissim_cli.analysis.models import ModelSource
from dissim_cli.api.arguments import checked
from dissim_cli.api.calls import Count, Seed, engine_of, inputs_of, to_frame
from dissim_cli.errors import Notes, require_extra
from dissim_cli.output.documents import to_json
from dissim_cli.schema.model import SchemaSource
from dissim_cli.tables.opening import TableSource
from dissim_cli.wording import command

if TYPE_CHECKING:
    import pandas as pd


@checked
def delta_fit(
    table: TableSource,
    schema: SchemaSource | None = None,
    *,
    target: str,
    measure: str | None = None,
    representatives: Representatives = "pam",
    k: Annotated[int, Field(ge=1, le=100)] | None = None,
    explained: Annotated[float, Field(ge=0, le=1)] = 0.5,
    penalty: Annotated[float, Field(ge=1e-9)] | None = None,
    min_compared: float | None = None,
    seed: Seed = 0,
    threads: Count | None = None,
) -> dict[str, Any]:
    """Fit a delta-machine. The model is plain JSON values, as `dissim delta fit` writes them."""
    require_extra("analysis", command("delta fit"))
    notes, recipe = Notes(), Recipe(representatives, k, explained, penalty, seed, min_compared)
    if schema is None:  # then it is drafted for the machine's own measure
        measure = measure or MEASURES[0]
    inputs = inputs_of(notes, table, schema, None, measure)
    with engine_of(threads) as engine:
        return dict(orjson.loads(to_json(Fitting(inputs, target, recipe, engine, notes).run())))


@checked
def delta_predict(
    table: TableSource,
    model: ModelSource,
    *,
    threads: Count | None = None,
) -> "pd.DataFrame":
    """Each row's class and probabilities, under a model from `delta_fit` or from its file."""
    notes = Notes()
    with engine_of(threads) as engine:
        return to_frame(predict_classes(table, model, engine, notes), notes)
