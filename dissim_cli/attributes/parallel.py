"""Parsing long columns side by side."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import pyarrow as pa

from dissim_cli.attributes.field import MOST_PROBLEMS
from dissim_cli.errors import Problems
from dissim_cli.threads import thread_pool

T = TypeVar("T")

_LEAST_CELLS = 50_000
_MANY_CELLS = 500_000


def run_all(calls: Sequence[Callable[[], T]], cells_each: int) -> list[T]:
    """The result of each call, or the input errors of all."""
    if len(calls) > 1 and cells_each >= _LEAST_CELLS:
        with thread_pool() as pool:
            calls = [pool.submit(call).result for call in calls]
        if cells_each >= _MANY_CELLS:
            pa.default_memory_pool().release_unused()  # what the threads have left behind
    results, problems = [], Problems()
    for call in calls:
        with problems.gather():
            results.append(call())
        if len(problems) >= MOST_PROBLEMS:
            break
    problems.raise_any()
    return results
