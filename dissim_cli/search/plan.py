"""What the scan and the tree have in common: tasks of some rows each, and joining their results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any

import numpy as np

from dissim_cli.arrays import Floats, Ints
from dissim_cli.engine.passes import Executor
from dissim_cli.engine.regions import Region
from dissim_cli.search.keeping import Kept, best_as_found
from dissim_cli.search.request import Found, join

Advance = Callable[[int], None]
Task = Callable[[Region], list[Any]]
"""A region's rows count along the task's queries. It gives one `Result`."""
Result = Found | tuple[Floats, Floats]
"""Links in no order, or else each query's k best values and rows, from the nearest."""


class Plan(ABC):
    """One way to carry out a search."""

    def __init__(self, k: int, limit: float, sign: float) -> None:
        self.k, self.limit, self.sign = k, limit, sign
        """`k` is 0 where every row within the limit is wanted."""

    @abstractmethod
    def arranged(self, queries: Ints) -> Ints:
        """The order, as places in `queries`, in which they are best searched."""

    @abstractmethod
    def tasks(self, queries: Ints, task_pairs: int) -> tuple[Task, Iterable[Region]]: ...

    def find(self, queries: Ints, executor: Executor, advance: Advance) -> Found:
        """The neighbours of some rows, which are in ascending order."""
        order = self.arranged(queries)
        links = list[Found]()
        values, rows = np.empty((2, len(queries), self.k))
        with closing(executor.map(*self.tasks(queries[order], executor.task_pairs))) as finished:
            for region, (result,) in finished:
                if isinstance(result, Found):
                    links.append(result)
                else:
                    places = order[region.rows.start : region.rows.stop]
                    values[places], rows[places] = result
                advance(len(region.rows))
        if links or not len(queries):
            return join(links).in_order(self.sign)
        return best_as_found(queries, values, rows, self.sign)


def result_of(kept: Kept, queries: Ints, sign: float) -> Result:
    if not kept.values.shape[1]:
        return kept.linked(queries, sign)
    return kept.sorted()
