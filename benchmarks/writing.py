"""Writing 5,000 rows' matrix, whole process"""

from pathlib import Path

import polars

from benchmarks import data
from benchmarks.harness import Race, call, dissim, remove, save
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
