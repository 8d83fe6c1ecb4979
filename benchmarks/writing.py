"""Writing 5,000 rows' matrix in each format, and syncing 1.6 GB"""

import os
from pathlib import Path

import polars

from benchmarks import data
from benchmarks.harness import DISSIM, Race, Table, call, dissim, process, remove, save
from dissim_cli import matrix
from dissim_cli.engine.passes import Engine
from dissim_cli.errors import Notes
from dissim_cli.jobs.compute import Outputs, compute
from dissim_cli.jobs.job import Inputs
from dissim_cli.output.formats import MATRIX_FORMATS


def bytes_in(path):
    return sum(
        file.stat().st_size for file in [Path(path), *Path(path).rglob("*")] if file.is_file()
    )


def run():
    formats()
    syncing()


def syncing(rows=14_142):
    """A synced run beside the longer of its two parts: an unsynced run, and the disk's own time."""
    job = "compute", *save(data.mixed(rows), data.MIXED)
    # Start-up, reading and encoding are those of a run on the same table with next to no pairs.
    save(data.mixed(2), data.MIXED, "two")
    idle = dissim("compute", "two.csv", *job[2:], "--against", job[1], "--no-sync", out="idle.npy")
    table = Table("1.6 GB matrix", "Synced", "`--no-sync`", "`dd conv=fsync`", "Ratio", "Target")
    for out, replacing in (("m.npy", False), ("m.npy", True), ("m.zarr", False)):

        def prepare(out=out, replacing=replacing):
            remove("dd.bin")
            if not replacing:
                remove(out)
            os.sync()

        ours = DISSIM, *job, "-o", out
        dd = "dd", "if=/dev/zero", "of=dd.bin", "bs=8000000", "count=200", "conv=fsync"
        process(*ours, most=1)  # leaves an output to replace
        synced, unsynced = (
            process(*ours, *options, before=prepare).seconds - idle.seconds
            for options in ([], ["--no-sync"])
        )
        disk = process(*dd, before=prepare).seconds
        ratio = synced / max(unsynced, disk)
        table.add(
            f"{Path(out).suffix}, {'replacing one' if replacing else 'under a new name'}",
            *(f"{seconds:.2f} s" for seconds in (synced, unsynced, disk)),
            f"{ratio:.2f}",
            "at most 1.3" + ", **missed**" * bool(ratio > 1.3),
        )
        remove(out), remove("dd.bin")


def formats():
    race, frame = Race(), data.mixed(5000)
    numbers = polars.DataFrame(matrix(frame, data.MIXED).values)
    theirs = call(lambda: (remove("p.csv"), numbers.write_csv("p.csv")))
    outputs = Outputs(Path("m.csv"), no_summary=True)
    ours = call(
        lambda: (remove("m.csv"), compute(Inputs(frame, data.MIXED), outputs, Engine(), Notes()))
    )
    race.add(
        "Square CSV in one process, computing included",
        ours,
        {"Polars, writing alone": theirs},
        1,
        written=bytes_in("m.csv"),
    )

    files = save(frame, data.MIXED)
    for name, *options in [
        *([name] for name in MATRIX_FORMATS),
        ["csv", "--layout", "pairs"],
        ["csv", "--digits", "4"],
    ]:
        timing = dissim("compute", *files, *options, out=f"m.{name}", most=3)
        race.add(" ".join([f".{name}", *options]), timing, written=bytes_in(f"m.{name}"))
        remove(f"m.{name}")
