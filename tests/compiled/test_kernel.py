import os
import shutil

from dissim_cli.compiled import kernel
from dissim_cli.compiled.processor import Processor
from tests.conftest import PENGUINS, ROOT


def test_a_changed_constant_anywhere_recompiles(dissim):
    package = shutil.copytree(
        ROOT / "dissim_cli", dissim.folder / "dissim_cli", ignore=shutil.ignore_patterns("*.nb?")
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
        names.add(kernel.Kernel(lambda: None).cache_name())
    assert len(names) == 3


def test_it_says_why_it_cannot_run_uncompiled(dissim):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = dissim.process("compute", *PENGUINS, "-o", "m.npy", exit_code=3, env=environment)
    assert b"unset NUMBA_DISABLE_JIT" in done.stderr and b"bug" not in done.stderr
