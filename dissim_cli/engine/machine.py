"""What this process may use of the machine, inside a container or a batch job too.

Control groups are read here because no library follows a process into its own group, where SLURM
and systemd set their limits: psutil reads none, and loky and Dask only the topmost.
"""

import math
import os
from functools import cache
from pathlib import Path

from dissim_cli.errors import MachineError, Problem
from dissim_cli.text import size

_MEMBERSHIPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, _cpu_quota()))


@cache
def usable_memory() -> float:
    import psutil

    limits = [
        limit
        for group in _control_groups("memory")
        for limit in _numbers(group / "memory.max", group / "memory.limit_in_bytes")
    ]
    return min([float(psutil.virtual_memory().total), *limits])


def require_memory(needed: float, what: str, *cheaper: str) -> None:
    if needed > (memory := usable_memory()):
        message = f"{what} needs {size(needed)} of memory, and this machine has {size(memory)}."
        raise MachineError(Problem(message, fixes=cheaper))


@cache
def _cpu_quota() -> float:
    """In cores. A group with no quota has "max" or -1 for it, which leaves only the period."""
    cores = math.inf
    for group in _control_groups("cpu"):
        match _numbers(group / "cpu.max", group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"):
            case [quota, period]:
                cores = min(cores, quota / period)
    return cores


def _control_groups(controller: str) -> list[Path]:
    """The folders of this process's group and of those above it, whose limits all apply."""
    folders = []
    for line in _read(_MEMBERSHIPS).splitlines():
        _, controllers, name = line.split(":", 2)
        # Version 1 has a tree for each controller. Version 2 has one, and names no controller.
        if not controllers or controller in controllers.split(","):
            tree, group = _GROUPS / (controllers and controller), Path(name.lstrip("/"))
            folders += [tree / level for level in (group, *group.parents)]
    return folders


def _numbers(*files: Path) -> list[int]:
    return [int(word) for file in files for word in _read(file).split() if word.isdecimal()]


def _read(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""
