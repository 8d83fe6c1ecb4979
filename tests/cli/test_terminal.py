import contextlib
import importlib.util
import os
import re
import subprocess
import sys

import pytest

from tests.conftest import COMMAND, PENGUINS

HEAVY = {"numpy", "pandas", "pyarrow", "numba"}
COMPLETING = {
    "_DISSIM_COMPLETE": "complete_bash",
    "COMP_WORDS": "dissim compute --measure jacc",
    "COMP_CWORD": "3",
}


def in_a_terminal(*arguments):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    environment, shown = os.environ | {"TERM": "xterm", "COLUMNS": "100", "PYTHONUTF8": "1"}, b""
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        with contextlib.suppress(OSError):  # how a closed terminal reads on Linux
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def imports_of(*arguments, **environment):
    command = [sys.executable, "-X", "importtime", "-m", "dissim_cli", *arguments]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, check=True
    )
    return done.stdout, set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))


@pytest.mark.parametrize(
    ("arguments", "environment", "expected"),
    [
        (["--help"], {}, "compute"),
        (["--version"], {}, "dissim 0."),
        (["compute", "--help"], {}, "parquet"),
        (["measures"], {}, "gower"),
        ([], COMPLETING, "jaccard_3w"),
    ],
)
def test_help_and_completion_import_nothing_heavy(arguments, environment, expected):
    shown, imported = imports_of(*arguments, **environment)
    assert expected in shown
    assert "typer" in imported
    assert not imported & HEAVY


@pytest.mark.parametrize("arguments", [("init", PENGUINS[0]), ("describe", *PENGUINS)])
def test_a_command_that_compares_no_rows_does_without_numba(arguments):
    assert imports_of(*arguments)[1] & {"numpy", "numba"} == {"numpy"}


@pytest.mark.parametrize("command", ["compute", "neighbors"])
def test_loops_that_are_compiled_already_run_without_numba(tmp_path, command):
    arguments = command, *PENGUINS, "-o", tmp_path / "out.csv"
    imports_of(*arguments)
    assert imports_of(*arguments)[1] & HEAVY == {"numpy", "pyarrow"}


def test_a_plain_run_does_without_pandas_and_rich(dissim):
    assert imports_of("compute", *PENGUINS, "-o", "m.csv")[1] & {"numpy", "pandas", "rich"} == {
        "numpy"
    }


def test_a_terminal_gets_a_histogram_and_a_pipe_plain_lines(dissim):
    assert "█" in in_a_terminal("compute", *PENGUINS, "-o", "m.npy")
    piped = dissim("compute", *PENGUINS, "-o", "m.npy").stdout
    assert "344 rows, 58,996 pairs" in piped
    assert piped.isascii()
    assert "\x1b" not in piped
    assert dissim("compute", *PENGUINS, "-o", "m.npy", "--quiet").output == ""


def test_a_small_matrix_is_shown_and_its_ids_stay_text(dissim):
    dissim.write("data.csv", "name,x\n[red]a[/red],0\n\x1b]0;b\x07,1\n:smile:,3\n")
    shown = in_a_terminal(
        "compute",
        "data.csv",
        "-s",
        dissim.write("s.yaml", "id: name\ncolumns: {x: numeric}"),
        "-o",
        "m.npy",
    )
    assert all(text in shown for text in ("[red]a[/red]", r"\x1b]0;b\x07", ":smile:", "0.3333"))
    assert "\x07" not in shown


def test_a_table_that_is_printed_to_a_terminal_stays_text(dissim):
    data = dissim.write("data.csv", "name,x\na\x1b[2J,0\nb\x9b,1\n")
    schema = dissim.write("schema.yaml", {"id": "name", "columns": {"x": "numeric"}})
    arguments = "compute", data, "-s", schema, "--layout", "pairs", "-o", "-"
    assert in_a_terminal(*arguments).splitlines()[-1] == r"a\x1b[2J,b\x9b,1.0"
    assert "a\x1b[2J,b\x9b,1.0" in dissim(*arguments).stdout


def test_long_work_shows_the_time_left(dissim, monkeypatch, capsys):
    from dissim_cli.cli import session

    monkeypatch.setattr(session, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with session._progress("comparing", 100) as advance:
        advance(25)
    assert re.search("comparing.*25%.*left", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        (["cluster", "-o", "c.csv"], "analysis"),
        (["embed", "-o", "e.csv"], "analysis"),
        (["report", "-o", "r.html"], "analysis"),
        (["delta", "fit", "--target", "sex", "-o", "m.json"], "analysis"),
        (["compute", "-o", "m.zarr"], "distributed"),
        (["check", "--scheduler", "127.0.0.1:1"], "distributed"),
    ],
)
def test_a_missing_extra_says_what_to_install(dissim, monkeypatch, arguments, extra):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    schema = dissim.write("s.yaml", PENGUINS[2].read_text() + "checks: [duplicates]")
    assert (
        f'pip install ".[{extra}]"'
        in dissim(*arguments, PENGUINS[0], "-s", schema, exit_code=2).stderr
    )


@pytest.mark.parametrize(("arguments", "code"), [(["--version"], 0), (["measures", "nothing"], 2)])
def test_the_scripts_quick_exit_keeps_its_code_and_later_output(arguments, code):
    program = "from dissim_cli.cli.main import main\ntry: main()\nfinally: print('after', end='')"
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(command, capture_output=True, env=buffered)
    assert (done.returncode, done.stdout[-5:]) == (code, b"after")
