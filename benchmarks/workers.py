"""Two one-thread Dask workers on the same machine, whole process"""

from pathlib import Path

from benchmarks import data
from benchmarks.harness import Race, dissim, remove, save
from benchmarks.writing import bytes_in
from tests.dask_cluster import LocalCluster


def run():
    race = Race()
    with LocalCluster(Path.cwd()) as cluster:
        cluster.add_workers(2)

        def both(job, rows, *options, out=None, target=0.8):
            command = "compute", *save(data.mixed(rows), data.MIXED), *options
            local = dissim(*command, "--threads", 2, out=out, most=1)
            far = dissim(*command, "--scheduler", cluster.address, out=out, most=1)
            race.add(
                f"{rows:,} rows, {job} (memory is the client's)",
                far,
                {"two threads": local},
                target,
                written=out and bytes_in(out),
            )
            remove(out)
            # The table's own share is what a run takes that reads it and computes next to nothing.
            idle = dissim("explain", command[1], 1, 2, *command[2:4], most=1)
            return far.memory, idle.memory

        warming = "compute", *save(data.mixed(9000), data.MIXED), "--scheduler", cluster.address
        dissim(*warming, out="m.zarr", most=1)
        both("summary alone", 270_000, "--summary", "s.json")
        (small, table), (large, larger_table) = (
            both("to float32 Zarr", rows, "--dtype", "float32", out="m.zarr", target=None)
            for rows in (20_000, 63_250)
        )
    growth = (large - (larger_table - table)) / small - 1
    print(
        f"\nAt ten times the pairs, the table aside, the client's memory changes by {growth:+.0%}."
    )
