import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from dissim_cli import InputError, matrix
from tests.random_tables import FLAGS

BITS = {"columns": {"fp": "bits"}}
HEX = {"columns": {"fp": {"type": "bits", "encoding": "hex"}}}


def strings(flags):
    return pd.DataFrame({"fp": ["".join(map(str, row)) for row in flags.astype(int)]})


def test_a_file_keeps_its_leading_zeros(dissim):
    data, schema = "fp\n1100101000\n1100100000\n0000000011\n", BITS | {"measure": "jaccard"}
    dissim.on(data, schema, "compute", "-o", "m.npy", "--layout", "condensed")
    assert np.load("m.npy").tolist() == [0.25, 1, 1]


@pytest.mark.parametrize("length", [4, 64, 68, 200])
def test_each_position_is_a_binary(length):
    flags = np.random.default_rng(0).random((40, length)) < 0.4
    frame = strings(flags)
    in_hex = frame.map(lambda bits: f"0x{int(bits, 2):0{length // 4}X}")
    assert_allclose(matrix(frame, BITS).values, cdist(flags, flags, "jaccard"))
    assert_array_equal(matrix(in_hex, HEX).values, matrix(frame, BITS).values)
    for measure in ("jaccard", "simple_matching"):
        expected = matrix(flags[:9], FLAGS, flags, measure=measure).values
        assert_array_equal(matrix(in_hex[:9], HEX, in_hex, measure=measure).values, expected)


def test_empty_and_missing_fingerprints_are_skipped():
    frame = pd.DataFrame({"fp": ["00", "00", "NA", "01"], "x": [0, 1, 2, 4]})
    schema = {"columns": {"fp": "bits", "x": "numeric"}}
    assert matrix(frame, schema).values[0].tolist() == [0, 0.25, 0.5, 1]
    assert matrix(frame[2:3], schema, frame).values[0].tolist() == [0.5, 0.25, 0, 0.5]
    assert matrix(frame[:1], schema, frame[2:3]).values.tolist() == [[1]]


@pytest.mark.parametrize(
    ("cells", "schema", "words"),
    [
        (["0101", "0111", "011"], BITS, '"011" has 3 bits, and most have 4'),
        ([1101, 111, 1001], BITS, "a number loses its leading zeros"),
        (["01", "f0"], BITS, "encoding: hex"),
        (["01", "fg"], HEX, "is not hexadecimal"),
        (["011"], BITS, "the reference's have 2"),
    ],
)
def test_refusals(cells, schema, words):
    with pytest.raises(InputError, match=words):
        matrix(pd.DataFrame({"fp": cells}), schema, pd.DataFrame({"fp": ["01", "11"]}))
