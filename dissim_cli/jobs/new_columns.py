"""Columns of a long table that a stored model has not met.

The model's reference listed no cell of them, so all of its rows are alike there. That is enough to
fit them as `Job.meeting` would have, with no need of the reference itself.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from dissim_cli.attributes.types.numeric import Numeric
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.errors import InputError, Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.dataset import read_dataset
from dissim_cli.jobs.fitted import FittedMeasure, fit_scales
from dissim_cli.jobs.job import Job
from dissim_cli.jobs.stored import fitted_document, stored_schema
from dissim_cli.measuring.config import MeasureConfig
from dissim_cli.measuring.loops.mixed import deviations_behind_lambda
from dissim_cli.measuring.thin import observed_weights
from dissim_cli.schema.binding import Run, bind
from dissim_cli.schema.model import IGNORE
from dissim_cli.tables.long import names_beyond, unlisted_table, with_columns
from dissim_cli.tables.table import Table
from dissim_cli.text import listing
from dissim_cli.wording import argument, command

_ROWS = 2
"""Rows that are all alike give the same scales, however many they are."""


class LongReference(BaseModel):
    """What a model keeps of a long table, to fit more columns."""

    entries: dict[str, Any]
    """The schema's `columns`, with its patterns as they were written."""
    columns: list[str]
    """Those that the entries read."""
    lambda_columns: Annotated[int, Field(ge=0)]
    """How many columns `lambda` is a mean over, or 0 if it was not fitted."""

    @classmethod
    def of(cls, job: Job) -> "LongReference":
        schema, headers = job.schema, job.reference.table.headers
        is_fitted = "lambda" in job.config.options.keys() - schema.measure_options.keys()
        deviations = deviations_behind_lambda(job.left) if is_fitted else []
        return cls(
            entries={n: e.declaration() if e else IGNORE for n, e in schema.columns.items()},
            columns=[headers[at] for run in job.fitted.runs for at in run.positions],
            lambda_columns=len(deviations) * any(deviations),
        )


@frozen(eq=False)
class NewColumns:
    table: Table
    """The new rows, with the model's columns as well as their own."""
    document: Mapping[str, Any]
    """The model's, with the new attributes after its own. Its rows still lack them."""
    unlisted: EncodedTable | None
    """Rows like the reference's in the new attributes, if there are any."""


def new_columns(table: Table, document: Mapping[str, Any], model: FittedMeasure) -> NewColumns:
    """`document` is that of a model of a long table, and `model` is its fitted measure."""
    known, config = LongReference.model_validate(document["long"]), model.config
    table = with_columns(table, known.columns)
    schema = stored_schema(document, "the model", known.entries)
    assert schema.long
    new = set(names_beyond(known.columns, table.headers, schema.long))
    attributes = list[Run]()
    for run in bind(schema, table, beside_reference=True).runs:
        names = [name for at in run.positions if (name := table.headers[at]) in new]
        if not (names and run.attribute.weight):
            continue
        if config.covariance is not None:
            raise _refuse(table, names, f"{config.name} needs the covariance of all columns")
        if not run.attribute.gathers:
            attributes.append(run._replace(names=names))
        elif schema.long.unlisted == "zero":
            document = _with_parts(document, run.names[0], names)
        else:
            raise _refuse(table, names, "the shares of its own rows would then be unknown")
    if not attributes:
        return NewColumns(table, document, None)
    fitted, unlisted = _fit(attributes, table, document, config)
    joined = _joined(document, fitted, unlisted, known)
    served = [run.attribute for run in model.runs]  # the sparse loop may not serve another kind
    joined["settings"]["sparse"] = config.sparse and all(r.attribute in served for r in attributes)
    return NewColumns(table, joined, unlisted)


def _with_parts(document: Mapping[str, Any], name: str, more: list[str]) -> dict[str, Any]:
    """`name` is an attribute of shares."""
    schema, parts = document["schema"], [*document["scales"][name]["names"], *more]
    columns = schema["columns"] | {name: schema["columns"][name] | {"columns": parts}}
    scales = document["scales"] | {name: {"names": parts}}
    return {**document, "schema": schema | {"columns": columns}, "scales": scales}


def _fit(
    runs: list[Run], table: Table, document: Mapping[str, Any], config: MeasureConfig
) -> tuple[FittedMeasure, EncodedTable]:
    entries = {name: run.attribute.declaration() for run in runs for name in run.names}
    schema = stored_schema(document, "the model", entries)
    if not any(isinstance(run.attribute, Numeric) for run in runs):
        schema = replace(schema, settings=schema.settings.model_copy(update={"normalize": None}))
    try:
        reference = read_dataset(unlisted_table(table, list(entries), _ROWS), schema, Notes())
        fitted, encoded = fit_scales(reference, schema, config, Notes())
    except InputError:
        reason = "the schema does not allow a column with no cell listed, as its own rows have"
        raise _refuse(table, list(entries), reason) from None
    return fitted, encoded.compared


def _joined(
    old: Mapping[str, Any], fitted: FittedMeasure, unlisted: EncodedTable, known: LongReference
) -> dict[str, Any]:
    new, schema, settings = fitted_document(fitted), dict(old["schema"]), dict(old["settings"])
    if settings["masses"] is not None:
        settings["masses"] = [*settings["masses"], *np.zeros(unlisted.width)]
    if settings["maxima"] is not None:
        settings["maxima"] = [*settings["maxima"], *(new["settings"]["maxima"] or ())]
    if count := known.lambda_columns:
        share = count / (count + len(deviations_behind_lambda(unlisted)))
        schema["measure"] = schema["measure"] | {"lambda": fitted.config.option("lambda") * share}
    schema["columns"] = schema["columns"] | new["schema"]["columns"]
    return {
        **old,
        "schema": schema,
        "settings": settings,
        "scales": old["scales"] | new["scales"],
        "weights": old["weights"] | new["weights"],
        "thin_below": old["thin_below"] + observed_weights(unlisted)[0] / 2,
    }


def _refuse(table: Table, names: list[str], reason: str) -> InputError:
    return refusal(
        f"the model was made without {listing(names)}, and {reason}.",
        "remove those lines",
        f"make the model again, or use {command('compute')} with {argument('against')}",
        where=table.source.where(),
    )
