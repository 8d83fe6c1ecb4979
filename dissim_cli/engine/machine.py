"""What this process may use of the machine, inside a container too."""

import contextlib
import math
import os
from pathlib import Path

from dissim_cli.errors import MachineError, Problem
from dissim_cli.text import size

_CGROUP = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, (_CGROUP / "cpu.max").read_text().split())
        return min(cores or 1, math.ceil(quota / period))
    return cores or 1


def usable_memory() -> float:
    memory = math.inf
    with contextlib.suppress(AttributeError, OSError, ValueError):
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with contextlib.suppress(OSError, ValueError):
        memory = min(memory, int((_CGROUP / "memory.max").read_text()))
    return memory


def require_memory(needed: float, what: str, *cheaper: str) -> None:
    if needed > (memory := usable_memory()):
        message = f"{what} needs {size(needed)} of memory, and this machine has {size(memory)}."
        raise MachineError(Problem(message, fixes=cheaper))
