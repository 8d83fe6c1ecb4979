"""After any failure, earlier outputs are whole and nothing partial has their names."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.conftest import COMMAND, PENGUINS
from tests.random_tables import MIXED_SCHEMA, mixed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and resource limits")
JOB = ("compute", "data.csv", "-s", "schema.yaml", "-o", "m.csv")


def snapshot(dissim):
    return {path.name: path.read_bytes() for path in dissim.folder.glob("m.csv*")}


@pytest.fixture
def earlier(dissim):
    """Whole outputs, and then a job that would take a while to replace them."""
    dissim.on(mixed(5), MIXED_SCHEMA, "compute", "-o", "m.csv")
    dissim.write("data.csv", mixed(8000))
    return snapshot(dissim)


@pytest.mark.parametrize(("sent", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_interrupted(dissim, earlier, sent, code):
    def default_interrupt():  # which a shell ignores for a job in the background
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        [*COMMAND, *JOB], stderr=subprocess.PIPE, preexec_fn=default_interrupt
    ) as process:
        while not any(path.stat().st_size > 10**6 for path in dissim.folder.glob(".*.partial")):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(getattr(signal, sent))
        assert b"Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == code
    assert snapshot(dissim) == earlier
    if sent == "SIGKILL":  # the next run clears up
        dissim.on(mixed(5), MIXED_SCHEMA, "compute", "-o", "m.csv")
    assert not list(dissim.folder.glob(".*"))


def test_a_disk_that_fills_up(dissim, earlier):
    import resource

    done = dissim.process(
        *JOB,
        exit_code=3,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6,) * 2),
    )
    assert b"error: File too large" in done.stderr
    assert snapshot(dissim) == earlier
    assert not list(dissim.folder.glob(".*"))


def test_a_full_standard_output(dissim):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(
            [*COMMAND, "compute", *PENGUINS, "-o", "-"], stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 3
    assert done.stderr.endswith(b"No space left on device.\n")


def test_an_output_that_cannot_fit_is_refused_with_cheaper_options(dissim, earlier, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=10**8)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    said = dissim(*JOB, exit_code=3).stderr
    assert "100 MB free" in said
    assert "--layout condensed   (128 MB)" in said
    assert snapshot(dissim) == earlier


def test_no_permission(dissim, earlier):
    # Root passes every check unless it gives up those capabilities.
    unprivileged = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.geteuid() == 0)
    if unprivileged and not shutil.which("setpriv"):
        pytest.skip("needs setpriv to run as root")
    dissim.folder.chmod(0o555)
    done = subprocess.run([*unprivileged, *COMMAND, *JOB], capture_output=True)
    dissim.folder.chmod(0o755)
    assert done.returncode == 3
    assert done.stderr.endswith(b"m.csv: Permission denied.\n")


def test_an_undefined_pair_midway(dissim, earlier):
    frame = mixed(3000).assign(name=range(3000))
    frame.iloc[-1, :-1] = None
    dissim.on(frame, MIXED_SCHEMA, "compute", "-o", "m.csv", "--undefined", "error", exit_code=2)
    assert snapshot(dissim) == earlier


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(
        [*COMMAND, "compute", *PENGUINS, "-o", "-", "-q"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_replaced_output_keeps_its_mode_and_its_link(dissim, earlier):
    Path("m.csv").chmod(0o600)
    Path("link.csv").symlink_to("m.csv")
    dissim.on(mixed(3), MIXED_SCHEMA, "compute", "-o", "link.csv")
    assert Path("link.csv").is_symlink()
    assert (Path("m.csv").stat().st_mode & 0o777, Path("m.csv").read_text().count("\n")) == (
        0o600,
        4,
    )


def test_a_bug_is_exit_3_with_a_traceback_only_on_request(dissim, monkeypatch):
    monkeypatch.setattr("dissim_cli.jobs.describe.describe", lambda *_: 1 / 0)
    assert "Traceback" not in dissim("describe", *PENGUINS, exit_code=3).stderr
    assert "Traceback" in dissim("describe", *PENGUINS, "--debug", exit_code=3).stderr


def test_a_list_of_columns_with_a_bare_line_break(dissim):
    refused = dissim("neighbors", *PENGUINS, "-o", "-", "--keep", "a\nb", exit_code=2)
    assert "needs double quotes" in refused.output
