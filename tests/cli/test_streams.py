"""Redirected, closed and broken standard streams, as a shell sets them up."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from scipy.sparse import load_npz

from tests.conftest import COMMAND

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and a shell")
JOB = ("data.csv", "-s", "schema.yaml")
MATRIX = ",'=a,b\n'=a,0.0,1.0\nb,1.0,0.0\n"  # its apostrophes come with a note


@pytest.fixture(autouse=True)
def inputs(dissim):
    dissim.write("data.csv", "name,x\n=a,0\nb,1\n")
    dissim.write("schema.yaml", "id: name\ncolumns: {x: numeric}\nchecks: [duplicates]")


@pytest.fixture
def log():
    """A file with a line in it, open as `3>> log` leaves it."""
    with Path("log").open("ab", buffering=0) as file:
        os.set_inheritable(file.fileno(), True)
        file.write(b"before\n")
        yield file.fileno()


def shell(line, *arguments):
    """In the line, "$@" stands for dissim with these arguments."""
    command = ["sh", "-c", line, "sh", *COMMAND, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("out", "line"),
    [
        ("/dev/stdout", 'echo before > log; "$@" >> log; echo after >> log'),
        ("/dev/stderr", '{ echo before >&2; "$@" -q; echo after >&2; } 2> log'),
    ],
)
def test_a_redirected_stream_is_added_to(out, line):
    shell(line, "compute", *JOB, "-o", out)
    assert Path("log").read_text() == f"before\n{MATRIX}after\n"


@pytest.mark.parametrize("name", ["/dev/fd/{}", "/proc/self/fd/{}", "link"])
def test_any_name_of_a_descriptor_is_added_to(dissim, log, name):
    Path("link").symlink_to(f"/dev/fd/{log}")
    dissim("compute", *JOB, "-o", name.format(log))
    assert Path("log").read_text() == f"before\n{MATRIX}"
    assert dissim.files() == ["data.csv", "link", "log", "schema.yaml"]


def test_a_descriptor_of_another_process_is_added_to(dissim, log):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=log) as other:
        dissim("compute", *JOB, "-o", f"/proc/{other.pid}/fd/1")
    assert Path("log").read_text() == f"before\n{MATRIX}"


@pytest.mark.parametrize("name", ["npz", "parquet"])
def test_binary_formats_are_whole_when_appended(dissim, log, name):
    dissim("neighbors", *JOB, "-o", f"/dev/fd/{log}", "--format", name)
    written = io.BytesIO(Path("log").read_bytes().removeprefix(b"before\n"))
    if name == "npz":
        assert load_npz(written).toarray().tolist() == [[0, 1], [1, 0]]
    else:
        assert pd.read_parquet(written)["neighbor"].tolist() == ["b", "=a"]


def test_a_descriptor_that_the_shell_did_not_open_is_refused(dissim):
    with Path("private").open("wb") as private:
        for number in (private.fileno(), 999):
            said = dissim("compute", *JOB, "-o", f"/dev/fd/{number}", exit_code=3).stderr
            assert f"file descriptor {number} is closed" in said
    assert Path("private").read_bytes() == b""


def test_two_outputs_cannot_share_standard_output(dissim):
    said = dissim("compute", *JOB, "-o", "-", "--summary", "/dev/stdout", exit_code=2).stderr
    assert "only one output can go to standard output" in said


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_notes_with_nowhere_to_go_are_dropped(redirection):
    done = shell(f'"$@" {redirection}', "compute", *JOB, "-o", "-")
    assert (done.returncode, done.stdout) == (0, MATRIX)


@pytest.mark.parametrize(
    ("redirection", "arguments", "code", "words"),
    [
        (">&-", ["check", *JOB], 0, ""),
        ("<&- >&- 2>&-", ["check", *JOB, "--json"], 0, ""),
        (">&-", ["compute", *JOB, "-o", "-"], 3, "standard output is closed"),
        (">/dev/full", ["--version"], 3, "No space left"),
        ("<&-", ["init", "-"], 2, "no rows"),
        ("2>/dev/full", ["init", "absent.csv"], 2, ""),
        ("< data.csv", ["compute", "-", *JOB[1:], "-o", "data.csv"], 2, "one of the inputs"),
    ],
)
def test_exit_codes(redirection, arguments, code, words):
    done = shell(f'"$@" {redirection}', *arguments)
    assert done.returncode == code
    assert words in done.stderr
    assert "Traceback" not in done.stderr
