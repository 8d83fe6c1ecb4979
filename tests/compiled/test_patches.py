import os
import platform

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from dissim_cli import matrix
from dissim_cli.compiled import patches
from dissim_cli.compiled.panels import WIDTH
from dissim_cli.compiled.patches import PatchShape
from dissim_cli.compiled.processor import Processor
from tests.random_tables import FLAGS, MIXED_SCHEMA, NUMBERS, mixed

AVX_512, AVX2 = Processor("", "+avx2,+avx512f"), Processor("", "+avx2,-avx512f")
NEON = Processor("", "", is_arm=True)
SHAPES = [PatchShape(height, width) for height in (1, 2, 4, 6) for width in (8, 16)]
_CELLS = pd.DataFrame(np.random.default_rng(0).random((37, 70)))
JOBS = {
    "gower": (mixed(37).assign(b=_CELLS[0] < 0.3), {"b": "asymmetric_binary"}, MIXED_SCHEMA),
    "euclidean": (_CELLS.mask(_CELLS < 0.01), {}, NUMBERS),
    "cosine": (_CELLS, {}, NUMBERS),
    "jaccard": (_CELLS < 0.3, {}, FLAGS),
}


@pytest.mark.parametrize(
    ("processor", "shapes"),
    [
        (AVX_512, [(4, 16), (4, 16), (1, 16)]),
        (AVX2, [(4, 8), (2, 8), (1, 8)]),
        (NEON, [(4, 8), (2, 8), (1, 8)]),
    ],
)
def test_running_sums_take_half_the_registers(monkeypatch, processor, shapes):
    monkeypatch.setattr(patches, "PROCESSOR", processor)
    assert [PatchShape.holding(sums) for sums in (1, 2, 5)] == [PatchShape(*s) for s in shapes]
    assert all(PatchShape.holding(sums, 16) in SHAPES for sums in range(1, 6))
    assert PatchShape.holding(2, 16, otherwise=4) == PatchShape(4, 16)
    assert PatchShape.holding(1, is_lean=True) == PatchShape(6, shapes[0][1])


@pytest.mark.parametrize("measure", JOBS)
def test_every_shape_gives_the_same_bytes(monkeypatch, measure):
    frame, more, schema = JOBS[measure]
    schema = schema | {"measure": measure, "columns": schema["columns"] | more}
    expected = matrix(frame, schema).values
    for shape in (shape for shape in SHAPES if measure != "gower" or shape.width == WIDTH):
        monkeypatch.setattr(PatchShape, "holding", lambda *needs, shape=shape, **more: shape)
        upper = matrix(frame, schema, layout="condensed").values
        assert_array_equal(upper, expected[np.triu_indices(len(frame), 1)])
        assert_array_equal(matrix(frame, schema).values, expected)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names a processor of that family")
def test_a_processor_with_narrow_vectors_gives_the_same_bytes(dissim):
    dissim.on(mixed(2100), MIXED_SCHEMA, "compute", "-o", "wide.npy")
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(dissim.folder)}
    dissim.process("compute", "data.csv", "-s", "schema.yaml", "-o", "narrow.npy", env=plain)
    assert_array_equal(np.load("narrow.npy"), np.load("wide.npy"))
    assert dissim.json("narrow.npy.summary.json") == dissim.json("wide.npy.summary.json")
