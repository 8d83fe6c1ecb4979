"""Reads the manual's code blocks, and runs them as a reader would.

| Block                       | What happens                                                  |
|-----------------------------|---------------------------------------------------------------|
| sh, python, r               | It runs. Python with no import goes on from the block before  |
| text                        | It must be what the last block printed; `...` skips lines     |
| yaml, right below a command | The same                                                      |
| yaml title="FILE"           | It is saved as FILE, as the page asks the reader to do        |
| console, py                 | Nothing: it needs a clone, a cluster or the reader's files    |
"""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}
COMMANDS = ("sh", "python", "r")
_FENCE = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```\n', re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    code: str
    file: str | None
    is_output: bool


def blocks(page):
    text, found, end_of_command = page.read_text("utf-8"), [], None
    for fence in _FENCE.finditer(text):
        language, file, code = fence.groups()
        below_command = end_of_command == fence.start() - 1
        is_output = language == "text" or (language == "yaml" and below_command and not file)
        found.append(Block(language, code, file, is_output))
        end_of_command = fence.end() if language in COMMANDS else None
    return found


def shows(shown, printed):
    """Whether a page's lines are the printed ones. A line of `...` stands for one or more."""
    lines = [r"(?:.*\n)+" if s == "..." else re.escape(s) + r" *\n" for s in shown.splitlines()]
    return bool(re.fullmatch("".join(lines), printed))


def run(*command, **settings):
    return subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, **settings)


class Reader:
    """Runs one page's blocks. dissim and Python run in this process, which spares their start-up."""

    def __init__(self, dissim):
        self._dissim, self._names = dissim, {}

    def run(self, block):
        """What a terminal would show, or None if R is not installed."""
        if block.language == "sh":
            lines = block.code.replace("\\\n", " ").splitlines()
            printed = "".join(self._shell(line) for line in lines if line)
            return re.sub(r"(?m)^compiling the loops .*\n", "", printed)  # only a first run says it
        if block.language == "python":
            return self._python(block.code)
        return _succeed("Rscript", "-e", block.code) if shutil.which("Rscript") else None

    def _shell(self, line):
        if not (call := re.fullmatch(r"dissim ([^|>#]*)(.*)", line)):
            return _succeed("sh", "-ec", line)
        arguments, rest = shlex.split(call[1]), call[2]
        done = self._dissim(*arguments, exit_code=(1, 2) if rest.startswith("||") else 0)
        if not rest:
            return done.output
        # The rest of the line, such as a pipe, gets the command's output and exit code.
        replay = f"(cat; exit {done.exit_code}) {rest}"
        return done.stderr + _succeed("sh", "-ec", replay, input=done.stdout)

    def _python(self, code):
        if re.search(r"(?m)^(from|import) ", code):
            self._names = {}
        with redirect_stdout(io.StringIO()) as printed:
            exec(code, self._names)
        return printed.getvalue()


def _succeed(*command, **settings):
    done = run(*command, **settings)
    assert done.returncode == 0, command[-1] + done.stderr
    return done.stderr + done.stdout
