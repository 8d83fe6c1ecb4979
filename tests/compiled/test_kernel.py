import os
import shutil
import subprocess
import sys
from typing import Any

import numpy as np
import pytest

from dissim_cli.compiled import kernel, machine_code
from dissim_cli.compiled.kernel import Kernel, Matrix2D, OutVector
from dissim_cli.compiled.processor import Processor
from tests.conftest import PENGUINS, ROOT


def test_a_changed_constant_anywhere_recompiles(dissim):
    package = shutil.copytree(
        ROOT / "dissim_cli", dissim.folder / "dissim_cli", ignore=shutil.ignore_patterns("*.kernel")
    )
    data = dissim.write("data.csv", "lat,lon\n0,0\n0,90\n")
    place = {"type": "geo", "lat": "lat", "lon": "lon", "range_km": 20_000}
    schema = dissim.write("schema.yaml", {"columns": {"place": place}})

    def value():  # from the copy, since it is in the current folder
        arguments = data, "-s", schema, "-o", "-", "--layout", "condensed", "--digits", "4"
        return dissim.process("compute", *arguments).stdout.split()[-1]

    assert value() == b"0.5004"
    source = package / "blocks" / "places.py"
    source.write_text(source.read_text().replace("6371.0088", "3185.5044"))
    assert value() == b"0.2502"


def test_the_cache_is_named_for_the_processor(monkeypatch):
    names = set()
    for processor in (Processor("a", "+x"), Processor("b", "+x"), Processor("a", "+y")):
        monkeypatch.setattr(kernel, "PROCESSOR", processor)
        names.add(kernel.Kernel(lambda: None).cache_name([]))
    assert len(names) == 3


def test_it_says_why_it_cannot_run_uncompiled(dissim):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "NUMBA_CACHE_DIR": str(dissim.folder)}
    done = dissim.process("compute", *PENGUINS, "-o", "m.npy", exit_code=3, env=environment)
    assert b"unset NUMBA_DISABLE_JIT" in done.stderr and b"bug" not in done.stderr


@Kernel
def weighted_sums(cells: Matrix2D, settings: Any, negated: bool, out: OutVector) -> int:
    weights, (first, scale) = settings
    for i in range(first, len(cells)):
        for k in range(len(weights)):
            out[i] += cells[i, k] * weights[k] * (-scale if negated else scale)
    return len(cells) - first


def read_only(array):
    array.flags.writeable = False
    return array


def arguments_of_sums():
    cells, weights = np.array([[1.0, 2], [3, 4], [5, 6]]), np.array([10, 1], np.int16)
    return [read_only(cells), (read_only(weights), (np.int64(1), 0.5)), np.True_, np.zeros(3)]


def test_arguments_reach_the_loop():
    arguments = arguments_of_sums()
    count = weighted_sums(*arguments)
    assert (count, type(count), arguments[-1].tolist()) == (2, int, [0, -17, -28])


def test_an_array_need_not_be_aligned():  # as one from a Dask message may not be
    arguments = arguments_of_sums()
    arguments[0] = np.frombuffer(b" " + arguments[0].tobytes(), offset=1).reshape(3, 2)
    weighted_sums(*arguments)
    assert arguments[-1].tolist() == [0, -17, -28]


@pytest.mark.parametrize(
    ("at", "wrong"),
    [
        (0, np.ones((3, 2), np.float32)),
        (0, np.ones((3, 2), ">f8")),
        (0, np.ones(6)),
        (0, np.ones((2, 3)).T),
        (0, [[1.0, 2.0]]),
        (1, (np.ones(2, np.uint16), (1, 0.5))),
        (1, (np.ones(2, np.int16), (1.5, 0.5))),
        (1, (np.ones(2, np.int16), (1, None))),
        (1, (np.ones(2, np.int16), (1, 0.5, 0))),
        (1, None),
        (3, read_only(np.zeros(3))),
    ],
)
def test_an_argument_of_another_kind_is_refused(at, wrong):
    weighted_sums(*arguments_of_sums())
    arguments = arguments_of_sums()
    arguments[at] = wrong
    with pytest.raises((TypeError, ValueError)):
        weighted_sums(*arguments)
    assert not arguments[-1].any()


def test_stored_code_raises_errors_without_numba():
    weighted_sums(*arguments_of_sums())
    script = """
import sys, pytest
from tests.compiled.test_kernel import arguments_of_sums, weighted_sums
cells, *rest = arguments_of_sums()
with pytest.raises(TypeError, match="2-D array"):
    weighted_sums(cells.ravel(), *rest)
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_a_kernel_that_cannot_allocate_says_so():
    def first_of_zeros(count: int) -> float:
        return np.zeros(count)[0]

    kernel = Kernel(first_of_zeros, allocates=True)
    assert kernel(5) == 0
    with pytest.raises(MemoryError):
        kernel(2**58)


def test_a_changed_byte_makes_stored_code_count_as_absent(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    code = machine_code.MachineCode(b"one", "loop", b"two", ("pow",))
    machine_code.store("loop", code)
    assert machine_code.stored("loop") == code
    (path,) = (tmp_path / "dissim").iterdir()
    path.write_bytes(path.read_bytes().replace(b"two", b"too"))
    assert machine_code.stored("loop") is None
