"""Keeping rare labels, which may be names or addresses, out of a model that does not need them.

A label that no prototype holds is as far from each as a new label is, so it can be forgotten.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dissim_cli.analysis.prototypes import Prototypes
from dissim_cli.arrays import Ints
from dissim_cli.attributes.labels import KnownLabels
from dissim_cli.blocks.base import Block
from dissim_cli.blocks.labels import Categories, Indicators
from dissim_cli.blocks.sets import Sets
from dissim_cli.blocks.table import EncodedTable
from dissim_cli.frozen import frozen
from dissim_cli.jobs.fitted import FittedMeasure
from dissim_cli.jobs.job import Job

LEAST_ROWS = 5
"""A label that fewer rows hold is rare."""


@frozen(eq=False)
class KeptLabels:
    job: Job
    codes: dict[str, Ints]
    """For each column that may forget labels, the codes of those that it keeps, in rising order."""

    @classmethod
    def of(cls, job: Job, prototypes: Sequence[Prototypes]) -> "KeptLabels":
        codes = {}
        for column in job.left.blocks:
            if _may_forget(job, column):
                held = [
                    part.coding.labels[column.name]
                    if part.coding
                    else _labels(part.rows.column(column.name))
                    for part in prototypes
                ]
                common = np.flatnonzero(np.bincount(_labels(column)) >= LEAST_ROWS)
                codes[column.name] = np.unique(np.concatenate([common, *held]))
        return cls(job, codes)

    def fitted(self) -> FittedMeasure:
        fitted = self.job.fitted
        scales, weights = list(fitted.scales), dict(fitted.weights)
        for at, run in enumerate(fitted.runs):
            if (name := run.names[0]) in self.codes:
                scales[at] = KnownLabels([scales[at].labels[code] for code in self.codes[name]])
                if isinstance(run.attribute.weight, str):  # "levels" would count only those kept
                    weights[name] = self.job.left.column(name).weight
        return replace(fitted, scales=scales, weights=weights)

    def renumbered(self, prototypes: Prototypes) -> Prototypes:
        coding = prototypes.coding
        if coding:
            labels = {name: self._new_codes(name, codes) for name, codes in coding.labels.items()}
            coding = replace(coding, labels=labels)
        rows = EncodedTable(map(self._renumbered, prototypes.rows.blocks))
        return replace(prototypes, rows=rows, coding=coding)

    def _renumbered(self, block: Block) -> Block:
        if isinstance(block, Categories):
            return replace(block, codes=self._new_codes(block.name, block.codes))
        if isinstance(block, Sets):
            items = self._new_codes(block.name, block.bags.items)
            return replace(block, bags=replace(block.bags, items=items))
        return block

    def _new_codes(self, name: str, codes: Ints) -> Ints:
        if name not in self.codes:
            return codes
        return np.where(codes < 0, -1, self.codes[name].searchsorted(codes))


def _may_forget(job: Job, column: Block) -> bool:
    """Not where the number of labels is part of the measure, nor where the schema lists them."""
    if isinstance(column, Sets):
        return job.config.measure.family == "mixed"
    if not isinstance(column, Categories) or isinstance(column, Indicators):
        return False
    is_listed = getattr(job.data.attribute(column.name), "levels", None)
    return job.config.covariance is None and not is_listed


def _labels(column: Block) -> Ints:
    """A code for each time that a row holds a label."""
    if isinstance(column, Sets):
        return column.bags.items
    assert isinstance(column, Categories)
    return column.codes[column.observed]
