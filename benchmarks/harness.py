"""Timing calls and processes, and printing the results."""

import gc
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from dissim_cli.compiled.processor import PROCESSOR
from dissim_cli.engine.machine import usable_cores
from dissim_cli.text import size

CORES = usable_cores()
DISSIM = str(Path(sys.executable).with_name("dissim"))
_ENOUGH_SECONDS = 8

# A small parent, since a child's peak memory starts from its parent's.
_LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - started, usage.ru_maxrss * 1024, os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    memory: float | None = None
    """A process's peak, or what a call adds to this one's."""

    def __str__(self):
        return f"{self.seconds:.3g} s"


def best_of(measure, most=5):
    """The fastest of up to `most` runs. A long one is not repeated."""
    timings = [measure()]
    if most > 1 and timings[0].memory and timings[0].memory > 2e9:
        timings = [measure()]  # a virtual machine is slow to hand over so much the first time
    while len(timings) < most and sum(t.seconds for t in timings) < _ENOUGH_SECONDS:
        timings.append(measure())
    return min(timings, key=lambda timing: timing.seconds)


def _status(key):
    return 1024 * int(re.search(rf"{key}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def call(function, most=5):
    def measure():
        gc.collect()
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        before, started = _status("VmRSS"), time.perf_counter()
        result = function()
        timing = Timing(time.perf_counter() - started, _status("VmHWM") - before)
        del result
        return timing

    return best_of(measure, most)


def process(*command, most=5, before=lambda: None, environment=None):
    def measure():
        before()
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)],
            capture_output=True,
            text=True,
            env=os.environ | (environment or {}),
        )
        seconds, memory, code = map(float, done.stdout.split())
        if code not in (0, 1):
            raise RuntimeError(f"{command} failed: {done.stderr}")
        return Timing(seconds, memory)

    return best_of(measure, most)


def dissim(*arguments, out=None, **settings):
    """The whole process. Each run starts with no earlier output to replace."""
    options = ["-o", out] if out else []
    return process(DISSIM, *arguments, *options, before=lambda: remove(out), **settings)


def remove(path):
    if path and Path(path).is_dir():
        shutil.rmtree(path)
    elif path:
        Path(path).unlink(missing_ok=True)


def script(code, **settings):
    return process(sys.executable, "-c", code, **settings)


def r_process(code, **settings):
    return process("Rscript", "-e", code, **settings) if shutil.which("Rscript") else None


def r_call(setup, expression):
    """The expression's own time, as R measures it."""
    if not shutil.which("Rscript"):
        return None
    code = f'{setup}; cat(system.time({expression})[["elapsed"]])'
    return best_of(
        lambda: Timing(
            float(subprocess.run(["Rscript", "-e", code], capture_output=True, check=True).stdout)
        ),
        2,
    )


def save(frame, schema, name="data"):
    frame.to_csv(f"{name}.csv", index=False)
    Path(f"{name}.yaml").write_text(json.dumps(schema))
    return f"{name}.csv", "-s", f"{name}.yaml"


@cache
def memory_bandwidth():
    """Bytes a second at which all cores fill a new array, as any matrix must be filled."""

    def fill():
        with ThreadPoolExecutor(CORES) as pool:
            return list(pool.map(lambda part: part.fill(1), np.array_split(np.empty(10**8), CORES)))

    return 8e8 / call(fill).seconds


@cache
def write_bandwidth():
    """Bytes a second at which one thread writes a new file, with no sync."""

    def write():
        started = time.perf_counter()
        with Path("probe").open("wb") as file:
            for _ in range(200):
                file.write(block)
        seconds = time.perf_counter() - started
        remove("probe")
        return Timing(seconds)

    block = np.ones(10**6)
    return 1.6e9 / best_of(write).seconds


def _cells(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


class Table:
    """Rows are printed as they are measured."""

    def __init__(self, *headers):
        print()
        _cells(*headers)
        print("|" + "---|" * len(headers))

    def add(self, *cells):
        _cells(*cells)


class Race(Table):
    def __init__(self):
        super().__init__("Job", "dissim", "Fastest peer", "Ratio", "Target", "Memory", "Bandwidth")

    def add(self, job, ours, peers=None, target=None, filled=0, written=0):
        """`peers` are timings by name, None where one cannot run. Of the rest, the best counts."""
        ran = {name: timing for name, timing in (peers or {}).items() if timing}
        peer = ratio = verdict = share = ""
        if ran:
            name = min(ran, key=lambda name: ran[name].seconds)
            times = ran[name].seconds / ours.seconds
            peer, ratio = f"{name}, {ran[name]}", f"{times:.3g}" if times < 100 else f"{times:,.0f}"
            verdict = f"{target:g}{'' if times >= target else ', **missed**'}" if target else ""
        elif peers:
            peer = "not installed"
        if filled or written:
            rate = filled / memory_bandwidth() if filled else written / write_bandwidth()
            share = f"{rate / ours.seconds:.0%} of {'memory' if filled else 'write'}"
        _cells(
            job,
            ours,
            peer,
            ratio,
            verdict,
            size(ours.memory) if (ours.memory or 0) > 1e6 else "",
            share,
        )


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()}, {CORES} cores, "
        f"vectors of {PROCESSOR.vector_floats} floats, Python "
        f"{platform.python_version()}. "
        f"Filling new memory: {size(memory_bandwidth())}/s. Writing a file: "
        f"{size(write_bandwidth())}/s."
    )
