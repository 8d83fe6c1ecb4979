"""The main job: Gower on 20 mixed columns with missing cells"""

from benchmarks import data
from benchmarks.harness import CORES, Race, call, dissim, r_process, remove, save, size
from dissim_cli import matrix


def run():
    race, files = Race(), save(data.mixed(20_000), data.MIXED)
    dissim(
        "compute", *files, "--layout", "condensed", out="m.npy", most=1
    )  # warms the kernel cache
    ours = dissim("compute", *files, "--layout", "condensed", "--no-sync", out="m.npy")
    remove("m.npy")
    theirs = r_process(f'{data.DAISY_IN_R}; writeBin(c(d), "m.bin")', most=1)
    remove("m.bin")
    peer = f"daisy ({size(theirs.memory)})" if theirs else "daisy"
    race.add(
        "20,000 rows, CSV to condensed float64 and summary, `--no-sync`, whole process",
        ours,
        {peer: theirs},
        50,
        written=8 * data.pairs(20_000),
    )
    small = dissim("compute", *files, "--layout", "condensed", "--dtype", "float32", out="m.npy")

    files = save(data.mixed(60_000), data.MIXED)
    large = dissim(
        "compute", *files, "--layout", "condensed", "--dtype", "float32", out="m.npy", most=3
    )
    remove("m.npy")
    for rows, timing in ((20_000, small), (60_000, large)):
        per_pair = timing.seconds / data.pairs(rows) * 1e9
        race.add(
            f"{rows:,} rows to float32: {per_pair:.2f} ns a pair",
            timing,
            written=4 * data.pairs(rows),
        )
    files = save(data.mixed(150_000), data.MIXED)
    one, every = (
        dissim("compute", *files, "--summary", "s.json", "--threads", count, most=2)
        for count in (1, CORES)
    )
    race.add(
        f"150,000 rows, summary alone, {CORES} threads", every, {"one thread": one}, 0.9 * CORES
    )

    frame = data.mixed(10_000)
    condensed = call(lambda: matrix(frame, data.MIXED, layout="condensed"))
    race.add(
        "10,000 rows in Python, condensed",
        condensed,
        {"daisy": data.daisy(frame)},
        100,
        filled=8 * data.pairs(10_000),
    )
    square = call(lambda: matrix(frame, data.MIXED))
    for how, coded in (("from the DataFrame", False), ("from floats coded beforehand", True)):
        peer = {f"gower-exp {how}": data.gower_exp(frame, coded=coded)}
        race.add("10,000 rows in Python, square", square, peer, 100, filled=8e8)
