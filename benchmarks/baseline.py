"""Timing another checkout of dissim, which DISSIM_BASELINE names, such as the last release."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import Timing, process

FOLDER = os.environ.get("DISSIM_BASELINE")
NAME = "dissim 0.1"

_TIMING = """
import pickle, time
prepare, arguments, runs = pickle.load(open("baseline.pickle", "rb"))
exec(prepare)
times = []
for _ in range(runs):
    started = time.perf_counter()
    job()
    times.append(time.perf_counter() - started)
print(min(times))
"""
_CALL = """
import dissim_cli
name, positional, options = arguments
job = lambda: getattr(dissim_cli, name)(*positional, **options)
"""


def _timed(environment):
    command = [sys.executable, "-c", _TIMING]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return float(done.stdout)


def in_turn(prepare, arguments, runs=6, turns=2):
    """This version's timing and the other's, each in processes of its own, turn by turn.

    `prepare` is code that defines `job` from `arguments`.
    """
    Path("baseline.pickle").write_bytes(pickle.dumps((prepare, arguments, runs)))
    times = [(_timed({}), FOLDER and _timed({"PYTHONPATH": FOLDER})) for _ in range(turns)]
    ours, theirs = zip(*times, strict=True)
    return Timing(min(ours)), FOLDER and Timing(min(theirs))


def calls_in_turn(name, *arguments, runs=6, turns=2, **options):
    """Of one of the Python functions."""
    return in_turn(_CALL, (name, arguments, options), runs, turns)


def call(name, *arguments, runs=4, **options):
    """The other version alone."""
    if not FOLDER:
        return None
    Path("baseline.pickle").write_bytes(pickle.dumps((_CALL, (name, arguments, options), runs)))
    return Timing(_timed({"PYTHONPATH": FOLDER}))


def command(*arguments, **settings):
    """Its whole process."""
    environment = {"PYTHONPATH": FOLDER}
    return FOLDER and process(
        sys.executable, "-m", "dissim_cli", *arguments, environment=environment, **settings
    )
