"""Validating a table and profiling its columns, with no matrix."""

from dataclasses import replace
from typing import Any

from dissim_cli.errors import Notes
from dissim_cli.jobs.dataset import read_dataset
from dissim_cli.jobs.encoding import Encoding, compared
from dissim_cli.jobs.job import FORMAT_VERSION, Inputs, method_of
from dissim_cli.measuring.catalogue import BY_NAME
from dissim_cli.version import __version__


def describe(inputs: Inputs, notes: Notes) -> dict[str, Any]:
    schema = inputs.load_schema()
    only_similarity = BY_NAME[schema.measure].dissimilarity is None
    method = method_of(schema, replace(inputs, similarity=only_similarity), notes)
    dataset = read_dataset(inputs.data, schema, notes)
    encoding, features = Encoding.fit(dataset, schema, method)
    if any(feature.weight for feature in features.values()):
        compared(features, dataset, method, inputs.presence)
    return {
        "format_version": FORMAT_VERSION,
        "dissim_version": __version__,
        "input": dataset.provenance(),
        "columns": encoding.profiles(dataset, features),
        "notes": list(notes),
    }
