"""Drafting a table that a test gives as text or as a frame."""

import numpy as np
import pandas as pd

import dissim_cli
from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs, prepare
from dissim_cli.measuring.catalogue import find_measure
from dissim_cli.schema.document import parse_document, read_document, to_plain

ROWS = 60


def draft(dissim, data, **options):
    """The draft as a mapping and as text, which must be one schema that reads the file unedited."""
    path = dissim.write("data.csv", data)
    schema, text = dissim_cli.draft_schema(path, **options), dissim_cli.init(path, **options)
    assert to_plain(parse_document(text, "the draft").root) == read_document(schema).root
    similarity = find_measure(options.get("measure") or "gower").dissimilarity is None
    prepare(Inputs(path, dissim.write("schema.yaml", text), similarity=similarity), Notes())
    return schema, text


def drafted_values(dissim, data, **options):
    """The upper triangle under the unedited draft."""
    draft(dissim, data, **options)
    return dissim_cli.matrix("data.csv", "schema.yaml", layout="condensed").values


def draft_column(dissim, name, cells, **options):
    """The entry and the comment of a column that stands beside an ID and a plain number."""
    cells = np.resize(np.array(cells, object), ROWS)
    frame = pd.DataFrame({"ID": range(100, 100 + ROWS), "x": np.arange(ROWS) / 7, name: cells})
    schema, text = draft(dissim, frame, **options)
    assert schema["id"] == "ID"
    lines = [line for line in text.splitlines() if line.startswith(f"  {name}:")]
    entry = schema["columns"].get(name) or schema["columns"]["*"]
    return entry, lines[0].partition("  # ")[2] if lines else ""
