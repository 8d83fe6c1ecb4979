"""The command as users install it, away from the checkout. `make test-install` runs these."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import PENGUINS, ROOT

pytestmark = [pytest.mark.install, pytest.mark.skipif(sys.platform != "linux", reason="for Linux")]


def run(*command, **settings):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """The wheel alone, with no extras."""
    folder = tmp_path_factory.mktemp("install")
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "wheel", "--no-deps", "-w", folder, ROOT)
    run(folder / "venv/bin/pip", "install", next(folder.glob("*.whl")))
    return folder / "venv"


def make_cold(venv):
    package = next(venv.glob("lib/*/site-packages/dissim_cli"))
    for compiled in package.rglob("*.kernel"):
        compiled.unlink()
    return package


def test_from_a_wheel(dissim, venv):
    make_cold(venv)
    first, second = (
        run(venv / "bin/dissim", "compute", *PENGUINS, "-o", "m.csv") for _ in range(2)
    )
    assert "58,996 pairs" in first.stdout
    assert ["compiling" in run.stderr for run in (first, second)] == [True, False]
    assert list(venv.glob("lib/*/site-packages/dissim_cli/analysis/report/templates/page.html"))


def test_eight_jobs_at_once_with_a_cold_cache(dissim, venv):
    make_cold(venv)
    recipe = f"{venv}/bin/dissim compute {PENGUINS[0]} -s {PENGUINS[2]} -o $@ --layout condensed"
    dissim.write("Makefile", f"%.npy:\n\t{recipe}\n")
    run("make", "-j8", *(f"{job}.npy" for job in range(8)))
    assert "compiling" not in run("make", "warm.npy").stderr
    assert len({path.read_bytes() for path in dissim.folder.glob("*.npy")}) == 1


def test_a_damaged_cache_is_compiled_again(dissim, venv):
    run(venv / "bin/dissim", "compute", *PENGUINS, "-o", "m.npy")
    for compiled in venv.glob("lib/*/site-packages/dissim_cli/**/*.kernel"):
        compiled.write_bytes(compiled.read_bytes()[:100])
    assert "compiling" in run(venv / "bin/dissim", "compute", *PENGUINS, "-o", "m.npy").stderr


def test_read_only_with_no_home(dissim, venv):
    package = make_cold(venv)
    unprivileged = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.geteuid() == 0)
    run("chmod", "-R", "a-w", package)
    try:
        for _ in range(2):
            done = run(
                *unprivileged,
                venv / "bin/dissim",
                "compute",
                *PENGUINS,
                "-o",
                "m.npy",
                env={"HOME": "/dev/null", "PATH": os.defpath},
            )
            assert "compiling" in done.stderr
    finally:
        run("chmod", "-R", "u+w", package)


@pytest.mark.skipif(not shutil.which("git") or not (ROOT / ".git").exists(), reason="needs a clone")
def test_from_a_git_url(dissim, venv):
    run(venv / "bin/pip", "install", "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
    assert (
        "58,996 pairs" in run(venv / "bin/dissim", "compute", *PENGUINS, "-o", "m.parquet").stdout
    )
