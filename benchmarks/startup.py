"""Small jobs: 300 rows, whole process"""

from benchmarks import data
from benchmarks.harness import DISSIM, Race, dissim, process, r_process, remove, save, script

_GOWER = """
import gower, pandas
frame = pandas.read_csv("data.csv")
is_label = [name.startswith("c") for name in frame]
gower.gower_matrix(frame.astype({name: object for name in frame.columns[is_label]}), cat_features=is_label)
"""


def run():
    race, job = Race(), ("compute", *save(data.mixed(300), data.MIXED))
    warm = dissim(*job, out="m.csv", most=15)
    race.add("To CSV, with the summary", warm, {"pandas and gower": script(_GOWER, most=15)}, 0.8)
    in_r = f'{data.DAISY_IN_R}; write.csv(as.matrix(d), "r.csv")'
    race.add("The same", warm, {"Rscript and daisy": r_process(in_r, most=15)}, 0.6)
    cold = process(
        DISSIM,
        *job,
        "-o",
        "m.csv",
        before=lambda: remove("cache"),
        environment={"NUMBA_CACHE_DIR": "cache"},
    )
    race.add("The first run after installing", cold, {"a warm run": warm}, 0.25)
    race.add("`--version`", dissim("--version"))
    race.add("`--help`", dissim("--help"))
