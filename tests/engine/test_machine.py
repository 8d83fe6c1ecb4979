import os

import psutil
import pytest

from dissim_cli.engine import machine
from dissim_cli.errors import MachineError

NO_LIMIT_V1 = 9223372036854771712
JOB = "system.slice/slurmstepd.scope/job_7"
LAYOUTS = {
    "a container, version 2": ("0::/", {"cpu.max": "250000 100000", "memory.max": 10**6}),
    "a SLURM job, version 2": (
        f"0::/{JOB}/step_0",
        {
            "system.slice/cpu.max": "800000 100000",
            "system.slice/memory.max": 10**7,
            f"{JOB}/cpu.max": "300000 100000",
            f"{JOB}/memory.max": 10**6,
            f"{JOB}/step_0/cpu.max": "max 100000",
            f"{JOB}/step_0/memory.max": "max",
        },
    ),
    "a container, version 1, whose own group is mounted as the top": (
        "5:memory:/docker/ab12\n3:cpu,cpuacct:/docker/ab12\n0::/",
        {
            "cpu/cpu.cfs_quota_us": 150000,
            "cpu/cpu.cfs_period_us": 50000,
            "memory/memory.limit_in_bytes": 10**6,
        },
    ),
    "a SLURM job, version 1": (
        "5:memory:/slurm/job_7/step_0\n4:cpuset:/other\n3:cpuacct,cpu:/slurm/job:7",
        {
            "cpu/cpu.cfs_quota_us": -1,
            "cpu/cpu.cfs_period_us": 100000,
            "cpu/other/cpu.cfs_quota_us": 100000,
            "cpu/other/cpu.cfs_period_us": 100000,
            "cpu/slurm/job:7/cpu.cfs_quota_us": 300000,
            "cpu/slurm/job:7/cpu.cfs_period_us": 100000,
            "memory/memory.limit_in_bytes": NO_LIMIT_V1,
            "memory/slurm/job_7/memory.limit_in_bytes": 10**6,
            "memory/slurm/job_7/step_0/memory.limit_in_bytes": NO_LIMIT_V1,
        },
    ),
}


@pytest.fixture(autouse=True)
def a_machine_of_64_cores(tmp_path, monkeypatch):
    def forget():
        machine.usable_memory.cache_clear()
        machine._cpu_quota.cache_clear()

    monkeypatch.setattr(machine, "_MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    forget()
    yield
    forget()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_tightest_limit_of_the_control_groups_holds(tmp_path, layout):
    memberships, files = LAYOUTS[layout]
    for name, contents in (files | {"memberships": memberships}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{contents}\n")
    assert (machine.usable_cores(), machine.usable_memory()) == (3, 10**6)
    machine.require_memory(10**6, "this")
    with pytest.raises(MachineError, match="needs 2 MB of memory, and this machine has 1 MB"):
        machine.require_memory(2 * 10**6, "this")


def test_with_no_control_groups_the_whole_machine_is_usable():
    assert (machine.usable_cores(), machine.usable_memory()) == (64, psutil.virtual_memory().total)
