import subprocess
import sys

import pytest

from tests.conftest import PENGUINS, ROOT

_DEFERRED = """
import sys
from dissim_cli.cli.deferring import defer
defer("importlib.metadata", "entry_points", files=len)
defer("no_such_module")
import importlib.metadata
from importlib.metadata import entry_points
assert importlib.metadata.files is len
assert "email" not in sys.modules and "no_such_module" not in sys.modules
"""


@pytest.mark.parametrize(
    "use",
    [
        "assert 'pytest' in entry_points(group='console_scripts').names",
        f"assert importlib.metadata.version('pytest') == '{pytest.__version__}'",
        "from importlib.metadata import PackageNotFoundError as E; assert issubclass(E, Exception)",
    ],
)
def test_a_deferred_module_loads_when_it_is_used(use):
    script = f"{_DEFERRED}{use}\nassert type(sys.modules['importlib.metadata']) is type(sys)"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_a_small_run_does_without_the_slow_imports(dissim):
    job = "compute", *PENGUINS, "-o", "m.csv"
    dissim(*job)  # so that the next run finds its kernels compiled
    command = [sys.executable, "-X", "importtime", "-m", "dissim_cli", *map(str, job)]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    assert "numpy" in imported
    assert not imported & {"numba", "pandas", "scipy"}
