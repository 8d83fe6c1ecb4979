"""Validating a table and profiling its columns, with no matrix."""

from typing import Any

from dissim_cli.errors import Notes
from dissim_cli.jobs.dataset import read_dataset
from dissim_cli.jobs.fitted import fit_scales
from dissim_cli.jobs.job import VERSIONS, Inputs, configure
from dissim_cli.measuring.catalogue import BY_NAME


def describe(inputs: Inputs, notes: Notes) -> dict[str, Any]:
    schema = inputs.load_schema()
    config = configure(schema, notes, similarity=BY_NAME[schema.measure].dissimilarity is None)
    fitted, data = fit_scales(read_dataset(inputs.data, schema, notes), schema, config, notes)
    return {
        **VERSIONS,
        "input": data.provenance(),
        "columns": dict(fitted.profiles(data)),
        "notes": list(notes),
    }
