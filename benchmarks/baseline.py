"""Timing another checkout of dissim, which DISSIM_BASELINE names, such as the last release."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import Timing, process

FOLDER = os.environ.get("DISSIM_BASELINE")
NAME = "dissim 0.1"

_SCRIPT = """
import pickle, sys, time, dissim_cli
name, arguments, options, runs = pickle.load(open("baseline.pickle", "rb"))
times = []
for _ in range(runs):
    started = time.perf_counter()
    getattr(dissim_cli, name)(*arguments, **options)
    times.append(time.perf_counter() - started)
print(min(times))
"""


def call(name, *arguments, runs=4, **options):
    """One of its Python functions."""
    if not FOLDER:
        return None
    Path("baseline.pickle").write_bytes(pickle.dumps((name, arguments, options, runs)))
    environment = os.environ | {"PYTHONPATH": FOLDER}
    done = subprocess.run(
        [sys.executable, "-c", _SCRIPT], env=environment, capture_output=True, check=True
    )
    return Timing(float(done.stdout))


def command(*arguments, **settings):
    """Its whole process."""
    environment = {"PYTHONPATH": FOLDER}
    return FOLDER and process(
        sys.executable, "-m", "dissim_cli", *arguments, environment=environment, **settings
    )
