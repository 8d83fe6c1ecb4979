"""Faults planted in public tables, under the checks that `init --checks` drafts"""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd

import dissim_cli as dissim
from benchmarks import real
from benchmarks.harness import Table

SHARES = (0.01, 0.03, 0.1)
SEEDS, HEALTHY_SPLITS = 20, 100


def load(name):
    """Every column but the ID, which would give a leak away. Adult's weights become thousands,
    so that it has a column to round."""
    frame = real.read(name)
    if name == "adult":
        return frame.assign(fnlwgt=frame["fnlwgt"] / 1000).mask(frame == "?")
    return frame.drop(columns="customerID")


def split(frame, seed):
    """Two random halves, and the schema that is drafted from the first."""
    rows = np.random.default_rng(seed).permutation(len(frame))
    reference, data = (frame.take(half).reset_index(drop=True) for half in np.array_split(rows, 2))
    return reference, data, dissim.draft_schema(reference, checks=True)


class Planter:
    """Each fault changes `count` rows, in a random column that has so many for it to change."""

    def __init__(self, data, reference, share, seed):
        self.data, self.reference, self.count = data, reference, round(share * len(data))
        self.random = np.random.default_rng([seed, self.count])
        self.numbers = [c for c in data.select_dtypes("number") if data[c].nunique() > 2]
        self.labels = list(data.select_dtypes(exclude="number"))

    def _choose(self, eligible):
        """One of some choices, each with a mask of the rows that it can change, and its rows."""
        choices = [choice for choice, rows in eligible.items() if rows.sum() >= self.count]
        choice = choices[self.random.integers(len(choices))]
        rows = self.random.choice(np.flatnonzero(eligible[choice]), self.count, replace=False)
        return choice, self.data.index.isin(rows)

    def _with(self, column, rows, cells):
        return self.data.assign(**{column: self.data[column].mask(rows, cells)})

    def _multiplied(self, factor):
        column, rows = self._choose({c: self.data[c].abs() > 0 for c in self.numbers})
        return self.data.assign(**{column: self.data[column] * np.where(rows, factor, 1)})

    def unit(self):
        return self._multiplied(self.random.choice([1000, 0.001, 2.2046]))

    def sign(self):
        return self._multiplied(-1)

    def new_label(self):
        """Not in a binary column, where a third label stops the run before any check."""
        nominal = [column for column in self.labels if self.data[column].nunique() > 3]
        column, rows = self._choose({c: self.data[c].notna() for c in nominal})
        return self._with(column, rows, "ERROR")

    def turned_label(self):
        counts = {column: self.data[column].value_counts() for column in self.labels}
        common = [(c, label) for c in counts for label in counts[c].index[counts[c] >= self.count]]
        (column, label), rows = self._choose({(c, x): self.data[c] == x for c, x in common})
        return self._with(column, rows, self.random.choice(counts[column].index.drop(label)))

    def blanks(self):
        column, rows = self._choose({c: self.data[c].notna() for c in self.data})
        return self._with(column, rows, np.nan)

    def _swapped(self, columns):
        data = self.data
        (x, y), rows = self._choose(
            {(x, y): data[x] != data[y] for x, y in combinations(columns, 2)}
        )
        return data.assign(
            **{x: np.where(rows, data[y], data[x]), y: np.where(rows, data[x], data[y])}
        )

    def swapped_numbers(self):
        return self._swapped(self.numbers)

    def swapped_labels(self):
        return self._swapped(self.labels)

    def _ending_in(self, table):
        copies = table.sample(self.count, random_state=self.random)
        return pd.concat([self.cut(), copies], ignore_index=True)

    def repeats(self):
        return self._ending_in(self.cut())

    def leaks(self):
        return self._ending_in(self.reference)

    def rounded_leaks(self):
        return self.leaks().round(1)

    def cut(self):
        return self.data[: -self.count]


FAULTS = {
    "A changed unit": Planter.unit,
    "A changed sign": Planter.sign,
    "A new label": Planter.new_label,
    "One label turned into another": Planter.turned_label,
    "Blanked cells": Planter.blanks,
    "Two numeric columns swapped": Planter.swapped_numbers,
    "Two label columns swapped": Planter.swapped_labels,
    "Repeated rows": Planter.repeats,
    "Leaked rows": Planter.leaks,
    "Leaked rows, in a rounded table": Planter.rounded_leaks,
    "A cut file": Planter.cut,
}


def failures(data, schema, reference, seed):
    """The checks that fail. A table that the schema refuses stops the gate too."""
    try:
        verdict = dissim.check(data, schema, reference, seed=seed)
    except dissim.InputError:
        return ["refused"]
    return [outcome.name for outcome in verdict.checks if not outcome.passed]


def run():
    if not real.FOLDER:
        print("\nSet DISSIM_REAL_DATA to run these.")
        return
    frames = {name: load(name) for name in ("adult", "telco")}
    splits = {name: [split(frame, seed) for seed in range(SEEDS)] for name, frame in frames.items()}
    columns = [(name, share) for name in frames for share in SHARES]
    table = Table("Fault", *(f"{name.title()} {share:.0%}" for name, share in columns), "Mostly by")
    totals = Counter()
    for title, plant in FAULTS.items():
        caught, catchers = Counter(), Counter()
        for name, share in columns:
            for seed, (reference, data, schema) in enumerate(splits[name]):
                broken = plant(Planter(data, reference, share, seed))
                failed = failures(broken, schema, reference, seed)
                caught[name, share] += bool(failed)
                catchers.update(dict.fromkeys(failed, 1))
        totals += caught
        often = [
            f"`{kind}`" for kind, count in catchers.most_common() if count >= caught.total() / 3
        ]
        table.add(title, *(caught[column] for column in columns), ", ".join(often))
    table.add("All", *(f"{totals[column] / SEEDS / len(FAULTS):.0%}" for column in columns), "")

    table = Table("Healthy splits", "Runs", "Failed", "By")
    for name, frame in frames.items():
        failed = []
        for seed in range(SEEDS, SEEDS + HEALTHY_SPLITS):
            reference, data, schema = split(frame, seed)
            failed.append(failures(data, schema, reference, seed))
        kinds = sorted({kind for kinds in failed for kind in kinds})
        table.add(name.title(), HEALTHY_SPLITS, sum(map(bool, failed)), ", ".join(kinds))
