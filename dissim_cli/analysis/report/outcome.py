"""A column that took no part in the clusters, such as churn, set against them."""

from dataclasses import replace

import numpy as np

from dissim_cli.analysis.report.contrasts import AFFIRMATIVE
from dissim_cli.arrays import Array, Floats, Ints
from dissim_cli.attributes.labels import Labels
from dissim_cli.attributes.types.nominal import Nominal
from dissim_cli.errors import refusal
from dissim_cli.frozen import frozen
from dissim_cli.jobs.annotations import Annotations
from dissim_cli.tables.stripping import stripped
from dissim_cli.text import fold, plural, quote
from dissim_cli.wording import argument

_MOST_LABELS, _MOST_COUNTED_NUMBERS = 7, 5
_SIGNIFICANCE, _RANDOM_TABLES = 0.05, 999


@frozen(eq=False)
class OutcomeChart:
    name: str
    labels: list[str]
    """Those that are drawn: none for a number, and one of two."""
    values: Floats
    """Clusters by labels: shares, or a number's means. NaN where a cluster has no outcome."""
    overall: Floats
    missing: int
    differs: bool
    """Whether the clusters differ by more than chance would make them."""

    @property
    def extremes(self) -> tuple[int, int]:
        """The clusters with the lowest and the highest of a single value."""
        return int(np.nanargmin(self.values[:, 0])), int(np.nanargmax(self.values[:, 0]))

    @property
    def base(self) -> float:
        """Where the bars start: at 0, unless means far from it would all look alike."""
        means = self.values[np.isfinite(self.values)]
        is_far = not self.labels and np.ptp(means) < 0.1 * np.abs(means).max()
        return float(self.overall[0]) if is_far else 0.0

    @property
    def span(self) -> tuple[float, float]:
        """Of the axis."""
        if len(self.labels) > 1:
            return 0, 1
        ends = np.append(self.values, self.base)
        low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
        return low, high if high > low else low + max(abs(low), 1)


@frozen(eq=False)
class OutcomeColumn:
    """It is read before the clusters are found, so that a wrong name is refused at once."""

    name: str
    cells: Labels
    numbers: Floats | None

    @classmethod
    def read(cls, columns: Annotations, name: str) -> "OutcomeColumn":
        asked_by, declared = argument("outcome"), columns.attribute(name)
        cells, numbers = columns.labels(name, asked_by), None
        if not cells.labels:
            raise refusal(f"{asked_by} names {quote(name)}, in which every cell is missing.")
        if len(cells.labels) > _MOST_COUNTED_NUMBERS and isinstance(declared, Nominal | None):
            # An outcome is read as labels, whatever the schema says. Its cells may show otherwise.
            dataset, affixes = columns.dataset, declared.strip if declared else ()
            untyped = dataset and replace(dataset, table=stripped(dataset.table, affixes), runs=[])
            markers = declared.missing if declared and declared.missing else columns.markers
            numbers = replace(columns, dataset=untyped, markers=markers).numbers(name, asked_by)
        return cls(name, cells, numbers)

    def by_cluster(self, clusters: Ints) -> OutcomeChart:
        count, known = int(clusters.max()) + 1, self.cells.codes >= 0
        if self.numbers is not None:
            known = np.isfinite(self.numbers)
        groups, missing = clusters[known], int((~known).sum())
        sizes = np.bincount(groups, minlength=count)[:, None]
        if self.numbers is not None:
            labels, totals = list[str](), np.bincount(groups, self.numbers[known], count)[:, None]
            chance = _chance_of_means(self.numbers[known], groups)
        else:
            labels, codes = _commonest(self.cells)
            cells = np.bincount(groups * len(labels) + codes[known], minlength=count * len(labels))
            totals = cells.reshape(count, -1)
            chance = _chance_of_counts(totals)
            if len(labels) == 2:
                shown = _of_interest(labels, totals.sum(axis=0))
                labels, totals = [labels[shown]], totals[:, [shown]]
        values, overall = totals / np.where(sizes, sizes, np.nan), totals.sum(axis=0) / sizes.sum()
        return OutcomeChart(self.name, labels, values, overall, missing, chance < _SIGNIFICANCE)


def _commonest(cells: Labels) -> tuple[list[str], Ints]:
    """With the rarest labels of many as one."""
    if len(cells.labels) <= _MOST_LABELS + 1:
        return cells.labels, cells.codes
    kept = np.sort(np.argsort(-cells.counts(), kind="stable")[:_MOST_LABELS])
    codes = np.full(len(cells.labels), _MOST_LABELS)
    codes[kept] = np.arange(_MOST_LABELS)
    others = plural(len(cells.labels) - _MOST_LABELS, "other")
    return [*(cells.labels[at] for at in kept), others], cells.recoded(codes)


def _of_interest(labels: list[str], counts: Array) -> int:
    """Of two labels, the one that means yes, or else the rarer."""
    return min((0, 1), key=lambda at: (fold(labels[at]) not in AFFIRMATIVE, counts[at]))


def _chance_of_counts(table: Array) -> float:
    """Pearson's statistic among random tables with the same totals, as counts may be small."""
    from scipy.stats import random_table

    table = table[table.any(axis=1)]
    sizes, totals = table.sum(axis=1), table.sum(axis=0)
    drawn = random_table(sizes, totals, seed=0).rvs(_RANDOM_TABLES)
    statistics = (np.concatenate([table[None], drawn]) ** 2 / np.outer(sizes, totals)).sum((1, 2))
    return float((statistics >= statistics[0] * (1 - 1e-12)).mean())


def _chance_of_means(numbers: Floats, groups: Ints) -> float:
    from scipy.stats import kruskal

    parts = [numbers[groups == group] for group in np.unique(groups)]
    return float(kruskal(*parts).pvalue) if len(parts) > 1 and np.ptp(numbers) else 1.0
