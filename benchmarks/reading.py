"""Reading, whole process"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import data
from benchmarks.harness import Race, dissim, save, script

LONG = {
    "id": "site",
    "measure": "bray_curtis",
    "long": {"column": "species", "value": "count"},
    **data.NUMBERS,
}
READ_LONG = """
from dissim_cli.errors import Notes
from dissim_cli.jobs.dataset import read_dataset
from dissim_cli.schema.model import load_schema
read_dataset("long.csv", load_schema("long.yaml"), Notes())
"""


def species_list(sites=10_000, species=50_000, each=500):
    random = np.random.default_rng(0)
    found = np.concatenate([random.choice(species, each, replace=False) for _ in range(sites)])
    return pd.DataFrame(
        {
            "site": np.char.add("sample_", np.arange(sites).astype(str)).repeat(each),
            "species": np.char.add("otu_", np.arange(species).astype(str))[found],
            "count": random.geometric(0.05, len(found)),
        }
    )


def run():
    race, timings = Race(), []
    for rows in (100_000, 1_000_000):
        frame = data.mixed(rows)
        timings.append(dissim("describe", *save(frame, data.MIXED), most=3))
        growth = f": {timings[-1].seconds / timings[0].seconds:.1f} times the time" * (
            len(timings) > 1
        )
        peer = script("import pandas; pandas.read_csv('data.csv')", most=3)
        race.add(
            f"`describe`, {rows:,} x 20{growth}", timings[-1], {"`pandas.read_csv` alone": peer}
        )

    part = frame[:100_000]
    others = {
        "data.parquet": (frame.to_parquet, "read_parquet('data.parquet')", 1_000_000),
        "commas.csv": (
            lambda name: part.to_csv(name, index=False, sep=";", decimal=","),
            "read_csv('commas.csv', sep=';', decimal=',')",
            100_000,
        ),
        "ragged.csv": (
            lambda name: Path(name).write_text(part.to_csv(index=False).replace(",\n", "\n")),
            "read_csv('ragged.csv')",
            100_000,
        ),
        "data.xlsx": (
            lambda name: frame[:10_000].to_excel(name, index=False),
            "read_excel('data.xlsx')",
            10_000,
        ),
    }
    for name, (write, reader, rows) in others.items():
        write(name)
        peer = script(f"import pandas; pandas.{reader}", most=3)
        race.add(
            f"`describe`, {rows:,} x 20, {name}",
            dissim("describe", name, "-s", "data.yaml", most=3),
            {"pandas, reading alone": peer},
        )

    save(species_list(), LONG, "long")
    race.add(
        "5 million lines of 10,000 x 50,000, read and parsed",
        script(READ_LONG, most=3),
        {"`pandas.read_csv` alone": script("import pandas; pandas.read_csv('long.csv')", most=3)},
    )
