"""The other commands on 20 mixed columns, whole process"""

from benchmarks import data
from benchmarks.harness import Race, dissim, r_process, save

_DAISY = f'library(cluster); {data.READ_IN_R}; d <- daisy(x, "gower")'
_CHECKS = ["duplicates", "leaks", "drift", {"outliers": {"beyond": 0.5}}]


def run():
    race, files = Race(), save(data.mixed(5000), data.MIXED)
    peer = r_process(f"{_DAISY}; p <- pam(d, 5, pamonce = 6)", most=2)
    race.add(
        "`cluster -k 5`, 5,000 rows",
        dissim("cluster", *files, "-k", 5, out="c.csv"),
        {"daisy and pam": peer},
        2,
    )
    peer = r_process(f'{_DAISY}; p <- cutree(hclust(d, "average"), 5)', most=2)
    race.add(
        "`cluster -k 5 --method average`",
        dissim("cluster", *files, "-k", 5, "--method", "average", out="c.csv"),
        {"daisy and hclust": peer},
        2,
    )
    for method in ("kmeans", "kprototypes"):
        race.add(
            f"`cluster -k 5 --method {method}`",
            dissim("cluster", *files, "-k", 5, "--method", method, out="c.csv", most=2),
        )
    race.add("`cluster`, choosing k", dissim("cluster", *files, out="c.csv", most=2))

    frame = data.mixed(2000)
    files = save(frame, data.MIXED)
    race.add(
        "`embed`, 2,000 rows",
        dissim("embed", *files, out="e.csv"),
        {"daisy and cmdscale": r_process(f"{_DAISY}; p <- cmdscale(d)", most=1)},
        2,
    )
    files = save(frame.assign(y=frame["x0"] > 0), data.MIXED)
    race.add(
        "`delta fit`, 2,000 rows",
        dissim("delta", "fit", *files, "--target", "y", out="model.json", most=1),
    )

    files = save(data.mixed(20_000), data.MIXED | {"checks": _CHECKS})
    reference = save(data.mixed(20_000, seed=1), {}, "reference")[0]
    race.add(
        "`delta predict`, 20,000 rows",
        dissim("delta", "predict", files[0], "--model", "model.json", out="p.csv"),
    )
    race.add("`explain`, 20,000 rows", dissim("explain", files[0], 1, 2, *files[1:]))
    race.add(
        "`check` of 20,000 rows against 20,000: duplicates, leaks, drift, outliers",
        dissim("check", *files, "--against", reference, most=2),
    )
    race.add("`embed`, 20,000 rows", dissim("embed", *files, out="e.csv", most=2))
    race.add("`report`, 20,000 rows", dissim("report", *files, out="r.html", most=2))
    race.add(
        "`cluster -k 5`, 200,000 rows",
        dissim("cluster", *save(data.mixed(200_000), data.MIXED), "-k", 5, out="c.csv", most=1),
    )
