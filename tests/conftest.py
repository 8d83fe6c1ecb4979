import gc
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from typer import testing

from dissim_cli.cli.app import make_app

ROOT = Path(__file__).parent.parent
STORED = ROOT / "tests" / "stored"
PENGUINS = (ROOT / "sample_data" / "penguins.csv", "-s", ROOT / "schemas" / "penguins.yaml")
COMMAND = (sys.executable, "-m", "dissim_cli")

# The suite's processes already fill the cores, where BLAS's threads would only spin for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(100_000)  # with so many libraries loaded, collecting often slows the suite

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Setting a command up takes longer than most of the thousands of runs here, so it is done once.
_app_for = cache(make_app)
testing._get_command = cache(testing._get_command)


@dataclass
class Dissim:
    """Runs the command in a fresh folder, which is also the current one."""

    folder: Path

    def __call__(self, *arguments, exit_code=0):
        words = list(map(str, arguments))
        result = testing.CliRunner().invoke(_app_for(*words[:1]), words, catch_exceptions=False)
        assert result.exit_code in (exit_code if isinstance(exit_code, tuple) else [exit_code]), (
            result.output
        )
        return result

    def on(self, data, schema, command, *arguments, exit_code=0):
        """On a table and a schema given as their contents."""
        files = self.write("data.csv", data), "-s", self.write("schema.yaml", schema)
        return self(*command.split(), *files, *arguments, exit_code=exit_code)

    def process(self, *arguments, exit_code=0, **settings):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)], capture_output=True, timeout=120, **settings
        )
        assert done.returncode == exit_code, done.stderr
        return done

    def write(self, name, contents):
        if hasattr(contents, "to_csv"):
            contents = contents.to_csv(index=False)
        elif isinstance(contents, dict):
            contents = json.dumps(contents)
        (self.folder / name).write_bytes(
            contents.encode() if isinstance(contents, str) else contents
        )
        return name

    def json(self, name):
        return json.loads((self.folder / name).read_bytes())

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())


@pytest.fixture
def dissim(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Dissim(tmp_path)


@pytest.fixture(scope="session")
def r_results():
    return json.loads((STORED / "r_results.json").read_text())
