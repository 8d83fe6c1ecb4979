"""What a measure learns from its reference goes with it to a worker and into a model."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from dissim_cli.errors import Notes
from dissim_cli.jobs.job import Inputs, prepare
from dissim_cli.jobs.stored import fitted_document, fitted_from, rows_document, rows_from
from dissim_cli.measuring.pairwise import PairwiseMatrix
from dissim_cli.output.documents import to_json
from tests.random_tables import MIXED_SCHEMA, NUMBERS, mixed

_RANDOM = np.random.default_rng(0)
COUNTS = pd.DataFrame(_RANDOM.poisson(2, (40, 6)))
WIDE = pd.DataFrame(_RANDOM.poisson(0.02, (40, 400)) * 0.1)
JOBS = {
    "column masses": (COUNTS, NUMBERS | {"measure": "chi_square_distance"}),
    "a pseudocount": (COUNTS, NUMBERS | {"measure": {"name": "aitchison", "pseudocount": 0.5}}),
    "column maxima": (COUNTS, NUMBERS | {"measure": "bray_curtis", "normalize": "wisconsin"}),
    "counts of labels": (mixed(40, missing=0), MIXED_SCHEMA | {"measure": "mahalanobis"}),
    "the sparse loop": (WIDE, NUMBERS | {"measure": "bray_curtis"}),
}


@pytest.mark.parametrize("name", JOBS)
def test_it_survives_pickling_and_a_model(name):
    frame, schema = JOBS[name]
    job = prepare(Inputs(frame[30:], schema, frame[:30]), Notes())
    assert job.config.sparse == (name == "the sparse loop")
    expected = job.matrix.to_array()
    assert_array_equal(pickle.loads(pickle.dumps(job.matrix)).to_array(), expected)

    document, rows = json.loads(to_json([fitted_document(job.fitted), rows_document(job.right)]))
    fitted = fitted_from(document, "the model")
    left = fitted.read(frame[30:], Notes()).compared
    again = PairwiseMatrix(fitted.config, left, rows_from(rows, left, 30))
    assert_array_equal(again.to_array(), expected)


def test_stored_shares_that_lack_a_part_are_refused():
    frame = pd.DataFrame({"a": [1, 2], "b": [1, 0], "c": [2, 2]})
    schema = {"columns": {"diet": {"type": "shares", "columns": ["a", "b", "c"]}}}
    table = prepare(Inputs(frame, schema), Notes()).left
    (stored,) = rows_document(table)
    stored["shares"].pop()
    with pytest.raises(ValueError, match="does not fit"):
        rows_from([stored], table, 2)
